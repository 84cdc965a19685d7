package parquet

import (
	"errors"
	"slices"

	"github.com/auron/auron/sketch/key"
)

// This file is how a Ruler learns the length of a column's values.

const (
	// A column is measured on the start of its first page, up to widthValues
	// values, and read further only until widthPresent of them are not NULL.
	widthValues  = 4096
	widthPresent = 256
	widthLimit   = 1 << 18
	widthStep    = 128
	// A page's start is at most mostSkim bytes. In a wide file, where errors
	// cancel out, the columns share fileSkim, down to leastSkim.
	mostSkim, fileSkim, leastSkim = 68 << 10, 1 << 20, 12 << 10
	// wideFile is the number of columns from which the footer's sizes will do.
	wideFile = 64
)

func (r *Ruler) strings(n *Node) (float64, error) {
	chunk, err := r.Footer.Chunk(r.Group, n.Leaf)
	if err != nil || chunk.Nulls == chunk.Values {
		return 0, err
	}
	filled := 1 - float64(chunk.Nulls)/float64(chunk.Values) // if the NULLs are known
	if each, known := r.declaredWidth(chunk); known {
		return each * filled, nil
	}
	if err := r.sample(n); err != nil || r.present == 0 {
		return 0, err
	}
	if chunk.Nulls >= 0 && n.Repetition == 0 {
		return r.bytes / r.present * filled, nil
	}
	return r.bytes / max(r.rows, 1), nil
}

// declaredWidth returns the mean of [ValueBytes] for a column of a wide file, if the
// footer has the total length. That leaves the padding to be guessed, to within 3.5 bytes.
func (r *Ruler) declaredWidth(chunk Chunk) (float64, bool) {
	meta := &r.Footer.groups[r.Group].Columns[chunk.Leaf.index].MetaData
	total, present := meta.Sizes.Bytes, chunk.Values-chunk.Nulls
	switch mean := float64(total) / float64(present); {
	case len(r.Footer.Schema.Leaves) < wideFile || chunk.Leaf.maxRepetition > 0 || chunk.Leaf.Type.Kind == key.Decimal,
		chunk.Nulls < 0 || total <= 0 || mean > valueLimit:
		return 0, false
	case total%present == 0: // as a rule, all are of one length
		return float64(ValueBytes(chunk.Leaf.Type, int(total/present))), true
	case len(meta.Statistics.Min) == 0 && mean < 32: // empty strings take no padding
		return 0, false
	default:
		return max(8, mean+3.5), true
	}
}

// sample reads the start of a node's first leaf.
func (r *Ruler) sample(n *Node) error {
	for len(n.Children) > 0 {
		n = n.Children[0]
	}
	if n.Leaf == r.leaf && n.Leaf != nil {
		return nil
	}
	if r.leaf = n.Leaf; n.Leaf == nil {
		r.rows = 0
		return nil
	}
	chunk, err := r.Footer.Chunk(r.Group, n.Leaf)
	if err != nil {
		return err
	}
	// Reading a page that was cut short ends in an error. Any other error will come again.
	for _, skim := range slices.Compact([]int{r.skim(), mostSkim}) {
		err := r.read(chunk, skim)
		if ranOut := errors.Is(err, errShortPage) || errors.Is(err, errBadCode); err == nil || ranOut && r.present >= widthPresent {
			return nil
		}
	}
	return r.read(chunk, 0)
}

// skim returns how many bytes of a page to try first.
func (r *Ruler) skim() int {
	return min(max(fileSkim/len(r.Footer.Schema.Leaves), leastSkim), mostSkim)
}

// read samples a chunk, and keeps what it had read before any error.
func (r *Ruler) read(chunk Chunk, skim int) error {
	usual := int(min(chunk.Values, widthValues))
	r.definitions, r.repetitions = slices.Grow(r.definitions[:0], usual), slices.Grow(r.repetitions[:0], usual)
	r.rows, r.present, r.bytes = 0, 0, 0
	r.cursor.Open(r.File, chunk, chunk.Leaf.Type)
	r.cursor.Skim(skim)
	var definitions, repetitions [widthStep]uint32
	for at := 0; at < int(min(chunk.Values, widthLimit)); at = len(r.definitions) {
		if r.present >= widthPresent && (at >= widthValues*r.skim()/mostSkim || r.cursor.left == 0) {
			break
		}
		n, err := r.cursor.Ready()
		if err != nil {
			return err
		}
		n = min(n, widthStep)
		v, err := r.cursor.ReadLevels(definitions[:n], repetitions[:n])
		if err != nil {
			return err
		}
		r.definitions, r.repetitions = append(r.definitions, definitions[:n]...), append(r.repetitions, repetitions[:n]...)
		var rows uint32
		for _, level := range repetitions[:n] {
			rows += bit(level == 0)
		}
		r.rows, r.present, r.bytes = r.rows+float64(rows), r.present+float64(v.Rows()), r.bytes+float64(sumValueBytes(chunk.Leaf.Type, &v))
	}
	return nil
}

// sumValueBytes adds up [ValueBytes] over rows that are not NULL.
func sumValueBytes(t key.Type, v *key.Vector) (sum int) {
	if len(v.Spans) == 0 {
		return v.Rows() * ValueBytes(t, 0)
	}
	for row := range v.Rows() {
		if v.Index != nil {
			row = int(v.Index[row])
		}
		sum += ValueBytes(t, int(v.Spans[row].End-v.Spans[row].Start))
	}
	return sum
}
