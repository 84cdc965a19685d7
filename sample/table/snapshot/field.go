package snapshot

import (
	"errors"
	"fmt"
	"slices"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sketch/column"
	"github.com/auron/auron/sketch/key"
)

// Field is a column that a table declares, or a field of one that is a struct.
type Field struct {
	Name  string
	Shape parquet.Shape
	// Type is a Scalar's type in Spark. Files may hold an older, narrower one.
	Type key.Type
	// Refusal, unless empty, says why the values cannot be keys, as in "is a variant".
	Refusal  string
	Children []*Field // of a Struct
	Parent   *Field

	// ID, unless zero, finds the field in the files that have field ids.
	ID int32
	// StoredNames find it in other files.
	StoredNames []string
	// NeedsID is set if there is no telling the field in a file without ids.
	NeedsID bool
	// Default, if any, is its value in the files that lack it.
	Default *key.Value
	// IsUUID marks a string that files hold as 16 bytes.
	IsUUID bool
}

// Path returns the names that lead to the field.
func (f *Field) Path() column.Path {
	if f.Parent == nil {
		return column.Path{f.Name}
	}
	return append(f.Parent.Path(), f.Name)
}

// Absent returns the field's value in a file that lacks it.
func (f *Field) Absent() key.Value {
	if f.Default == nil {
		return key.Null
	}
	return *f.Default
}

// Node returns the field as a file holds it, or nil.
func (f *Field) Node(file *parquet.Schema) (*parquet.Node, error) {
	nodes := file.Fields
	if f.Parent != nil {
		parent, err := f.Parent.Node(file)
		if parent == nil {
			return nil, err
		}
		nodes = parent.Children
	}
	if f.ID != 0 && slices.ContainsFunc(file.Fields, func(n *parquet.Node) bool { return n.ID != 0 }) {
		if i := slices.IndexFunc(nodes, func(n *parquet.Node) bool { return n.ID == f.ID }); i >= 0 {
			return nodes[i], nil
		}
		return nil, nil
	}
	if f.NeedsID {
		return nil, errors.New("the table finds its columns by field id, and the file has none")
	}
	for _, name := range f.StoredNames {
		i, err := column.Match(nodes, func(n *parquet.Node) string { return n.Name }, name)
		if err != nil {
			return nil, err
		}
		if i >= 0 {
			return nodes[i], nil
		}
	}
	return nil, nil
}

// Leaf returns the column of a file whose values widen to those of a scalar
// field, or nil if the file has none.
func (f *Field) Leaf(file *parquet.Schema) (*parquet.Leaf, error) {
	node, err := f.Node(file)
	switch {
	case node == nil && err == nil && f.Default != nil && f.Parent != nil:
		return nil, fmt.Errorf("the file lacks %s, and a default inside a struct is not supported", f.Path())
	case node == nil:
		return nil, err
	case node.Leaf == nil || node.Repetition > 0:
		return nil, fmt.Errorf("column %s is %s in the table, but not a scalar in the file", f.Path(), f.Type)
	case node.Leaf.Type.Kind == key.Void || f.Type.Kind == key.Void:
		return nil, nil
	}
	leaf, to := *node.Leaf, f.Type
	switch from := leaf.Type; {
	case f.IsUUID && leaf.IsFixed(16):
		leaf.Type.Kind = key.UUID
	case from.IsInteger() && to.IsInteger() && from.Kind <= key.Int, // not every writer marks a narrow integer
		isMicros(from) && isMicros(to),
		from.IsBytes() && from.Kind != key.Decimal && to.IsBytes() && to.Kind != key.Decimal:
		leaf.Type = to // only the label differs
	default:
		if widened, ok := key.Widen(from, to); !ok || widened != to {
			return nil, fmt.Errorf("column %s is %s in the table, but %s in the file", f.Path(), to, from)
		}
	}
	return &leaf, nil
}

func isMicros(t key.Type) bool { return t.Kind == key.Timestamp || t.Kind == key.TimestampNTZ }

// SetType gives a scalar field the type of a name: one of the kinds, or one
// such as "decimal(9, 2)". Any other is refused, but only if it is to be read.
func (f *Field) SetType(name string, kinds map[string]key.Kind) {
	var precision, scale int
	_, err := fmt.Sscanf(name, "decimal(%d,%d)", &precision, &scale)
	if kind, ok := kinds[name]; ok {
		f.Type.Kind = kind
	} else if err == nil && 0 <= scale && scale <= precision && 0 < precision && precision <= key.MaxPrecision {
		f.Type = key.DecimalType(precision, scale)
	} else {
		f.Refusal = fmt.Sprintf("has the type %q, which is not supported", name)
	}
}
