package key

// Widen returns the narrowest type that holds every value of a and of b
// without loss, and whether there is one.
func Widen(a, b Type) (Type, bool) {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a == b, a.Kind == Void,
		a.IsInteger() && b.IsInteger(),
		a.IsFloat() && b.IsFloat(),
		a.Kind == Date && b.Kind == TimestampNTZ:
		return b, true
	case a.IsInteger() && a.Kind != Long && b.IsFloat():
		return Type{Kind: Double}, true
	case a.IsExact() && b.Kind == Decimal:
		scale := int(max(a.Scale, b.Scale))
		precision := max(a.integerDigits(), b.integerDigits()) + scale
		return DecimalType(precision, scale), precision <= MaxPrecision
	case a.Kind == Timestamp && b.Kind == TimestampNTZ, a.Kind == String && b.Kind == Binary:
		return a, true // they differ only in how a writer labelled the same bytes
	}
	return Type{}, false
}

// sameForm reports whether widening leaves the canonical form as it is.
func sameForm(from, to Type) bool {
	return from.IsBytes() == to.IsBytes() && from.IsFloat() == to.IsFloat() &&
		from.Scale == to.Scale && (from.Kind == Date) == (to.Kind == Date) && (from.Kind == UUID) == (to.Kind == UUID)
}

// WidenValue converts a value to a type that [Widen] chose, any number to a
// double, a date to a timestamp in UTC, or a UUID to its text.
func WidenValue(v Value, from, to Type) Value {
	switch {
	case v.Null || sameForm(from, to):
		return v
	case from.Kind == UUID:
		return Value{Bytes: from.Format(v)}
	case to.IsFloat() && from.Kind == Decimal:
		f, _ := from.Rat(v).Float64()
		return Value{Word: FloatWord(f)}
	case to.IsFloat():
		return Value{Word: FloatWord(float64(v.Word))}
	case from.Kind == Date:
		return Value{Word: v.Word * secondsPerDay * 1e6}
	case !to.IsWideDecimal():
		for range to.Scale - from.Scale {
			v.Word *= 10
		}
		return v
	}
	unscaled := from.Unscaled(v)
	// The widest precision accepts digits beyond those that a file declares.
	v, _ = DecimalType(255, 0).FromUnscaled(unscaled.Mul(unscaled, pow10(int(to.Scale-from.Scale))))
	return v
}

// WidenValues converts values to a type that [Widen] chose. The result is
// either src or held in buf.
func WidenValues(buf *Values, src Values, from, to Type) Values {
	if sameForm(from, to) {
		return src
	}
	convertValues(buf, &src, from, to, func(i int) { buf.Append(to, WidenValue(src.At(i), from, to)) })
	return *buf
}
