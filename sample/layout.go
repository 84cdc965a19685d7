package sample

import (
	"path"
	"slices"
	"strings"

	"github.com/auron/auron/sample/table"
	"github.com/auron/auron/sketch"
)

// noteLayout adds a file to the plan's layout, which settleLayout then puts in order.
func (p *Plan) noteLayout(o outline) {
	l, f := &p.fileLayout, o.File
	one := sketch.Partition{Name: partitionName(p.table, f), Files: 1, Bytes: f.Size}
	if f.Size < sketch.SmallFile {
		one.SmallFiles, one.SmallBytes = 1, f.Size
	}
	for group := range o.footer.RowGroups() {
		one.Rows += o.footer.Rows(group)
		size := o.footer.Bytes(group)
		if l.LargestRowGroup = max(l.LargestRowGroup, size); size > sketch.LargeRowGroup {
			l.Oversized++
		}
	}
	if o.deleted != nil {
		one.Rows -= int64(o.deleted.GetCardinality())
	}
	l.FileSizes = append(l.FileSizes, f.Size)
	if at, known := p.partitions[one.Name]; known {
		l.Partitions[at].Add(one)
	} else {
		p.partitions[one.Name], l.Partitions = len(l.Partitions), append(l.Partitions, one)
	}
}

func (p *Plan) settleLayout() {
	p.partitions = nil
	p.fileLayout.Merge(sketch.Layout{})
}

// folderEscapes keeps two partitions from having one name.
var folderEscapes = strings.NewReplacer("%", "%25", "/", "%2F")

// partitionName words a file's partition as Hive names its folders.
func partitionName(t *table.Table, f *table.File) string {
	var folders []string
	if t.Format == "iceberg" { // its partitions may be computed from columns, and only the folders show those
		for dir := path.Dir(f.Path); strings.Contains(path.Base(dir), "="); dir = path.Dir(dir) {
			folders = append(folders, path.Base(dir))
		}
		if slices.Reverse(folders); len(folders) > 0 {
			return strings.Join(folders, "/")
		}
	}
	for i, p := range t.Partitions {
		if v := f.Values[i]; v != nil && v.Null {
			folders = append(folders, p.Name+"=__HIVE_DEFAULT_PARTITION__")
		} else if v != nil {
			folders = append(folders, p.Name+"="+folderEscapes.Replace(p.Type.Format(*v)))
		}
	}
	return strings.Join(folders, "/")
}
