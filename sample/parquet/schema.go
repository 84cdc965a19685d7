package parquet

import (
	"errors"
	"fmt"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
	"github.com/zeebo/xxh3"
)

// Shape is the form of a [Node].
type Shape uint8

// The shapes. A List or Map holds one repeated child, as Parquet stores them.
const (
	Scalar Shape = iota
	Struct
	List
	Map
)

// Schema is the tree of a file's columns. It does not share the footer's memory.
type Schema struct {
	Fields []*Node
	Leaves []*Leaf
	// Fingerprint is the same for schemas that are read in the same way.
	Fingerprint uint64
}

// Node is a column or a part of one.
type Node struct {
	Name     string
	ID       int32 // the field id, or zero
	Shape    Shape
	Repeated bool
	Children []*Node
	Leaf     *Leaf // of a Scalar
	// Definition and Repetition are the node's levels: the optional or
	// repeated nodes, and the repeated nodes, from the root down to it.
	Definition, Repetition uint32
}

type schemaBuilder struct {
	*Schema
	elements []format.SchemaElement
	hints    sparkHints
	summary  []byte
}

func newSchema(elements []format.SchemaElement, properties []keyValue) (*Schema, error) {
	if len(elements) == 0 {
		return nil, errors.New("it has no schema")
	}
	b := schemaBuilder{Schema: new(Schema), elements: elements[1:], hints: readSparkHints(properties)}
	var root Node
	if err := b.addChildren(&root, int(elements[0].NumChildren.V), nil); err != nil {
		return nil, err
	}
	b.Fields, b.Fingerprint = root.Children, xxh3.Hash(b.summary)
	return b.Schema, nil
}

func (b *schemaBuilder) addChildren(parent *Node, count int, path []string) error {
	if len(path) > schemaDepthLimit {
		return fmt.Errorf("its schema nests more than %d deep", schemaDepthLimit)
	}
	for range count {
		if len(b.elements) == 0 {
			return errors.New("its schema ends early")
		}
		e := &b.elements[0]
		b.elements = b.elements[1:]
		n := &Node{
			Name: strings.Clone(e.Name), ID: e.FieldID, Repeated: e.RepetitionType.V == format.Repeated,
			Definition: parent.Definition, Repetition: parent.Repetition,
		}
		if e.RepetitionType.V != format.Required {
			n.Definition++
		}
		if n.Repeated {
			n.Repetition++
		}
		parent.Children = append(parent.Children, n)
		if err := b.fill(n, e, append(path, n.Name)); err != nil {
			return err
		}
		b.summary = n.appendSummary(b.summary)
	}
	return nil
}

func (b *schemaBuilder) fill(n *Node, e *format.SchemaElement, path []string) error {
	if e.NumChildren.V <= 0 && e.Type.Valid {
		leaf, err := newLeaf(e, b.hints, path)
		if err != nil {
			return fmt.Errorf("column %q: %w", n.Name, err)
		}
		leaf.index, leaf.maxDefinition, leaf.maxRepetition = len(b.Leaves), n.Definition, n.Repetition
		n.Leaf, b.Leaves = leaf, append(b.Leaves, leaf)
		return nil
	}
	if err := b.addChildren(n, int(e.NumChildren.V), path); err != nil {
		return err
	}
	n.Shape = Struct
	if len(n.Children) == 1 && n.Children[0].Repeated {
		_, isList := e.LogicalType.Value.(*format.ListType)
		_, isMap := e.LogicalType.Value.(*format.MapType)
		switch converted, ok := e.ConvertedType.Get(); {
		case isList || ok && converted == deprecated.List:
			n.Shape = List
		case isMap || ok && (converted == deprecated.Map || converted == deprecated.MapKeyValue):
			n.Shape = Map
		}
	}
	return nil
}

// appendSummary appends all that tells the node from another.
func (n *Node) appendSummary(b []byte) []byte {
	b = append(append(b, n.Name...), 0, byte(n.Shape), byte(n.Definition), byte(n.Repetition))
	b = appendInts(b, int(n.ID), len(n.Children))
	if l := n.Leaf; l != nil {
		b = append(appendInts(b, int(l.physical), l.width, int(l.reading), int(l.scale)), l.Collation...)
		b = append(b, byte(l.Type.Kind), l.Type.Precision, l.Type.Scale, byte(bit(l.julian)))
	}
	return b
}

func appendInts(b []byte, values ...int) []byte {
	for _, v := range values {
		b = append(b, byte(v), byte(v>>8), byte(v>>16), byte(v>>24))
	}
	return b
}

func bit(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}
