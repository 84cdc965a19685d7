package delta

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/table/snapshot"
	"github.com/auron/auron/sketch/column"
	"github.com/auron/auron/sketch/key"
)

var kinds = map[string]key.Kind{
	"void": key.Void, "boolean": key.Boolean, "byte": key.Byte, "short": key.Short, "integer": key.Int, "long": key.Long,
	"float": key.Float, "double": key.Double, "date": key.Date, "timestamp": key.Timestamp,
	"timestamp_ntz": key.TimestampNTZ, "string": key.String, "binary": key.Binary,
}

// dataType is a type in Spark's JSON form: a name, or an object.
type dataType struct {
	Type   string
	Fields []structField
}

func (t *dataType) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &t.Type)
	}
	type object dataType
	return json.Unmarshal(data, (*object)(t))
}

type structField struct {
	Name     string
	Type     dataType
	Metadata struct {
		ID           int32             `json:"delta.columnMapping.id"`
		PhysicalName string            `json:"delta.columnMapping.physicalName"`
		Collations   map[string]string `json:"__COLLATIONS"`
	}
}

// fields returns the table's columns.
func (m *metadata) fields(p *protocol) ([]*snapshot.Field, error) {
	var schema dataType
	err := snapshot.CheckNesting([]byte(m.SchemaString))
	if err == nil {
		err = json.Unmarshal([]byte(m.SchemaString), &schema)
	}
	if err != nil {
		return nil, fmt.Errorf("damaged Delta log: the schema: %w", err)
	}
	mode := "none"
	if p.mapsColumns() {
		mode = strings.ToLower(cmp.Or(m.Configuration["delta.columnMapping.mode"], mode))
	}
	if mode != "none" && mode != "name" && mode != "id" {
		return nil, fmt.Errorf("the column mapping mode %q is not supported", mode)
	}
	return schema.fields(nil, mode), nil
}

func (t *dataType) fields(parent *snapshot.Field, mode string) []*snapshot.Field {
	fields := make([]*snapshot.Field, len(t.Fields))
	for i, declared := range t.Fields {
		f := &snapshot.Field{Name: declared.Name, Parent: parent, StoredNames: []string{declared.Name}}
		if mode != "none" {
			f.StoredNames[0] = cmp.Or(declared.Metadata.PhysicalName, declared.Name)
		}
		if mode == "id" {
			f.ID, f.NeedsID = declared.Metadata.ID, true
		}
		switch name := declared.Type.Type; name {
		case "struct":
			f.Shape, f.Children = parquet.Struct, declared.Type.fields(f, mode)
		case "array":
			f.Shape = parquet.List
		case "map":
			f.Shape = parquet.Map
		default:
			f.SetType(name, kinds)
		}
		if collation := parquet.Collation(declared.Metadata.Collations); collation != "" && f.Shape == parquet.Scalar {
			f.Refusal = parquet.CollationRefusal(collation)
		}
		fields[i] = f
	}
	return fields
}

// partition is a partition column. It parses each text once.
type partition struct {
	*snapshot.Field
	values map[string]*key.Value
}

func (m *metadata) partitions(fields []*snapshot.Field) ([]partition, error) {
	var partitions []partition
	for _, name := range m.PartitionColumns {
		i, _ := column.Match(fields, func(f *snapshot.Field) string { return f.Name }, name)
		if i < 0 {
			return nil, fmt.Errorf("damaged Delta log: the partition column %q is not in the schema", name)
		}
		partitions = append(partitions, partition{fields[i], map[string]*key.Value{"": {Null: true}}})
	}
	return partitions, nil
}

// value returns the column's value among a file's partition values.
func (p partition) value(texts map[string]string) (*key.Value, error) {
	text, ok := texts[p.StoredNames[0]]
	for name, other := range texts {
		if !ok && strings.EqualFold(name, p.StoredNames[0]) {
			text = other
		}
	}
	if p.values[text] == nil {
		v, err := parsePartition(p.Type, text)
		if err != nil {
			return nil, err
		}
		p.values[text] = &v
	}
	return p.values[text], nil
}

// parsePartition reads a value as Spark casts it in a session whose zone is UTC.
func parsePartition(t key.Type, text string) (key.Value, error) {
	switch t.Kind {
	case key.Binary:
		return key.Value{Bytes: text}, nil
	case key.Void:
		return key.Null, nil
	case key.Decimal:
		if r, ok := t.ParseRat(text); ok {
			text = r.FloatString(int(t.Scale))
		}
	}
	return t.Parse(text)
}
