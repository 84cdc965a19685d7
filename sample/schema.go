package sample

import (
	"fmt"
	"slices"
	"strings"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/table"
	"github.com/auron/auron/sample/table/snapshot"
	"github.com/auron/auron/sketch/column"
	"github.com/auron/auron/sketch/key"
)

// scanColumn is a column whose values a scan needs, as all files together show it.
type scanColumn struct {
	path      column.Path // as asked for
	spelled   column.Path // as the table has it; nil until it is found
	typ       key.Type
	partition int    // its index in the table's Partitions, or -1
	typeFrom  string // the file or folders that gave it its type
	// field, if the table declares its columns, settles the type and finds the column in each file.
	field *snapshot.Field
}

// schema reconciles the schemas of a table's files.
type schema struct {
	table   *table.Table
	columns []*scanColumn
	// layouts has, for each distinct file schema, the leaf of each column, or nil.
	layouts map[uint64][]*parquet.Leaf
	files   []*parquet.Schema // one of each, or only the one that the table declares
	// declared has the field of each node in the schema that the table declares, if it does.
	declared map[*parquet.Node]*snapshot.Field
	finder   finder // only while the plan is made
}

// add returns the index of the column at a path, adding it if it is new.
func (s *schema) add(path column.Path) (int, error) {
	if i := slices.IndexFunc(s.columns, func(c *scanColumn) bool { return slices.Equal(c.path, path) }); i >= 0 {
		return i, nil
	}
	if s.declared != nil {
		return s.addDeclared(path)
	}
	at, err := partitionAt(s.table, path)
	s.columns = append(s.columns, s.partitionColumn(path, at))
	return len(s.columns) - 1, err
}

// partitionColumn returns the column at a path, which is the given partition unless that is -1.
func (s *schema) partitionColumn(path column.Path, at int) *scanColumn {
	c := &scanColumn{path: path, partition: at}
	if at >= 0 {
		p := s.table.Partitions[at]
		c.spelled, c.typ, c.typeFrom = column.Path{p.Name}, p.Type, "the partition folders"
	}
	return c
}

func partitionAt(t *table.Table, path column.Path) (int, error) {
	return column.Match(t.Partitions, func(p table.Partition) string { return p.Name }, strings.Join(path, "."))
}

// partitionValue returns the value that a file's folders give a partition column, or nil.
func partitionValue(f *table.File, partition int) *key.Value {
	if partition < 0 {
		return nil
	}
	return f.Values[partition]
}

func shapeName(n *parquet.Node) string {
	if n.Repeated {
		return "a list"
	}
	return [...]string{parquet.Struct: "a struct", parquet.List: "a list", parquet.Map: "a map"}[n.Shape]
}

// layoutIdentity is the same for files that have one schema, and values for the same partition columns.
func layoutIdentity(f *table.File, file *parquet.Schema) uint64 {
	identity := file.Fingerprint
	for _, v := range f.Values {
		if identity *= 3; v != nil {
			identity++
		}
	}
	return identity
}

// layout returns each column's leaf in a file: nil where the file lacks the
// column, or its folders give the value. It widens the columns' types to fit.
func (s *schema) layout(f *table.File, file *parquet.Schema) ([]*parquet.Leaf, error) {
	identity := layoutIdentity(f, file)
	if leaves, ok := s.layouts[identity]; ok {
		return leaves, nil
	}
	leaves := make([]*parquet.Leaf, len(s.columns))
	for i, c := range s.columns {
		if partitionValue(f, c.partition) != nil {
			continue
		}
		leaf, err := c.bind(s.finder, f, file)
		if err != nil {
			return nil, err
		}
		leaves[i] = leaf
	}
	if s.layouts[identity] = leaves; s.declared == nil {
		return leaves, s.addSchema(f, file)
	}
	return leaves, nil
}

// widens reports whether any column has another type than it has in some file or folder.
func (s *schema) widens() bool {
	for i, c := range s.columns {
		if c.partition >= 0 && c.typ != s.table.Partitions[c.partition].Type {
			return true
		}
		for _, leaves := range s.layouts {
			if leaves[i] != nil && leaves[i].Type != c.typ {
				return true
			}
		}
	}
	return false
}

// requireScalar fails unless a node can be a key or be filtered.
func requireScalar(node *parquet.Node, spelled column.Path) error {
	switch {
	case node.Shape == parquet.Struct && !node.Repeated && len(node.Children) > 0:
		return fmt.Errorf("%s is a struct: name its fields, as in %s", spelled, append(spelled, node.Children[0].Name))
	case node.Shape != parquet.Scalar || node.Repeated:
		return fmt.Errorf("%s is %s: only scalar columns can be keys or filtered", spelled, shapeName(node))
	}
	return nil
}

func (c *scanColumn) bind(names finder, f *table.File, file *parquet.Schema) (*parquet.Leaf, error) {
	if c.field != nil {
		return c.bindField(f, file)
	}
	node, spelled, err := names.find(file, c.path)
	if node != nil {
		err = requireScalar(node, spelled)
	}
	switch {
	case err != nil && c.typeFrom != "":
		return nil, fmt.Errorf("column %s is %s in %s, but in %s: %w", c.path, c.typ, c.typeFrom, f.Name(), err)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", f.Name(), err)
	case node == nil:
		return nil, nil
	case node.Leaf.Collation != "":
		return nil, fmt.Errorf("%s: %s %s", f.Name(), spelled, parquet.CollationRefusal(node.Leaf.Collation))
	}
	widened, ok := key.Widen(c.typ, node.Leaf.Type)
	if !ok {
		return nil, fmt.Errorf("column %s is %s in %s but %s in %s", c.path, c.typ, c.typeFrom, node.Leaf.Type, f.Name())
	}
	if c.spelled == nil {
		c.spelled = spelled
	}
	if widened != c.typ {
		c.typ, c.typeFrom = widened, f.Name()
	}
	if node.Leaf.Type.Kind == key.Void {
		return nil, nil
	}
	return node.Leaf, nil
}

// topLevel returns the names of the table's columns: those of any file, then the partitions.
func (s *schema) topLevel() []string {
	var names []string
	seen := map[string]bool{}
	for _, p := range s.table.Partitions {
		seen[fold(p.Name)] = true
	}
	for _, file := range s.files {
		for _, field := range file.Fields {
			if folded := fold(field.Name); !seen[folded] {
				seen[folded], names = true, append(names, field.Name)
			}
		}
	}
	for _, p := range s.table.Partitions {
		names = append(names, p.Name)
	}
	return names
}

// require fails unless a partition or some file has a column at the path.
func (s *schema) require(path column.Path) error {
	if at, err := partitionAt(s.table, path); at >= 0 || err != nil {
		return err
	}
	for _, file := range s.files {
		if node, _, err := s.finder.find(file, path); node != nil || err != nil {
			return err
		}
	}
	var known []string
	for _, file := range s.files {
		eachColumn(nil, file.Fields, func(path column.Path, _ *parquet.Node) { known = append(known, path.String()) })
	}
	for _, p := range s.table.Partitions {
		known = append(known, column.Path{p.Name}.String())
	}
	return fmt.Errorf("%s: %w", s.table.Path, column.Unknown(path.String(), known))
}
