package key_test

import (
	"testing"

	"github.com/auron/auron/sketch/key"
)

// The Spark suite checks these rules against Spark itself, on many more values.
func TestCast(t *testing.T) {
	of := func(k key.Kind) key.Type { return key.Type{Kind: k} }
	for _, c := range []struct {
		from, other key.Type
		value       string
		// The common type and the cast value, in Spark 3.5 and in Spark 4.
		lax, ansi string
	}{
		{of(key.String), of(key.Int), " 007\n", "int 7", "bigint 7"},
		{of(key.String), of(key.Int), "-7.9", "int -7", "bigint NULL"},
		{of(key.String), of(key.Byte), "128", "tinyint NULL", "bigint 128"},
		{of(key.String), of(key.Long), "", "bigint NULL", "bigint NULL"},
		{of(key.String), of(key.Float), "16777217d", "float 16777216.0", "double 16777217.0"},
		{of(key.String), key.DecimalType(9, 2), "-inf", "double -Infinity", "double -Infinity"},
		{of(key.String), of(key.Boolean), "Yes", "boolean true", "boolean true"},
		{of(key.String), of(key.Date), "2026-1-2 junk", "date 2026-01-02", "date 2026-01-02"},
		{of(key.String), of(key.Date), "2026-02-30", "date NULL", "date NULL"},
		{of(key.String), of(key.Timestamp), "2026-01-02T01:00:00.5+01:00", "timestamp 2026-01-02 00:00:00.5", "timestamp 2026-01-02 00:00:00.5"},
		{of(key.Int), of(key.Float), "16777217", "float 16777216.0", "double 16777217.0"},
		{of(key.Long), key.DecimalType(9, 2), "-7", "decimal(22,2) -7.00", "decimal(22,2) -7.00"},
		{key.DecimalType(9, 2), key.DecimalType(38, 0), "-7.50", "decimal(38,2) -7.50", "decimal(38,0) -8"},
		{of(key.Date), of(key.TimestampNTZ), "1969-12-31", "timestamp_ntz 1969-12-31 00:00:00", "timestamp_ntz 1969-12-31 00:00:00"},
		{of(key.Boolean), of(key.Int), "true", "int 1", "none"},
		{of(key.Date), of(key.Long), "2026-01-02", "none", "none"},
	} {
		v, err := c.from.Parse(c.value)
		if err != nil {
			t.Fatal(err)
		}
		for ansi, want := range map[bool]string{false: c.lax, true: c.ansi} {
			got := "none"
			if to, ok := key.Common(c.from, c.other, ansi); ok {
				got = to.String() + " " + to.Format(key.Cast(v, c.from, to, ansi))
			}
			if got != want {
				t.Errorf("%s %q against %s, ANSI %t: got %s, want %s", c.from, c.value, c.other, ansi, got, want)
			}
		}
	}
}
