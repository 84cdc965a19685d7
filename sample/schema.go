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
	c := &scanColumn{path: path, partition: at}
	if at >= 0 {
		p := s.table.Partitions[at]
		c.spelled, c.typ, c.typeFrom = column.Path{p.Name}, p.Type, "the partition folders"
	}
	s.columns = append(s.columns, c)
	return len(s.columns) - 1, err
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

// findNode returns the node at a path, with the path as the file spells it; or nil.
func findNode(file *parquet.Schema, path column.Path) (*parquet.Node, column.Path, error) {
	var node *parquet.Node
	var spelled column.Path
	for fields := file.Fields; len(spelled) < len(path); fields = node.Children {
		if node != nil && (node.Repeated || node.Shape == parquet.List || node.Shape == parquet.Map) {
			return nil, nil, fmt.Errorf("%s is inside %s, which is %s", path, spelled, shapeName(node))
		}
		i, err := column.Match(fields, func(n *parquet.Node) string { return n.Name }, path[len(spelled)])
		if i < 0 && err == nil && len(path) > 1 { // the dots may be part of a name
			dotted, name, err := findNode(file, column.Path{strings.Join(path, ".")})
			if dotted == nil && node != nil && node.Leaf != nil && node.Leaf.Type.Kind != key.Void {
				err = fmt.Errorf("%s is %s, and has no field %s", spelled, node.Leaf.Type, path[len(spelled):])
			}
			return dotted, name, err
		}
		if i < 0 {
			return nil, nil, err
		}
		node = fields[i]
		spelled = append(spelled, node.Name)
	}
	return node, spelled, nil
}

func shapeName(n *parquet.Node) string {
	if n.Repeated {
		return "a list"
	}
	return [...]string{parquet.Struct: "a struct", parquet.List: "a list", parquet.Map: "a map"}[n.Shape]
}

// layout returns each column's leaf in a file: nil where the file lacks the
// column, or its folders give the value. It widens the columns' types to fit.
func (s *schema) layout(f *table.File, file *parquet.Schema) ([]*parquet.Leaf, error) {
	identity := file.Fingerprint
	for _, c := range s.columns {
		if identity *= 3; partitionValue(f, c.partition) != nil {
			identity++
		}
	}
	if leaves, ok := s.layouts[identity]; ok {
		return leaves, nil
	}
	leaves := make([]*parquet.Leaf, len(s.columns))
	for i, c := range s.columns {
		if partitionValue(f, c.partition) != nil {
			continue
		}
		leaf, err := c.bind(f, file)
		if err != nil {
			return nil, err
		}
		leaves[i] = leaf
	}
	if s.layouts[identity] = leaves; s.declared == nil {
		s.files = append(s.files, file)
	}
	return leaves, nil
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

func (c *scanColumn) bind(f *table.File, file *parquet.Schema) (*parquet.Leaf, error) {
	if c.field != nil {
		return c.bindField(f, file)
	}
	node, spelled, err := findNode(file, c.path)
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
		seen[strings.ToLower(p.Name)] = true
	}
	for _, file := range s.files {
		for _, field := range file.Fields {
			if folded := strings.ToLower(field.Name); !seen[folded] {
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
		if node, _, err := findNode(file, path); node != nil || err != nil {
			return err
		}
	}
	var known []string
	var walk func(prefix column.Path, nodes []*parquet.Node)
	walk = func(prefix column.Path, nodes []*parquet.Node) {
		for _, n := range nodes {
			if path := append(slices.Clip(prefix), n.Name); n.Shape == parquet.Struct && !n.Repeated {
				walk(path, n.Children)
			} else {
				known = append(known, path.String())
			}
		}
	}
	for _, file := range s.files {
		walk(nil, file.Fields)
	}
	for _, p := range s.table.Partitions {
		known = append(known, column.Path{p.Name}.String())
	}
	return fmt.Errorf("%s: %w", s.table.Path, column.Unknown(path.String(), known))
}
