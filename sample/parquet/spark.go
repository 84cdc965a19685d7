package parquet

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"
)

// sparkHints is what Spark recorded in a footer about how to read the file.
type sparkHints struct {
	julian, julianInt96 bool
	schema              map[string]sparkField // only if it has collations
}

// sparkField is a field of Spark's JSON schema.
type sparkField struct {
	collation string
	fields    map[string]sparkField // of a struct
}

// sparkFields returns the fields of a decoded type, which has none unless it is a struct.
func sparkFields(dataType any) map[string]sparkField {
	member := func(v any, name string) any {
		object, _ := v.(map[string]any)
		return object[name]
	}
	list, _ := member(dataType, "fields").([]any)
	fields := make(map[string]sparkField, len(list))
	for _, field := range list {
		name, _ := member(field, "name").(string)
		declared, _ := member(member(field, "metadata"), "__COLLATIONS").(map[string]any)
		collations := map[string]string{}
		for part, collation := range declared {
			collations[part], _ = collation.(string)
		}
		fields[name] = sparkField{Collation(collations), sparkFields(member(field, "type"))}
	}
	return fields
}

func readSparkHints(properties []keyValue) sparkHints {
	var h sparkHints
	for _, p := range properties {
		switch p.Key {
		case "org.apache.spark.version": // Spark too compares these as text
			h.julian = h.julian || p.Value < "3.0.0"
			h.julianInt96 = h.julianInt96 || p.Value < "3.1.0"
		case "org.apache.spark.legacyDateTime":
			h.julian = true
		case "org.apache.spark.legacyINT96":
			h.julianInt96 = true
		case "org.apache.spark.sql.parquet.row.metadata":
			var root any
			if strings.Contains(p.Value, "__COLLATIONS") && json.Unmarshal([]byte(p.Value), &root) == nil {
				h.schema = sparkFields(root)
			}
		}
	}
	return h
}

// Collation returns the collation that a field's __COLLATIONS in Spark's JSON
// schema name, or "" if it compares by its bytes.
func Collation(collations map[string]string) string {
	for _, collation := range slices.Sorted(maps.Values(collations)) {
		if _, name, _ := strings.Cut(collation, "."); !strings.EqualFold(name, "UTF8_BINARY") {
			return name
		}
	}
	return ""
}

// CollationRefusal says, after a column's name, why its collation rules it out.
func CollationRefusal(collation string) string {
	return "has the collation " + collation + ", which is not supported: Spark does not compare it by its bytes"
}

// collation returns the collation of the string at a path of struct fields,
// or "" if it compares by its bytes.
func (h sparkHints) collation(path []string) string {
	field := sparkField{fields: h.schema}
	for _, name := range path {
		field = field.fields[name]
	}
	return field.collation
}

const (
	// gregorianStart is 1582-10-15, before which Spark 2 used the Julian calendar.
	gregorianStart = -141427
	// epochJulianDay is 1970-01-01 as a Julian day number.
	epochJulianDay = 2440588
	microsPerDay   = 24 * 60 * 60 * 1e6
)

// rebase returns the Gregorian day that has the same year, month and day as
// the given one has in the Julian calendar. This keeps 0001-01-01 as it was written.
func rebase(day int64) int64 {
	if day >= gregorianStart {
		return day
	}
	// Count from 1 March of a leap year, so that leap days end their years.
	days := day + epochJulianDay + 32082
	year := (4*days + 3) / 1461
	dayOfYear := days - 1461*year/4
	month := (5*dayOfYear + 2) / 153
	dayOfMonth := dayOfYear - (153*month+2)/5 + 1
	date := time.Date(int(year-4800), time.Month(month+3), int(dayOfMonth), 0, 0, 0, 0, time.UTC)
	return date.Unix() / (microsPerDay / 1e6)
}

// rebaseMicros is rebase for a timestamp written in UTC.
func rebaseMicros(micros int64) int64 {
	day := micros / microsPerDay
	if micros%microsPerDay < 0 {
		day--
	}
	return micros + (rebase(day)-day)*microsPerDay
}
