// Package key holds typed key values: their canonical form, order, text form
// and hashes, including the hash by which Spark sends a row to a reducer.
//
// Two values are the same key exactly when Spark groups them together: -0.0
// equals 0.0, all NaNs are one value, and NULL equals NULL.
package key

import "fmt"

// Kind is the family of a [Type].
type Kind uint8

// The kinds follow Spark's scalar types. Those from TimestampNanos on exist
// in Parquet, but Spark does not read them by default.
const (
	Void Kind = iota // a column that holds only NULLs and declares no type
	Boolean
	Byte
	Short
	Int
	Long
	Float
	Double
	Decimal
	Date         // days since 1970-01-01
	Timestamp    // microseconds since the epoch
	TimestampNTZ // the same, on a wall clock
	String
	Binary
	TimestampNanos // nanoseconds since the epoch
	Time           // nanoseconds since midnight
	UUID
)

var kindNames = [...]string{
	Void: "void", Boolean: "boolean", Byte: "tinyint", Short: "smallint", Int: "int",
	Long: "bigint", Float: "float", Double: "double", Decimal: "decimal", Date: "date",
	Timestamp: "timestamp", TimestampNTZ: "timestamp_ntz", String: "string", Binary: "binary",
	TimestampNanos: "timestamp_ns", Time: "time", UUID: "uuid",
}

const (
	// MaxPrecision is the most digits that a Spark decimal holds.
	MaxPrecision = 38
	// maxWordPrecision is the most digits of a decimal kept in 64 bits.
	maxWordPrecision = 18
)

// Type is the type of a key column.
type Type struct {
	Kind             Kind
	Precision, Scale uint8 // of a Decimal; zero otherwise
}

// DecimalType returns the decimal type with the given digits in all and after the point.
func DecimalType(precision, scale int) Type {
	return Type{Decimal, uint8(precision), uint8(scale)}
}

// String returns the type's name in Spark SQL.
func (t Type) String() string {
	if t.Kind == Decimal {
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	}
	return kindNames[t.Kind]
}

// IsBytes reports whether values of the type are byte strings and not 64-bit words.
func (t Type) IsBytes() bool {
	return t.Kind == String || t.Kind == Binary || t.Kind == UUID || t.IsWideDecimal()
}

// IsWideDecimal reports whether the type is a decimal too long for 64 bits.
func (t Type) IsWideDecimal() bool { return t.Kind == Decimal && t.Precision > maxWordPrecision }

// IsInteger reports whether the type is tinyint, smallint, int or bigint.
func (t Type) IsInteger() bool { return t.Kind >= Byte && t.Kind <= Long }

// IsFloat reports whether the type is float or double.
func (t Type) IsFloat() bool { return t.Kind == Float || t.Kind == Double }

// IsExact reports whether the type is an integer or a decimal.
func (t Type) IsExact() bool { return t.IsInteger() || t.Kind == Decimal }

// IsInstant reports whether the type is a date or a timestamp.
func (t Type) IsInstant() bool {
	return t.Kind >= Date && t.Kind <= TimestampNTZ || t.Kind == TimestampNanos
}

// IsNative reports whether Spark reads the type with its default settings.
func (t Type) IsNative() bool { return t.Kind < TimestampNanos && t.Precision <= MaxPrecision }

// integerDigits returns how many digits an exact type may have before the point.
func (t Type) integerDigits() int {
	if t.Kind == Decimal {
		return int(t.Precision) - int(t.Scale)
	}
	return [...]int{Byte: 3, Short: 5, Int: 10, Long: 20}[t.Kind]
}

// integerRange returns the least and greatest values of an integer type.
func (t Type) integerRange() (least, greatest int64) {
	least = -1 << (8<<(t.Kind-Byte) - 1)
	return least, ^least
}

// MarshalText encodes the type as its name.
func (t Type) MarshalText() ([]byte, error) { return []byte(t.String()), nil }
