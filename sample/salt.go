package sample

import (
	"slices"
	"strings"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sketch/column"
)

// saltChoices are the columns that Spark can hash: of those that the job names as carried, and of all.
type saltChoices struct{ carried, all []column.Path }

func (p *Plan) findSalts() saltChoices {
	var all []column.Path
	for _, name := range p.names {
		all = append(all, column.Path{name})
	}
	unfit := func(path column.Path) bool { return !p.hashable(path) }
	return saltChoices{slices.DeleteFunc(slices.Clone(p.carried), unfit), slices.DeleteFunc(all, unfit)}
}

// saltColumns returns the columns whose hash can spread the rows of a key:
// those that the job carries or, if none of them will do, any others.
func (p *Plan) saltColumns(k int) []column.Path {
	isKey := func(path column.Path) bool { return p.isKeyColumn(k, path) }
	if paths := slices.DeleteFunc(slices.Clone(p.salts.carried), isKey); len(paths) > 0 {
		return paths
	}
	return slices.DeleteFunc(slices.Clone(p.salts.all), isKey)
}

func (p *Plan) isKeyColumn(k int, path column.Path) bool {
	return slices.ContainsFunc(p.keyColumns[k], func(i int) bool { return slices.EqualFunc(p.columns[i].spelled, path, strings.EqualFold) })
}

// hashable reports whether Spark can hash a column, whichever file it takes the schema from.
func (s *schema) hashable(path column.Path) bool {
	if at, _ := partitionAt(s.table, path); at >= 0 {
		return true
	}
	return !slices.ContainsFunc(s.files, func(file *parquet.Schema) bool {
		node, _, _ := s.finder.find(file, path)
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
	return n.Shape == parquet.Map || isVariant(n) || slices.ContainsFunc(n.Children, s.holdsUnhashable)
}
