package sample

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/auron/auron/sample/filter"
	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/table"
	"github.com/auron/auron/sample/table/snapshot"
	"github.com/auron/auron/sketch/column"
	"github.com/auron/auron/sketch/key"
)

// uuidText is the length of a UUID's text.
const uuidText = 36

// declare takes the columns that the table declares, if it does, as its only
// schema. Names are then looked up there as they would be in a file.
func (s *schema) declare() {
	if s.table.Fields != nil {
		s.declared = map[*parquet.Node]*snapshot.Field{}
		s.files = []*parquet.Schema{{Fields: s.declareNodes(s.table.Fields)}}
	}
}

func (s *schema) declareNodes(fields []*snapshot.Field) []*parquet.Node {
	nodes := make([]*parquet.Node, len(fields))
	for i, f := range fields {
		nodes[i] = &parquet.Node{Name: f.Name, Shape: f.Shape, Children: s.declareNodes(f.Children)}
		if f.Shape == parquet.Scalar {
			nodes[i].Leaf = &parquet.Leaf{Type: f.Type}
		}
		s.declared[nodes[i]] = f
	}
	return nodes
}

// addDeclared is add for a table that declares its columns.
func (s *schema) addDeclared(path column.Path) (int, error) {
	node, spelled, err := s.finder.find(s.files[0], path)
	if node == nil && err == nil {
		return 0, cmp.Or(s.require(path), error(column.Unknown(path.String(), nil)))
	}
	if err == nil {
		err = requireScalar(node, spelled)
	}
	if err == nil && s.declared[node].Refusal != "" {
		err = fmt.Errorf("%s %s", spelled, s.declared[node].Refusal)
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %w", s.table.Path, err)
	}
	return s.addField(s.declared[node]), nil
}

// addField returns the index of a field's column, adding it if it is new.
func (s *schema) addField(f *snapshot.Field) int {
	if i := slices.IndexFunc(s.columns, func(c *scanColumn) bool { return c.field == f }); i >= 0 {
		return i
	}
	s.columns = append(s.columns, s.fieldColumn(f))
	return len(s.columns) - 1
}

func (s *schema) fieldColumn(f *snapshot.Field) *scanColumn {
	c := &scanColumn{path: f.Path(), spelled: f.Path(), typ: f.Type, partition: -1, field: f}
	if slices.Contains(s.table.Fields, f) { // and has not been dropped
		c.partition = slices.IndexFunc(s.table.Partitions, func(p table.Partition) bool { return p.Name == f.Name })
	}
	return c
}

// bindField is bind for a declared column, whose type no file changes.
func (c *scanColumn) bindField(f *table.File, file *parquet.Schema) (*parquet.Leaf, error) {
	leaf, err := c.field.Leaf(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name(), err)
	}
	return leaf, nil
}

// constant returns the column's value in a file from which it is not read.
func (c *scanColumn) constant(f *table.File) key.Value {
	if v := partitionValue(f, c.partition); v != nil {
		return *v
	}
	if c.field != nil {
		return c.field.Absent()
	}
	return key.Null
}

// partitionStats returns what is known of the column in a file before its footer is read.
func (c *scanColumn) partitionStats(f *table.File) filter.Stats {
	if v := partitionValue(f, c.partition); v != nil {
		return filter.StatsOf(*v)
	}
	for _, r := range f.Ranges {
		if r.Field == c.field {
			return filter.Stats{Bounded: true, Low: r.Low, High: r.High, NoNulls: true}
		}
	}
	return filter.Stats{}
}

// measureDeclared measures a column as the table declares it, whatever the ruler's file calls it.
func measureDeclared(ruler *parquet.Ruler, f *snapshot.Field) (w width, err error) {
	node, err := project(f, ruler.Footer.Schema)
	if node != nil {
		w.varying, w.stored, err = ruler.Measure(node)
	}
	switch {
	case node == nil || f.Type.IsWideDecimal():
		w.varying = float64(parquet.ValueBytes(f.Type, len(f.Absent().Bytes)))
	case f.IsUUID:
		w.varying *= float64(parquet.ValueBytes(f.Type, uuidText)) / 16
	}
	return w, err
}

// project returns a field's node in a file, or nil. A struct loses the fields
// that the table has dropped, and gains an empty one for each that is newer.
func project(f *snapshot.Field, file *parquet.Schema) (*parquet.Node, error) {
	node, err := f.Node(file)
	if node == nil || f.Shape != parquet.Struct {
		return node, err
	}
	view := *node
	view.Children = nil
	for _, field := range f.Children {
		child, err := project(field, file)
		if err != nil {
			return nil, err
		}
		if child != nil {
			view.Children = append(view.Children, child)
		}
	}
	for len(view.Children) < len(f.Children) {
		view.Children = append(view.Children, &parquet.Node{Shape: parquet.Struct})
	}
	return &view, nil
}
