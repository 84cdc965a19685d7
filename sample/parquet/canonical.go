package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/parquet-go/bitpack/unsafecast"
	"github.com/parquet-go/parquet-go/format"

	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
)

var nan = key.Value{Word: key.FloatWord(math.NaN())}

// fromFixed makes canonical values of stored ones that lie end to end. The
// result is held in buf or in stored, which it may overwrite.
func (l *Leaf) fromFixed(buf *key.Values, stored []byte) (key.Values, error) {
	n := len(stored) / l.width
	switch {
	case l.physical == format.FixedLenByteArray && l.Type.Kind == key.Decimal && !l.Type.IsWideDecimal() && l.width <= 8:
		buf.Words = kernel.Resize(buf.Words, n)
		for i := range buf.Words {
			buf.Words[i] = key.UnscaledWord(stored[i*l.width:][:l.width])
		}
		return key.Values{Words: buf.Words}, nil
	case l.physical == format.FixedLenByteArray && l.reading != asFloat16:
		buf.Spans = kernel.Resize(buf.Spans, n)
		for i := range buf.Spans {
			buf.Spans[i] = key.Span{Start: uint32(i * l.width), End: uint32((i + 1) * l.width)}
		}
		return l.fromBytes(buf, stored)
	case l.physical == format.Int64 && l.reading == asUnsigned:
		return fromUint64(buf, unsafecast.Slice[uint64](stored)), nil
	case l.physical == format.Int64:
		return l.adjustTimes(unsafecast.Slice[int64](stored))
	}
	buf.Words = kernel.Resize(buf.Words, n)
	words := buf.Words
	switch {
	case l.physical == format.Int32 && l.reading == asUnsigned:
		for i, v := range unsafecast.Slice[uint32](stored) {
			words[i] = int64(v)
		}
	case l.physical == format.Int32:
		kernel.Extend(words, unsafecast.Slice[int32](stored))
	case l.physical == format.Float:
		floatWords(words, unsafecast.Slice[float32](stored))
	case l.physical == format.Double:
		floatWords(words, unsafecast.Slice[float64](stored))
	case l.physical == format.Int96:
		for i := range words {
			nanos := int64(binary.LittleEndian.Uint64(stored[12*i:]))
			day := int64(int32(binary.LittleEndian.Uint32(stored[12*i+8:])))
			words[i] = (day-epochJulianDay)*microsPerDay + nanos/1000
		}
	default:
		for i, half := range unsafecast.Slice[uint16](stored) {
			words[i] = key.FloatWord(float16(half))
		}
	}
	return l.adjustTimes(words)
}

func floatWords[T float32 | float64](words []int64, stored []T) {
	words = words[:len(stored)]
	for i, v := range stored {
		words[i] = key.FloatWord(float64(v))
	}
}

func float16(half uint16) float64 {
	sign, exponent, fraction := 1-2*float64(half>>15), int(half>>10&0x1f), float64(half&0x3ff)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 0x1f:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

// fromUint64 makes wide decimals.
func fromUint64(buf *key.Values, stored []uint64) key.Values {
	const size = 9 // a sign byte, then the digits
	buf.Data, buf.Spans = kernel.Resize(buf.Data, size*len(stored)+padding)[:size*len(stored)], kernel.Resize(buf.Spans, len(stored))
	data, spans := buf.Data, buf.Spans
	for i, v := range stored {
		data[size*i] = 0
		binary.BigEndian.PutUint64(data[size*i+1:], v)
		end := uint32(size * (i + 1))
		spans[i] = key.Span{Start: end - uint32(bits.Len64(v)/8+1), End: end}
	}
	return key.Values{Data: data, Spans: spans}
}

// adjustTimes puts dates and times into their type's unit and calendar.
func (l *Leaf) adjustTimes(words []int64) (key.Values, error) {
	if l.scale != 1 {
		limit := math.MaxInt64 / l.scale
		for i, w := range words {
			if w > limit || w < -limit {
				return key.Values{}, errors.New("a time is out of range")
			}
			words[i] = w * l.scale
		}
	}
	if l.julian {
		shift := rebaseMicros
		if l.Type.Kind == key.Date {
			shift = rebase
		}
		for i, w := range words {
			if w < 0 {
				words[i] = shift(w)
			}
		}
	}
	return key.Values{Words: words}, nil
}

// fromBytes makes canonical values of the byte strings that buf.Spans locates in data.
func (l *Leaf) fromBytes(buf *key.Values, data []byte) (key.Values, error) {
	values := key.Values{Data: data, Spans: buf.Spans}
	for i := 0; len(data) > valueLimit && i < len(values.Spans); i++ {
		if len(values.Bytes(i)) > valueLimit {
			return key.Values{}, fmt.Errorf("a value over %d MiB is %w", valueLimit>>20, ErrUnsupported)
		}
	}
	if l.Type.Kind != key.Decimal {
		return values, nil
	}
	wide, longest := l.Type.IsWideDecimal(), 8
	if wide {
		longest = max(16, int(l.Type.Precision)/2) // a byte holds over two digits
	}
	buf.Words = buf.Words[:0]
	for i := range values.Spans {
		values.Spans[i].Start += uint32(key.SignPadding(values.Bytes(i)))
		digits := values.Bytes(i)
		if len(digits) == 0 || len(digits) > longest {
			return key.Values{}, errors.New("a decimal does not fit its type")
		}
		if !wide {
			buf.Words = append(buf.Words, key.UnscaledWord(digits))
		}
	}
	if wide {
		return values, nil
	}
	return key.Values{Words: buf.Words}, nil
}

// statistic decodes a minimum or maximum, and reports whether it can be used.
func (l *Leaf) statistic(stored []byte) (key.Value, bool) {
	var buf, values key.Values
	var err error
	switch {
	case stored == nil || l.reading == asUnordered || l.Type.Kind == key.Void:
		return key.Null, false
	case l.physical == format.Boolean && len(stored) == 1:
		return key.Value{Word: int64(stored[0] & 1)}, true
	case l.physical == format.ByteArray:
		buf.Spans = []key.Span{{End: uint32(len(stored))}}
		values, err = l.fromBytes(&buf, stored)
	case l.width > 0 && len(stored) == l.width:
		values, err = l.fromFixed(&buf, slices.Clone(stored))
	}
	if err != nil || values.Len() == 0 {
		return key.Null, false
	}
	v := values.At(0)
	v.Bytes = strings.Clone(v.Bytes)
	return v, true
}
