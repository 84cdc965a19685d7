package iceberg

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/table/snapshot"
	"github.com/auron/auron/sketch/key"
)

// firstPartitionID is that of a table's first partition field.
const firstPartitionID = 1000

type spec struct {
	ID     int `json:"spec-id"`
	Fields []specField
}

// specField says how one value of a partition comes from a column.
type specField struct {
	ID        int `json:"field-id"`
	Source    int `json:"source-id"`
	Transform string
}

// addSpecs takes as partition columns those that some spec uses unchanged.
func (s *schema) addSpecs(specs []spec) {
	s.specs = map[int][]specField{}
	for _, spec := range specs {
		for i, p := range spec.Fields {
			if p.ID == 0 { // format version 1 numbers them by their place
				spec.Fields[i].ID = firstPartitionID + i
			}
			f := s.byID[p.Source]
			if p.Transform == "identity" && f != nil && f.Parent == nil && f.Shape == parquet.Scalar && f.Refusal == "" &&
				!slices.Contains(s.partitionIDs, p.Source) {
				s.partitions = append(s.partitions, snapshot.Partition{Name: f.Name, Type: f.Type})
				s.partitionIDs = append(s.partitionIDs, p.Source)
			}
		}
		s.specs[spec.ID] = spec.Fields
	}
}

// partitionKey is the same for the files of one partition of one spec.
func (s *schema) partitionKey(e entry) string {
	var text strings.Builder
	fmt.Fprint(&text, e.spec)
	for _, p := range s.specs[e.spec] {
		raw, _ := e.partitionValue(p.ID)
		v, _ := canonical(raw) // an int may since have become a long
		fmt.Fprintf(&text, " %t %d %q", v.Null, v.Word, v.Bytes)
	}
	return text.String()
}

// isUnpartitioned reports whether a spec puts all files in one partition.
func (s *schema) isUnpartitioned(spec int) bool {
	return !slices.ContainsFunc(s.specs[spec], func(p specField) bool { return p.Transform != "void" })
}

// partitionOf returns what a file's partition tells of its columns.
func (s *schema) partitionOf(e entry) (values []*key.Value, ranges []snapshot.Range) {
	values = make([]*key.Value, len(s.partitions))
	for _, p := range s.specs[e.spec] {
		raw, present := e.partitionValue(p.ID)
		v, known := canonical(raw)
		f := s.byID[p.Source]
		if !present || !known || f == nil {
			continue
		}
		if i := slices.Index(s.partitionIDs, p.Source); i >= 0 && p.Transform == "identity" {
			values[i] = identity(f, raw, v)
		} else if r, ok := span(f, p.Transform, v); ok {
			ranges = append(ranges, r)
		}
	}
	return values, ranges
}

// canonical converts a value from a manifest. A decimal
// is given as a wide one, and a UUID as its text.
func canonical(raw any) (key.Value, bool) {
	switch raw := raw.(type) {
	case nil:
		return key.Null, true
	case bool:
		if raw {
			return key.Value{Word: 1}, true
		}
		return key.Value{}, true
	case string:
		return key.Value{Bytes: raw}, true
	case []byte:
		return key.Value{Bytes: string(raw)}, true
	case [16]byte:
		return key.Value{Bytes: uuid.UUID(raw).String()}, true
	case unscaled:
		return wideDecimal.FromUnscaled(raw.Int)
	}
	switch v := reflect.ValueOf(raw); {
	case v.CanInt():
		return key.Value{Word: v.Int()}, true
	case v.CanFloat():
		return key.Value{Word: key.FloatWord(v.Float())}, true
	}
	return key.Value{Bytes: fmt.Sprint(raw)}, false
}

// identity returns a partition's value in its field's type, or nil to leave it to the file.
func identity(f *snapshot.Field, raw any, v key.Value) *key.Value {
	if _, isDecimal := raw.(unscaled); !v.Null && isDecimal != (f.Type.Kind == key.Decimal) {
		return nil // the manifest and the schema disagree
	}
	switch raw := raw.(type) {
	case unscaled:
		v, _ = f.Type.FromUnscaled(raw.Int)
	case date:
		if f.Type.Kind == key.TimestampNanos {
			return nil
		}
		v = key.WidenValue(v, key.Type{Kind: key.Date}, f.Type)
	case []byte:
		if f.Type.Kind != key.Binary {
			return nil
		}
	}
	return &v
}

// span returns the dates or times that a partition by year, month, day or hour holds.
func span(f *snapshot.Field, transform string, v key.Value) (r snapshot.Range, ok bool) {
	// Old writers rounded times before 1970 the wrong way.
	if v.Null || v.Word <= 0 || !f.Type.IsInstant() || f.Type.Kind == key.TimestampNanos {
		return r, false
	}
	part := slices.Index([]string{"year", "month", "day", "hour"}, transform)
	if part < 0 {
		return r, false
	}
	var starts [2]int64
	for i := range starts {
		var n [4]int
		n[part] = int(v.Word) + i
		start := time.Date(1970+n[0], time.Month(1+n[1]), 1+n[2], n[3], 0, 0, 0, time.UTC)
		if starts[i] = start.UnixMicro(); start.Year() > 10000 {
			return r, false
		}
		if f.Type.Kind == key.Date {
			starts[i] /= (24 * time.Hour).Microseconds()
		}
	}
	return snapshot.Range{Field: f, Low: key.Value{Word: starts[0]}, High: key.Value{Word: starts[1] - 1}}, true
}
