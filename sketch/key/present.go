package key

import "github.com/auron/auron/sketch/kernel"

// Present returns the values of v's rows that are not NULL. It uses the Words and
// Spans of buf, and shares v's Data.
func (v *Vector) Present(buf *Values) Values {
	if v.Index == nil {
		return v.Values
	}
	buf.Words, buf.Spans = present(buf.Words, v.Words, v.Index), present(buf.Spans, v.Spans, v.Index)
	return Values{Words: buf.Words, Data: v.Data, Spans: buf.Spans}
}

// present has no branch on NULL, which would be mispredicted.
func present[T any](dst, values []T, index []uint32) []T {
	if len(values) == 0 {
		return dst[:0]
	}
	dst = kernel.Resize(dst, len(index))
	n, last := 0, len(values)-1
	for _, i := range index {
		null := (last - int(i)) >> 63 // all ones or zero
		dst[n] = values[int(i)+null]
		n += 1 + null
	}
	return dst[:n]
}
