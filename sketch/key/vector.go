package key

import (
	"unsafe"

	"github.com/auron/auron/sketch/kernel"
)

// Span locates one byte string in [Values.Data].
type Span = kernel.Span

// Values is a run of canonical values, none of them NULL. It uses either
// Words, or Data and Spans, as [Type.IsBytes] says. Spans let strings be
// hashed where they lie in a page.
type Values struct {
	Words []int64
	Data  []byte
	Spans []Span
}

// Len returns the number of values.
func (v *Values) Len() int { return len(v.Words) + len(v.Spans) }

// Bytes returns the i'th byte string.
func (v *Values) Bytes(i int) []byte { return v.Data[v.Spans[i].Start:v.Spans[i].End] }

// At returns the i'th value. Its Bytes share v's memory, and last only until v is reused.
func (v *Values) At(i int) Value {
	if len(v.Spans) > 0 {
		return Value{Bytes: view(v.Bytes(i))}
	}
	return Value{Word: v.Words[i]}
}

// Slice returns the values from start up to end, in v's memory.
func (v *Values) Slice(start, end int) Values {
	if len(v.Spans) > 0 {
		return Values{Data: v.Data, Spans: v.Spans[start:end:end]}
	}
	return Values{Words: v.Words[start:end:end]}
}

// Footprint returns the bytes that v holds.
func (v *Values) Footprint() int {
	return kernel.Footprint(v.Words) + cap(v.Data) + kernel.Footprint(v.Spans)
}

// Reset empties v and keeps its memory.
func (v *Values) Reset() { v.Words, v.Data, v.Spans = v.Words[:0], v.Data[:0], v.Spans[:0] }

// Append adds a value of type t that is not NULL.
func (v *Values) Append(t Type, value Value) {
	if !t.IsBytes() {
		v.Words = append(v.Words, value.Word)
		return
	}
	start := len(v.Data)
	v.Data = append(v.Data, value.Bytes...)
	v.Spans = append(v.Spans, Span{Start: uint32(start), End: uint32(len(v.Data))})
}

func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Vector is one column of a batch of rows.
type Vector struct {
	Values
	// Index gives each row's place in Values, or Values.Len() for NULL.
	// If it is nil, the rows are the Values themselves.
	Index []uint32
	// Dictionary, unless zero, is shared by batches that have the same
	// Values, so that work on each value is done once.
	Dictionary uint64
}

// Rows returns the number of rows.
func (v *Vector) Rows() int {
	if v.Index != nil {
		return len(v.Index)
	}
	return v.Len()
}

// place returns where a row's value is in Values.
func (v *Vector) place(row int) int {
	if v.Index != nil {
		return int(v.Index[row])
	}
	return row
}

// Row returns a row's value, on the terms of [Values.At].
func (v *Vector) Row(row int) Value {
	if i := v.place(row); i < v.Len() {
		return v.At(i)
	}
	return Null
}

func (v *Vector) hasNulls() bool { return len(v.Index) > 0 && int(kernel.Max(v.Index)) == v.Len() }

func (v *Vector) eachNull(visit func(row int)) {
	null := uint32(v.Len())
	for row, i := range v.Index {
		if i == null {
			visit(row)
		}
	}
}

// Batch is the key columns of some rows.
type Batch []Vector

// Rows returns the number of rows.
func (b Batch) Rows() int { return b[0].Rows() }

// AppendName appends a row's key to dst.
func (b Batch) AppendName(dst Name, row int) Name {
	for c := range b {
		v := &b[c]
		switch i := v.place(row); {
		case i == v.Len():
			dst = dst.appendNull()
		case len(v.Spans) > 0:
			dst = dst.appendBytes(v.Bytes(i))
		default:
			dst = dst.appendWord(v.Words[i])
		}
	}
	return dst
}

// AppendNames appends every row's key to dst, and stores where each ends.
func (b Batch) AppendNames(dst Name, ends []uint32) Name {
	switch v := &b[0]; {
	case len(b) > 1 || v.Index != nil:
		for row := range ends {
			dst = b.AppendName(dst, row)
			ends[row] = uint32(len(dst))
		}
	case len(v.Spans) > 0:
		for row := range ends {
			dst = dst.appendBytes(v.Bytes(row))
			ends[row] = uint32(len(dst))
		}
	default:
		for row, w := range v.Words[:len(ends)] {
			dst = dst.appendWord(w)
			ends[row] = uint32(len(dst))
		}
	}
	return dst
}

// HasNull reports whether a row has a NULL in any column.
func (b Batch) HasNull(row int) bool {
	for c := range b {
		if b[c].place(row) == b[c].Len() {
			return true
		}
	}
	return false
}

// HasNulls reports whether any row has a NULL.
func (b Batch) HasNulls() bool {
	for c := range b {
		if b[c].hasNulls() {
			return true
		}
	}
	return false
}
