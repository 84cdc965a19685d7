package key

import (
	"cmp"
	"encoding/binary"
	"math"
	"strings"
)

// Value is one column's value in canonical form. Values of one type are the
// same key exactly when they are ==.
type Value struct {
	Null bool
	// Word holds a boolean as 0 or 1, an integer, date or time, a short
	// decimal's unscaled digits, or the result of [FloatWord].
	Word int64
	// Bytes holds a string, binary or UUID, or a wide decimal's unscaled
	// digits in their shortest big-endian two's complement.
	Bytes string
}

// Null is the NULL of every type.
var Null = Value{Null: true}

const nanWord = 0x7ff8000000000000

// FloatWord returns the canonical word of a float or double.
func FloatWord(f float64) int64 {
	if math.IsNaN(f) {
		return nanWord
	}
	if f == 0 {
		return 0
	}
	return int64(math.Float64bits(f))
}

// Float returns the number in a float or double value.
func (v Value) Float() float64 { return math.Float64frombits(uint64(v.Word)) }

// Rank maps a word to an integer that sorts as Spark sorts the value: NaN
// comes after every other float.
func (t Type) Rank(word int64) int64 {
	if t.IsFloat() && word < 0 {
		return word ^ math.MaxInt64
	}
	return word
}

// BytesRank returns a number that sorts as the first eight bytes do.
func BytesRank(b []byte) int64 {
	var word uint64
	if cap(b) >= 8 {
		word = binary.BigEndian.Uint64(b[:8]) &^ (math.MaxUint64 >> (8 * uint(len(b))))
	} else {
		for i, c := range b {
			word |= uint64(c) << (56 - 8*uint(i))
		}
	}
	return int64(word) ^ math.MinInt64
}

// Compare orders two values as Spark does, NULL first.
func (t Type) Compare(a, b Value) int {
	switch {
	case a.Null && b.Null:
		return 0
	case a.Null:
		return -1
	case b.Null:
		return 1
	case t.IsWideDecimal():
		return compareUnscaled(a.Bytes, b.Bytes)
	case t.IsBytes():
		return strings.Compare(a.Bytes, b.Bytes)
	}
	return cmp.Compare(t.Rank(a.Word), t.Rank(b.Word))
}

// Key is the values of a row's key columns.
type Key []Value

// Types is the types of a key's columns.
type Types []Type

// Name is a key packed into bytes. Each column is a varint, which is 0 for
// NULL and else one more than the length of what follows: eight little-endian
// bytes for a word, or the byte string.
type Name []byte

func (n Name) appendNull() Name { return append(n, 0) }

func (n Name) appendWord(w int64) Name {
	return binary.LittleEndian.AppendUint64(append(n, 8+1), uint64(w))
}

func (n Name) appendBytes(b []byte) Name {
	return append(binary.AppendUvarint(n, uint64(len(b))+1), b...)
}

// next splits the first column from the rest.
func (n Name) next() (column []byte, null bool, rest Name) {
	size, at := binary.Uvarint(n)
	if size == 0 {
		return nil, true, n[at:]
	}
	end := at + int(size) - 1
	return n[at:end], false, n[end:]
}

// HasNull reports whether any column of the key is NULL.
func (n Name) HasNull() bool {
	null := false
	for len(n) > 0 && !null {
		_, null, n = n.next()
	}
	return null
}

// AppendKey appends to each of a batch's vectors its value of the key that starts
// at a place in names, and has no NULL. The batch's strings stay in names.
func (ts Types) AppendKey(b Batch, names Name, at uint32) {
	for c, t := range ts {
		size, header := binary.Uvarint(names[at:])
		v, start := &b[c], at+uint32(header)
		if at = start + uint32(size) - 1; t.IsBytes() {
			v.Data, v.Spans = names, append(v.Spans, Span{Start: start, End: at})
		} else {
			v.Words = append(v.Words, word(names[start:]))
		}
	}
}

// Pack returns the name of a key.
func (ts Types) Pack(k Key) Name {
	var n Name
	for i, v := range k {
		switch {
		case v.Null:
			n = n.appendNull()
		case ts[i].IsBytes():
			n = n.appendBytes([]byte(v.Bytes))
		default:
			n = n.appendWord(v.Word)
		}
	}
	return n
}

// Unpack returns the key that has the given name.
func (ts Types) Unpack(n Name) Key {
	k := make(Key, len(ts))
	for i, t := range ts {
		k[i], n = t.unpack(n)
		k[i].Bytes = strings.Clone(k[i].Bytes)
	}
	return k
}

// unpack splits the first value, which shares the name's memory, from the rest.
func (t Type) unpack(n Name) (Value, Name) {
	column, null, rest := n.next()
	switch {
	case null:
		return Null, rest
	case t.IsBytes():
		return Value{Bytes: view(column)}, rest
	}
	return Value{Word: word(column)}, rest
}

func word(column []byte) int64 { return int64(binary.LittleEndian.Uint64(column)) }

// Compare orders two keys column by column.
func (ts Types) Compare(a, b Name) int {
	for _, t := range ts {
		var x, y Value
		x, a = t.unpack(a)
		y, b = t.unpack(b)
		if c := t.Compare(x, y); c != 0 {
			return c
		}
	}
	return 0
}

// Prefix returns a number that never falls as keys rise, and tells most apart.
func (ts Types) Prefix(n Name) uint64 {
	switch column, null, _ := n.next(); {
	case null, ts[0].IsWideDecimal():
		return 0
	case ts[0].IsBytes():
		return uint64(BytesRank(column)) ^ 1<<63
	default:
		return uint64(ts[0].Rank(word(column))) ^ 1<<63
	}
}
