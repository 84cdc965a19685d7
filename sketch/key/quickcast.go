package key

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/auron/auron/sketch/kernel"
)

// CastValues puts the [Cast] of each value in buf, except for those that become
// NULL. It appends the places of those to failed.
func CastValues(buf, src *Values, from, to Type, ansi bool, failed []uint32) []uint32 {
	convertValues(buf, src, from, to, func(i int) {
		if v := Cast(src.At(i), from, to, ansi); v.Null {
			failed = append(failed, uint32(i))
		} else {
			buf.Append(to, v)
		}
	})
	return failed
}

// convertValues fills buf with the values of src in another type. It does the
// ordinary values of the commonest pairs of types itself, on which [Cast] and
// [WidenValue] agree, and has other append the rest.
func convertValues(buf, src *Values, from, to Type, other func(i int)) {
	buf.Reset()
	switch n, shift := src.Len(), int(to.Scale)-int(from.Scale); {
	case from.Kind == String && to.IsInteger():
		least, greatest := to.integerRange()
		for i := range n {
			if word, ok := parseDigits(src.Bytes(i)); ok && word >= least && word <= greatest {
				buf.Words = append(buf.Words, word)
			} else {
				other(i)
			}
		}
	case from.IsExact() && to.IsWideDecimal() && shift >= 0 && shift <= maxWordPrecision:
		factor := uint64(math.Pow10(shift))
		for i := range n {
			if word, ok := src.unscaled(i); ok {
				buf.appendProduct(word, factor)
			} else {
				other(i)
			}
		}
	case from.IsExact() && to.Kind == Double && from.Scale <= maxWordPrecision:
		// Both numbers are doubles exactly, so the quotient is rounded once.
		divisor := math.Pow10(int(from.Scale))
		for i := range n {
			if word, ok := src.unscaled(i); ok && word > -1<<53 && word < 1<<53 {
				buf.Words = append(buf.Words, FloatWord(float64(word)/divisor))
			} else {
				other(i)
			}
		}
	default:
		for i := range n {
			other(i)
		}
	}
	if to.IsBytes() {
		buf.Data = slices.Grow(buf.Data, kernel.Padding)
	}
}

// parseDigits reads a number that is nothing but digits, eight at a time. It
// gives up on one that is too long, or has no padding.
func parseDigits(text []byte) (word int64, ok bool) {
	const each = 0x0101010101010101
	if len(text) == 0 || len(text) > maxWordPrecision+1 || cap(text) < len(text)+8 {
		return 0, false
	}
	var sum, excess uint64
	for at, n := 0, (len(text)-1)%8+1; at < len(text); at, n = at+n, 8 {
		digits := (binary.LittleEndian.Uint64(text[at:at+8]) ^ '0'*each) << (uint(64-8*n) % 64)
		excess |= digits | (digits + (127-9)*each)
		// Neighbours merge into numbers of two digits, then four, then eight.
		digits = digits * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
		digits = digits * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
		sum = sum*1e8 + digits*(10000<<32+1)>>32
	}
	return int64(sum), excess&(128*each) == 0 && sum <= math.MaxInt64
}

// unscaled returns the digits of an integer or a decimal, if they fit in a word.
func (v *Values) unscaled(i int) (word int64, ok bool) {
	if len(v.Spans) == 0 {
		return v.Words[i], true
	}
	return UnscaledWord(v.Bytes(i)), len(v.Bytes(i)) <= 8
}

// UnscaledWord reads a big-endian two's complement number of one to eight bytes.
func UnscaledWord(digits []byte) int64 {
	if cap(digits) >= 8 {
		return int64(binary.BigEndian.Uint64(digits[:8])) >> (uint(-8*len(digits)) % 64)
	}
	word := int64(int8(digits[0]))
	for _, b := range digits[1:] {
		word = word<<8 | int64(b)
	}
	return word
}

// appendProduct adds the wide decimal whose digits are word times factor.
func (v *Values) appendProduct(word int64, factor uint64) {
	sign := uint64(word >> 63)
	high, low := bits.Mul64(uint64(word), factor)
	high -= factor & sign
	v.Data = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(v.Data, high), low)
	end := uint32(len(v.Data))
	v.Spans = append(v.Spans, Span{Start: end - uint32(signedSize(high, low)), End: end})
}

// signedSize returns the fewest bytes that hold a 128-bit number and its sign.
func signedSize(high, low uint64) int {
	sign := uint64(int64(high) >> 63)
	if high != sign {
		return bits.Len64(high^sign)/8 + 9
	}
	return bits.Len64(low^sign)/8 + 1
}
