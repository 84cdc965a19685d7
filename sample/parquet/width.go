package parquet

import (
	"errors"
	"fmt"
	"io"

	"github.com/auron/auron/sketch/key"
)

// RowBytes returns the size of a Spark row, or a struct in one, that has the
// given number of fields, apart from what its fields hold out of line.
func RowBytes(fields int) int { return nullBitBytes(fields) + 8*fields }

func nullBitBytes(n int) int { return 8 * ((n + 63) / 64) }

// ValueBytes returns what a value of the type holds out of line in a Spark
// row, given its length if it is a byte string.
func ValueBytes(t key.Type, length int) int {
	if t.IsWideDecimal() {
		return 16
	}
	return (length + 7) &^ 7
}

// Ruler measures what the columns of a row group would hold out of line in a
// Spark row: strings, wide decimals, structs, arrays and maps.
type Ruler struct {
	File   io.ReaderAt
	Footer *Footer
	Group  int

	cursor                   Cursor
	leaf                     *Leaf // whose sample follows
	definitions, repetitions []uint32
	rows, present, bytes     float64
}

// Measure returns a column's bytes per row, and those that it has in the file.
// A column that cannot be decoded counts as its uncompressed size.
func (r *Ruler) Measure(n *Node) (decoded, stored float64, err error) {
	var uncompressed float64
	rows := float64(r.Footer.Rows(r.Group))
	n.eachLeaf(func(l *Leaf) {
		meta := &r.Footer.groups[r.Group].Columns[l.index].MetaData
		size := min(max(meta.CompressedSize, 0), r.Footer.size) // nothing has checked a column that is not read
		stored += float64(size) / rows
		uncompressed += min(float64(max(meta.UncompressedSize, 0))/rows, pageLimit)
	})
	if n.Shape == Scalar && !n.Repeated && n.Leaf.Type.IsWideDecimal() {
		return 16, stored, nil // even when NULL
	}
	r.leaf = nil
	decoded, err = r.field(n, n.Definition-bit(n.Repeated))
	if errors.Is(err, ErrUnsupported) {
		return uncompressed, stored, nil
	}
	if err != nil {
		return 0, 0, fmt.Errorf("column %q: %w", n.Name, err)
	}
	return decoded, stored, nil
}

func (n *Node) eachLeaf(visit func(*Leaf)) {
	if n.Leaf != nil {
		visit(n.Leaf)
	}
	for _, child := range n.Children {
		child.eachLeaf(visit)
	}
}

// field measures a node that is present from the given definition level on.
// A repeated node with no list around it is an array of itself.
func (r *Ruler) field(n *Node, definition uint32) (float64, error) {
	if n.Repeated {
		return r.array(definition, n, n)
	}
	return r.value(n)
}

// value measures one occurrence of a node.
func (r *Ruler) value(n *Node) (float64, error) {
	switch {
	case n.Shape == Scalar && !n.Leaf.Type.IsBytes():
		return 0, nil
	case n.Shape == Scalar:
		return r.strings(n)
	case n.Shape == List:
		element := n.Children[0]
		// Older layouts repeat the element itself, and mark that by its name.
		if len(element.Children) == 1 && element.Name != "array" && element.Name != n.Name+"_tuple" {
			element = element.Children[0]
		}
		return r.array(n.Definition, n.Children[0], element)
	case n.Shape == Map:
		return r.sum(n, 8, n.Children[0].Children, func(part *Node) (float64, error) {
			return r.array(n.Definition, n.Children[0], part)
		})
	}
	return r.sum(n, RowBytes(len(n.Children)), n.Children, func(child *Node) (float64, error) {
		return r.field(child, n.Definition)
	})
}

// sum measures a node that is a header and some parts.
func (r *Ruler) sum(n *Node, header int, parts []*Node, measure func(*Node) (float64, error)) (float64, error) {
	if err := r.sample(n); err != nil || r.rows == 0 {
		return 0, err
	}
	var total float64
	for i, definition := range r.definitions {
		if definition >= n.Definition && r.repetitions[i] <= n.Repetition {
			total += float64(header)
		}
	}
	total /= r.rows
	for _, part := range parts {
		bytes, err := measure(part)
		if err != nil {
			return 0, err
		}
		total += bytes
	}
	return total, nil
}

// array measures the arrays that a repeated node makes of an element.
func (r *Ruler) array(definition uint32, repeated, element *Node) (float64, error) {
	if err := r.sample(element); err != nil || r.rows == 0 {
		return 0, err
	}
	slot, total, length := 8, 0, -1
	if element.Shape == Scalar && (element == repeated || !element.Repeated) {
		slot = slotBytes(element.Leaf.Type)
	}
	end := func() {
		if length >= 0 {
			total += 8 + nullBitBytes(length) + (length*slot+7)&^7
		}
	}
	for i, level := range r.definitions {
		if r.repetitions[i] < repeated.Repetition {
			end()
			length = int(bit(level >= definition)) - 1
		}
		if level >= repeated.Definition && r.repetitions[i] <= repeated.Repetition {
			length++
		}
	}
	end()
	perRow := float64(total) / r.rows
	if element == repeated {
		bytes, err := r.value(element)
		return perRow + bytes, err
	}
	bytes, err := r.field(element, repeated.Definition)
	return perRow + bytes, err
}

// slotBytes returns the size of an array's element, which in a row is always 8.
func slotBytes(t key.Type) int {
	switch t.Kind {
	case key.Boolean, key.Byte:
		return 1
	case key.Short:
		return 2
	case key.Int, key.Float, key.Date:
		return 4
	}
	return 8
}
