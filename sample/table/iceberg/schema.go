package iceberg

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/table/snapshot"
	"github.com/auron/auron/sketch/key"
)

// kinds has the types as Spark's connector reads them, in which a UUID is its text.
var kinds = map[string]key.Kind{
	"unknown": key.Void, "boolean": key.Boolean, "int": key.Int, "long": key.Long, "float": key.Float, "double": key.Double,
	"date": key.Date, "time": key.Time, "timestamp": key.TimestampNTZ, "timestamptz": key.Timestamp,
	"timestamp_ns": key.TimestampNanos, "timestamptz_ns": key.TimestampNanos,
	"string": key.String, "uuid": key.String, "binary": key.Binary, "fixed": key.Binary,
}

// dataType is a type in Iceberg's JSON form: a name, or an object. A schema is a struct.
type dataType struct {
	ID     int `json:"schema-id"`
	Type   string
	Fields []struct {
		ID      int
		Name    string
		Type    dataType
		Default json.RawMessage `json:"initial-default"`
	}
}

func (t *dataType) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &t.Type)
	}
	type object dataType
	return json.Unmarshal(data, (*object)(t))
}

// schema is the columns of a snapshot, and how its files are partitioned.
type schema struct {
	fields []*snapshot.Field
	// byID also has the fields of other schemas: rows may be deleted by one that has since been dropped.
	byID map[int]*snapshot.Field
	// names has, by id, what a field is called in files that have no ids.
	names map[int][]string

	specs        map[int][]specField
	partitions   []snapshot.Partition
	partitionIDs []int // of the fields that they are
}

func (m *metadata) newSchema(id int) (*schema, error) {
	s := &schema{byID: map[int]*snapshot.Field{}}
	if text := m.Properties.NameMapping; text != "" {
		var mapping []mappedField
		if err := json.Unmarshal([]byte(text), &mapping); err != nil {
			return nil, fmt.Errorf("damaged Iceberg metadata: the name mapping: %w", err)
		}
		s.names = map[int][]string{}
		s.addNames(mapping)
	}
	i := slices.IndexFunc(m.Schemas, func(t dataType) bool { return t.ID == id })
	if i < 0 {
		return nil, fmt.Errorf("damaged Iceberg metadata: it lacks schema %d", id)
	}
	s.fields = s.addFields(m.Schemas[i], nil)
	s.addSpecs(m.Specs)
	for _, other := range slices.Backward(m.Schemas) {
		s.addFields(other, nil)
	}
	return s, nil
}

// mappedField gives the names that a field has in files without ids.
type mappedField struct {
	ID     int `json:"field-id"`
	Names  []string
	Fields []mappedField
}

func (s *schema) addNames(mapping []mappedField) {
	for _, f := range mapping {
		s.names[f.ID] = f.Names
		s.addNames(f.Fields)
	}
}

// addFields returns the fields of a struct, and adds to byID those that it lacks.
func (s *schema) addFields(t dataType, parent *snapshot.Field) []*snapshot.Field {
	fields := make([]*snapshot.Field, len(t.Fields))
	for i, declared := range t.Fields {
		f := &snapshot.Field{
			Name: declared.Name, Parent: parent, ID: int32(declared.ID), StoredNames: s.names[declared.ID], NeedsID: s.names == nil,
		}
		switch name, _, _ := strings.Cut(declared.Type.Type, "["); name {
		case "struct":
			f.Shape, f.Children = parquet.Struct, s.addFields(declared.Type, f)
		case "list":
			f.Shape = parquet.List
		case "map":
			f.Shape = parquet.Map
		default:
			f.SetType(name, kinds)
			f.IsUUID = name == "uuid"
			setDefault(f, declared.Default)
		}
		if fields[i] = f; s.byID[declared.ID] == nil {
			s.byID[declared.ID] = f
		}
	}
	return fields
}

// setDefault gives a field its value in the files written before it was added.
func setDefault(f *snapshot.Field, value json.RawMessage) {
	text := string(value)
	if text == "" || text == "null" || f.Refusal != "" {
		return
	}
	_ = json.Unmarshal(value, &text) // a number or boolean is its own text
	v, err := f.Type.Parse(text)
	if f.Type.Kind == key.Binary {
		var data []byte
		data, err = hex.DecodeString(text)
		v.Bytes = string(data)
	}
	if f.Default = &v; err != nil {
		f.Refusal = "has a default that cannot be read: " + err.Error()
	}
}
