package key

import (
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
)

const (
	secondsPerDay   = 24 * 60 * 60
	timeLayout      = "15:04:05.999999999"
	timestampLayout = time.DateOnly + " " + timeLayout
)

// Format returns the text of a value, which [Type.Parse] reads back.
// Timestamps are in UTC, and binary values in hexadecimal after "0x".
func (t Type) Format(v Value) string {
	if v.Null {
		return "NULL"
	}
	switch t.Kind {
	case Boolean:
		return strconv.FormatBool(v.Word != 0)
	case Float:
		return formatFloat(v.Float(), 32)
	case Double:
		return formatFloat(v.Float(), 64)
	case Decimal:
		return t.Rat(v).FloatString(int(t.Scale))
	case Date:
		return time.Unix(v.Word*secondsPerDay, 0).UTC().Format(time.DateOnly)
	case Timestamp, TimestampNTZ:
		return time.UnixMicro(v.Word).UTC().Format(timestampLayout)
	case TimestampNanos:
		return time.Unix(0, v.Word).UTC().Format(timestampLayout)
	case Time:
		return time.Unix(0, v.Word).UTC().Format(timeLayout)
	case String:
		return v.Bytes
	case Binary:
		return "0x" + hex.EncodeToString([]byte(v.Bytes))
	case UUID:
		return uuid.UUID([]byte(v.Bytes)).String()
	}
	return strconv.FormatInt(v.Word, 10)
}

func formatFloat(f float64, bits int) string {
	switch size := math.Abs(f); {
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	case math.IsNaN(f) || size >= 1e16 || size != 0 && size < 1e-4:
		return strconv.FormatFloat(f, 'g', -1, bits)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, bits)
	}
	return strconv.FormatFloat(f, 'f', -1, bits)
}

// Parse reads a value from its text. It is an error if the type cannot hold it exactly.
func (t Type) Parse(text string) (Value, error) {
	v, ok := t.parse(text)
	if !ok {
		return Null, fmt.Errorf("%q is not a valid %s", text, t)
	}
	return v, nil
}

func (t Type) parse(text string) (Value, bool) {
	switch t.Kind {
	case String:
		return Value{Bytes: text}, true
	case Binary:
		if digits, ok := strings.CutPrefix(text, "0x"); ok {
			if b, err := hex.DecodeString(digits); err == nil {
				text = string(b)
			}
		}
		return Value{Bytes: text}, true
	case UUID:
		id, err := uuid.Parse(text)
		return Value{Bytes: string(id[:])}, err == nil
	case Boolean:
		b, err := strconv.ParseBool(strings.ToLower(strings.TrimSpace(text)))
		if b {
			return Value{Word: 1}, true
		}
		return Value{}, err == nil
	case Float:
		f, err := strconv.ParseFloat(strings.TrimSpace(text), 32)
		return Value{Word: FloatWord(f)}, err == nil
	case Double:
		f, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		return Value{Word: FloatWord(f)}, err == nil
	}
	r, ok := t.ParseRat(text)
	if !ok {
		return Null, false
	}
	unscaled, exact := t.Floor(r)
	v, fits := t.FromUnscaled(unscaled)
	return v, exact && fits
}

// The exponent is short so that a number cannot ask for unbounded memory.
var numberSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?0*\d{1,3})?$`)
})

// ParseRat reads the text of an exact number, date or time in the units of
// [Type.Rat], whether or not the type can hold it.
func (t Type) ParseRat(text string) (*big.Rat, bool) {
	text = strings.TrimSpace(text)
	switch {
	case t.IsExact() && numberSyntax().MatchString(text):
		return new(big.Rat).SetString(text)
	case t.Kind == Time:
		return parseInstant("1970-01-01 " + text)
	case t.IsInstant():
		return parseInstant(text)
	}
	return nil, false
}

// parseInstant returns seconds since the epoch. A time with no zone is in UTC.
func parseInstant(text string) (*big.Rat, bool) {
	text = strings.Replace(text, "T", " ", 1)
	for _, layout := range []string{"", " 15:04:05", " 15:04", " 15:04:05Z07:00", " 15:04:05Z07"} {
		if at, err := time.Parse("2006-1-2"+layout, text); err == nil {
			seconds := big.NewRat(at.Unix(), 1)
			return seconds.Add(seconds, big.NewRat(int64(at.Nanosecond()), 1e9)), true
		}
	}
	return nil, false
}
