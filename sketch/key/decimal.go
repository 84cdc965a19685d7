package key

import (
	"cmp"
	"encoding/binary"
	"math/big"
	"strings"
)

// SignPadding returns how many leading bytes of a big-endian two's complement
// number only repeat its sign.
func SignPadding(b []byte) int {
	if len(b) == 16 {
		return 16 - signedSize(binary.BigEndian.Uint64(b), binary.BigEndian.Uint64(b[8:]))
	}
	n := 0
	for n+1 < len(b) && b[n] == byte(int8(b[n+1])>>7) {
		n++
	}
	return n
}

// compareUnscaled orders two numbers in shortest two's complement.
func compareUnscaled(a, b string) int {
	signA, signB := int(int8(a[0])>>7|1), int(int8(b[0])>>7|1)
	return cmp.Or(cmp.Compare(signA, signB), signA*cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}

// Unscaled returns a value's digits as an integer: a decimal without its
// point, or the word of any other type.
func (t Type) Unscaled(v Value) *big.Int {
	if !t.IsWideDecimal() {
		return big.NewInt(v.Word)
	}
	n := new(big.Int).SetBytes([]byte(v.Bytes))
	if int8(v.Bytes[0]) < 0 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(v.Bytes))))
	}
	return n
}

// FromUnscaled is the inverse of [Type.Unscaled]. It reports whether the type holds n.
func (t Type) FromUnscaled(n *big.Int) (Value, bool) {
	if t.Kind == Decimal && n.CmpAbs(pow10(int(t.Precision))) >= 0 {
		return Null, false
	}
	if t.IsWideDecimal() {
		size := n.BitLen()/8 + 1
		modulus := new(big.Int).Lsh(big.NewInt(1), uint(8*size))
		b := new(big.Int).Mod(n, modulus).FillBytes(make([]byte, size))
		return Value{Bytes: string(b[SignPadding(b):])}, true
	}
	if !n.IsInt64() {
		return Null, false
	}
	if t.IsInteger() {
		if least, greatest := t.integerRange(); n.Int64() < least || n.Int64() > greatest {
			return Null, false
		}
	}
	return Value{Word: n.Int64()}, true
}

func pow10(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// unit returns what one step of Unscaled is worth: a power of ten for exact
// numbers, and seconds for dates and times.
func (t Type) unit() *big.Rat {
	switch t.Kind {
	case Date:
		return big.NewRat(secondsPerDay, 1)
	case Timestamp, TimestampNTZ:
		return big.NewRat(1, 1e6)
	case TimestampNanos, Time:
		return big.NewRat(1, 1e9)
	}
	return new(big.Rat).SetFrac(big.NewInt(1), pow10(int(t.Scale)))
}

// Rat returns an exact number as a fraction, or a date or time as seconds.
func (t Type) Rat(v Value) *big.Rat {
	r := new(big.Rat).SetInt(t.Unscaled(v))
	return r.Mul(r, t.unit())
}

// Floor returns the unscaled digits of the greatest value of the type that
// does not exceed r, in the units of [Type.Rat], and whether the two are equal.
func (t Type) Floor(r *big.Rat) (unscaled *big.Int, exact bool) {
	steps := new(big.Rat).Quo(r, t.unit())
	return new(big.Int).Div(steps.Num(), steps.Denom()), steps.IsInt()
}
