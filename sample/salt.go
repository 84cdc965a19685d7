package sample

import (
	"slices"
	"strings"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sketch/column"
)

// saltColumns returns the columns whose hash can spread the rows of a key:
// those that the job carries or, if none of them will do, any others.
func (p *Plan) saltColumns(k int) []column.Path {
	unfit := func(path column.Path) bool { return p.isKeyColumn(k, path) || !p.hashable(path) }
	if paths := slices.DeleteFunc(slices.Clone(p.carried), unfit); len(paths) > 0 {
		return paths
	}
	var paths []column.Path
	for _, name := range p.topLevel() {
		paths = append(paths, column.Path{name})
	}
	return slices.DeleteFunc(paths, unfit)
}

func (p *Plan) isKeyColumn(k int, path column.Path) bool {
	return slices.ContainsFunc(p.keyColumns[k], func(i int) bool { return strings.EqualFold(p.columns[i].spelled.String(), path.String()) })
}

// hashable reports whether Spark can hash a column, whichever file it takes the schema from.
func (s *schema) hashable(path column.Path) bool {
	if at, _ := partitionAt(s.table, path); at >= 0 {
		return true
	}
	return !slices.ContainsFunc(s.files, func(file *parquet.Schema) bool {
		node, _, _ := findNode(file, path)
		return node == nil || s.holdsUnhashable(node)
	})
}

// holdsUnhashable reports whether a node may hold a map or a variant. Of a
// table that declares its columns, a list's elements are not known, and nor
// are the values of a field that it refuses to read.
func (s *schema) holdsUnhashable(n *parquet.Node) bool {
	if f := s.declared[n]; f != nil && (f.Shape == parquet.List || f.Refusal != "") {
		return true
	}
	has := func(name string) bool {
		return slices.ContainsFunc(n.Children, func(c *parquet.Node) bool { return c.Name == name && c.Leaf != nil })
	}
	return n.Shape == parquet.Map || has("metadata") && has("value") || slices.ContainsFunc(n.Children, s.holdsUnhashable)
}
