package key

import "math/big"

// Common returns the type in which Spark compares two columns, and whether it
// compares them at all. ANSI mode is the default from Spark 4 on.
func Common(a, b Type, ansi bool) (Type, bool) {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	double := Type{Kind: Double}
	switch {
	case a == b, a.Kind == Void, a.IsInteger() && b.IsInteger(), a.Kind == String && b.Kind == Binary:
		return b, true
	case !a.IsNative() || !b.IsNative():
		return Widen(a, b)
	case a.Kind == Boolean && (b.IsExact() || b.IsFloat()):
		return b, !ansi
	case a.IsInteger() && b.Kind == Float && !ansi:
		return b, true
	case b.IsFloat() && a.Kind != Boolean, a.IsFloat() && b.Kind == Decimal:
		return double, true
	case a.IsExact() && b.Kind == Decimal:
		scale, digits := int(max(a.Scale, b.Scale)), max(a.integerDigits(), b.integerDigits())
		if ansi {
			scale = min(scale, MaxPrecision-digits)
		}
		return DecimalType(min(digits+scale, MaxPrecision), scale), true
	case a.Kind == Date && b.IsInstant():
		return b, true
	case a.Kind == Timestamp && b.Kind == TimestampNTZ:
		return a, true
	case b.Kind != String:
		return Type{}, false
	case a.IsInteger() && ansi:
		return Type{Kind: Long}, true
	case a.Kind == Decimal, a.Kind == Float && ansi:
		return double, true
	}
	return a, true
}

// Cast converts a value to a type that [Common] chose, as Spark does in the
// time zone UTC. A value that does not cast becomes NULL.
func Cast(v Value, from, to Type, ansi bool) Value {
	switch {
	case v.Null || CastKeepsForm(from, to):
		return v
	case from.Kind == String:
		return castText(v.Bytes, to, ansi)
	case to.Kind == Float:
		return Value{Word: FloatWord(float64(float32(v.Word)))}
	case to.Kind == Decimal && (from.Kind == Boolean || to.Precision == MaxPrecision):
		return rescale(from.Unscaled(v), int(to.Scale)-int(from.Scale), to)
	}
	return WidenValue(v, from, to)
}

// CastKeepsForm reports whether [Cast] leaves every value as it is.
func CastKeepsForm(from, to Type) bool {
	switch {
	case from == to, from.Kind == Void:
		return true
	case from.Kind == String:
		return to.Kind == Binary
	}
	return sameForm(from, to)
}

// rescale moves a decimal's point, rounding half up.
func rescale(unscaled *big.Int, digits int, to Type) Value {
	if digits >= 0 {
		unscaled.Mul(unscaled, pow10(digits))
	} else {
		half := new(big.Int).Mul(pow10(-digits-1), big.NewInt(5*int64(unscaled.Sign())))
		unscaled.Add(unscaled, half).Quo(unscaled, pow10(-digits))
	}
	v, _ := to.FromUnscaled(unscaled)
	return v
}
