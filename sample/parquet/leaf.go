package parquet

import (
	"fmt"
	"math"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/auron/auron/sketch/key"
)

// reading is how a stored value becomes a canonical one, where the physical
// type does not settle it.
type reading uint8

const (
	asStored reading = iota
	asUnsigned
	asFloat16
	asUnordered // as stored, but its statistics follow no order of the bytes
)

// Leaf is a stored column of scalars.
type Leaf struct {
	// Type is the column's type as Spark reads it.
	Type key.Type
	// Collation is the collation that Spark recorded for a string, if any.
	Collation string

	index                        int
	maxDefinition, maxRepetition uint32
	physical                     format.Type
	width                        int // of a stored value; zero if it varies, or is a bit
	reading                      reading
	scale                        int64 // multiplies a stored time into its type's unit
	julian                       bool  // whether old dates are in the Julian calendar
}

var physicalTypes = [...]struct {
	kind  key.Kind
	width int
}{
	format.Boolean: {key.Boolean, 0}, format.Int32: {key.Int, 4}, format.Int64: {key.Long, 8},
	format.Int96: {key.Timestamp, 12}, format.Float: {key.Float, 4}, format.Double: {key.Double, 8},
	format.ByteArray: {key.Binary, 0}, format.FixedLenByteArray: {key.Binary, 0},
}

func newLeaf(e *format.SchemaElement, hints sparkHints, path []string) (*Leaf, error) {
	physical := e.Type.V
	if physical < 0 || int(physical) >= len(physicalTypes) {
		return nil, fmt.Errorf("unknown physical type %d", physical)
	}
	l := &Leaf{physical: physical, width: physicalTypes[physical].width, scale: 1}
	l.Type.Kind = physicalTypes[physical].kind
	if physical == format.FixedLenByteArray {
		if l.width = int(e.TypeLength.V); l.width <= 0 {
			return nil, fmt.Errorf("fixed length %d", l.width)
		}
	}
	annotation := e.LogicalType.Value
	if annotation == nil && e.ConvertedType.Valid {
		annotation = logicalType(e)
	}
	if e.ConvertedType.V == deprecated.Interval || physical == format.Int96 {
		l.reading = asUnordered
	}
	if err := l.annotate(annotation); err != nil {
		return nil, err
	}
	l.julian = physical == format.Int96 && hints.julianInt96 ||
		physical != format.Int96 && hints.julian && (l.Type.Kind == key.Date || l.Type.Kind == key.Timestamp)
	l.Collation = hints.collation(path)
	return l, nil
}

// logicalType translates the annotation that older writers use.
func logicalType(e *format.SchemaElement) format.LogicalTypeValue {
	millis, micros := format.TimeUnit{Value: &format.MilliSeconds{}}, format.TimeUnit{Value: &format.MicroSeconds{}}
	switch c := e.ConvertedType.V; c {
	case deprecated.UTF8, deprecated.Enum, deprecated.Json:
		return &format.StringType{}
	case deprecated.Decimal:
		return &format.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}
	case deprecated.Date:
		return &format.DateType{}
	case deprecated.TimeMillis:
		return &format.TimeType{Unit: millis}
	case deprecated.TimeMicros:
		return &format.TimeType{Unit: micros}
	case deprecated.TimestampMillis:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: millis}
	case deprecated.TimestampMicros:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: micros}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &format.IntType{BitWidth: 8 << (c - deprecated.Uint8)}
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return &format.IntType{BitWidth: 8 << (c - deprecated.Int8), IsSigned: true}
	}
	return nil
}

// annotate applies a logical type. One that is unknown, or does not suit the
// physical type, leaves the column as it is stored.
func (l *Leaf) annotate(annotation format.LogicalTypeValue) error {
	isInteger, isBytes := l.Type.IsInteger(), l.Type.IsBytes()
	become := func(suits bool, kind key.Kind) {
		if suits {
			l.Type.Kind = kind
		}
	}
	switch a := annotation.(type) {
	case *format.StringType, *format.EnumType, *format.JsonType:
		become(isBytes, key.String)
	case *format.UUIDType:
		become(l.width == 16, key.UUID)
	case *format.DateType:
		become(l.physical == format.Int32, key.Date)
	case *format.NullType:
		l.Type.Kind = key.Void
	case *format.Float16Type:
		if l.width == 2 {
			l.Type.Kind, l.reading = key.Float, asFloat16
		}
	case *format.GeometryType, *format.GeographyType:
		l.reading = asUnordered
	case *format.IntType:
		if isInteger {
			l.annotateInteger(a)
		}
	case *format.TimeType:
		if isInteger && a.Unit.Value != nil {
			l.Type.Kind, l.scale = key.Time, int64(a.Unit.Value.Duration())
		}
	case *format.TimestampType:
		if l.physical == format.Int64 && a.Unit.Value != nil {
			unit := a.Unit.Value.Duration()
			l.Type.Kind, l.scale = key.TimestampNTZ, max(1, unit.Microseconds())
			become(a.IsAdjustedToUTC, key.Timestamp)
			become(unit == time.Nanosecond, key.TimestampNanos)
		}
	case *format.DecimalType:
		l.Type = key.DecimalType(int(a.Precision), int(a.Scale))
		if a.Precision < 1 || a.Precision >= math.MaxUint8 || a.Scale < 0 || a.Scale > a.Precision ||
			!isBytes && (!isInteger || l.Type.IsWideDecimal()) {
			return fmt.Errorf("decimal(%d,%d) stored as %s", a.Precision, a.Scale, l.physical)
		}
	}
	return nil
}

// annotateInteger widens unsigned integers as Spark does.
func (l *Leaf) annotateInteger(a *format.IntType) {
	switch {
	case l.physical == format.Int64 && !a.IsSigned:
		l.Type, l.reading = key.DecimalType(20, 0), asUnsigned
	case l.physical == format.Int64:
	case a.BitWidth == 8 && a.IsSigned:
		l.Type.Kind = key.Byte
	case a.BitWidth == 8, a.BitWidth == 16 && a.IsSigned:
		l.Type.Kind = key.Short
	case a.BitWidth == 32 && !a.IsSigned:
		l.Type.Kind, l.reading = key.Long, asUnsigned
	}
}

// sortsSigned reports whether the statistics of older writers, which compare
// everything as signed, are right for the column.
func (l *Leaf) sortsSigned() bool { return l.reading == asStored && l.physical < format.ByteArray }
