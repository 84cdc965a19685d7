package sample

import (
	"fmt"
	"slices"
	"strings"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sketch/column"
	"github.com/auron/auron/sketch/key"
)

// finder looks names up in schemas, in constant time once it has met them. It
// has, by the first of some sibling nodes, all of them by their folded names.
// It is not safe for concurrent use.
type finder map[*parquet.Node]map[string][]*parquet.Node

// fold returns the same text for all names that differ only in case.
func fold(name string) string { return strings.ToLower(strings.ToUpper(name)) }

// among returns the node that has a name, or nil.
func (f finder) among(siblings []*parquet.Node, name string) (*parquet.Node, error) {
	if len(siblings) > 0 {
		byName := f[siblings[0]]
		if byName == nil {
			byName = make(map[string][]*parquet.Node, len(siblings))
			for _, n := range siblings {
				folded := fold(n.Name)
				byName[folded] = append(byName[folded], n)
			}
			f[siblings[0]] = byName
		}
		siblings = byName[fold(name)]
	}
	i, err := column.Match(siblings, func(n *parquet.Node) string { return n.Name }, name)
	if i < 0 {
		return nil, err
	}
	return siblings[i], nil
}

// find returns the node at a path, with the path as the file spells it; or nil.
func (f finder) find(file *parquet.Schema, path column.Path) (*parquet.Node, column.Path, error) {
	var node *parquet.Node
	var spelled column.Path
	for fields := file.Fields; len(spelled) < len(path); fields = node.Children {
		if node != nil && (node.Repeated || node.Shape == parquet.List || node.Shape == parquet.Map) {
			return nil, nil, fmt.Errorf("%s is inside %s, which is %s", path, spelled, shapeName(node))
		}
		child, err := f.among(fields, path[len(spelled)])
		if child == nil && err == nil && len(path) > 1 { // the dots may be part of a name
			dotted, name, err := f.find(file, column.Path{strings.Join(path, ".")})
			if dotted == nil && node != nil && node.Leaf != nil && node.Leaf.Type.Kind != key.Void {
				err = fmt.Errorf("%s is %s, and has no field %s", spelled, node.Leaf.Type, path[len(spelled):])
			}
			return dotted, name, err
		}
		if child == nil {
			return nil, nil, err
		}
		node, spelled = child, append(spelled, child.Name)
	}
	return node, spelled, nil
}

// eachColumn visits the nodes that are not plain structs, going into those that are.
func eachColumn(prefix column.Path, nodes []*parquet.Node, visit func(column.Path, *parquet.Node)) {
	for _, n := range nodes {
		path := append(slices.Clip(prefix), n.Name)
		if n.Shape == parquet.Struct && !n.Repeated && !isVariant(n) {
			eachColumn(path, n.Children, visit)
		} else {
			visit(path, n)
		}
	}
}

// isVariant reports whether a struct is how Parquet stores a variant.
func isVariant(n *parquet.Node) bool {
	var metadata, value bool
	for _, c := range n.Children {
		if c.Leaf != nil && c.Leaf.Type.Kind == key.Binary {
			metadata, value = metadata || c.Name == "metadata", value || c.Name == "value"
		}
	}
	return metadata && value
}
