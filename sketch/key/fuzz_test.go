package key_test

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/auron/auron/sketch/key"
)

func fuzzTypes() []key.Type {
	types := []key.Type{key.DecimalType(9, 2), key.DecimalType(38, 10), key.DecimalType(19, 0)}
	for kind := key.Boolean; kind <= key.UUID; kind++ {
		if kind != key.Decimal {
			types = append(types, key.Type{Kind: kind})
		}
	}
	return types
}

func addLiterals(f *testing.F) {
	for _, text := range []string{
		"-128", " 7.0 ", "1e3", "-.5E-1", "9223372036854775808", "-0.0", "NaN", "1.5f", "TRUE", "0xfF", "03:04:05.000000001",
		"2026-1-2", "2026-01-02T03:04:05.678+01:00", "2026-01-02 03:04:05 Europe/Paris", "9999999-01-01", "0300000-01-01",
		"d2c639aa-8816-431a-aaf6-d3fe2512ff61",
	} {
		f.Add(text)
	}
}

// FuzzParse checks that a value's text reads back as it, and integers against strconv.
func FuzzParse(f *testing.F) {
	addLiterals(f)
	f.Fuzz(func(t *testing.T, text string) {
		for _, typ := range fuzzTypes() {
			v, err := typ.Parse(text)
			if n, bad := strconv.ParseInt(text, 10, 64); typ.Kind == key.Long && bad == nil && (err != nil || v.Word != n) {
				t.Fatalf("%q is the bigint %v: %v", text, v, err)
			}
			if err != nil {
				continue
			}
			printed := typ.Format(v)
			if typ.IsInstant() && strings.Index(printed, "-") != 4 || typ.Kind == key.Time && uint64(v.Word) >= 24*3600e9 {
				continue // a zone has moved it out of the years, or the day, that text can name
			}
			if again, err := typ.Parse(printed); err != nil || again != v {
				t.Fatalf("the %s %q prints as %q, which reads as %v and not %v: %v", typ, text, printed, again, v, err)
			}
		}
	})
}

// FuzzCast checks that a cast of text gives a value that its type holds, and that a cast of that value's text gives it again.
func FuzzCast(f *testing.F) {
	addLiterals(f)
	f.Fuzz(func(t *testing.T, text string) {
		from := key.Type{Kind: key.String}
		for _, typ := range fuzzTypes() {
			for _, ansi := range []bool{false, true} {
				if common, ok := key.Common(from, typ, ansi); !ok || common != typ || typ.IsBytes() {
					continue
				}
				v := key.Cast(key.Value{Bytes: text}, from, typ, ansi)
				if v.Null {
					continue
				}
				if typ.Kind == key.Date && (v.Word > math.MaxInt32 || v.Word < math.MinInt32) {
					t.Fatalf("%q is cast to day %d", text, v.Word)
				}
				printed := typ.Format(v)
				if again := key.Cast(key.Value{Bytes: printed}, from, typ, ansi); again != v {
					t.Fatalf("%q is cast to the %s %s, and that to %v and not %v", text, typ, printed, again, v)
				}
				if parsed, err := typ.Parse(text); err == nil && typ.IsInteger() && parsed != v {
					t.Fatalf("%q is the %s %v, and is cast to %v", text, typ, parsed, v)
				}
			}
		}
	})
}
