package iceberg

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
)

// project drops the fields of a record that are not named. It fails if one of the required is absent.
func project(record *avro.SchemaNode, required, optional string) error {
	names := strings.Fields(required)
	for _, name := range names {
		if field(record, name) == nil {
			return fmt.Errorf("its records have no %s", name)
		}
	}
	names = append(names, strings.Fields(optional)...)
	record.Fields = slices.DeleteFunc(record.Fields, func(f avro.SchemaField) bool { return !slices.Contains(names, f.Name) })
	return nil
}

// field returns the type of a record's field, or nil.
func field(record *avro.SchemaNode, name string) *avro.SchemaNode {
	if i := slices.IndexFunc(record.Fields, func(f avro.SchemaField) bool { return f.Name == name }); i >= 0 {
		return &record.Fields[i].Type
	}
	return nil
}

// eachRecord visits the records of an Avro file, less the fields that narrow drops from its schema.
func eachRecord[T any](file *bufio.Reader, narrow func(*avro.SchemaNode) error, visit func(*T) error) error {
	narrowed := ocf.WithReaderSchemaFunc(func(r *ocf.Reader) (*avro.Schema, error) {
		root := r.Schema().Root()
		if err := narrow(root); err != nil {
			return nil, err
		}
		return root.Schema(conversions...)
	})
	r, err := ocf.NewReader(withDistinctNames(file), ocf.WithSchemaOpts(conversions...), narrowed)
	if err != nil {
		return err
	}
	defer r.Close()
	for {
		record := new(T)
		if err = r.Decode(record); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := visit(record); err != nil {
			return err
		}
	}
}

// avroMagic starts an Avro file. A map of properties follows, among them the schema.
const avroMagic, schemaProperty = "Obj\x01", "avro.schema"

var propertiesSchema = sync.OnceValue(func() *avro.Schema {
	return avro.MustParse(`{"type": "map", "values": "bytes"}`)
})

// withDistinctNames returns an Avro file in which no two fixed types have one
// name. Avro requires that, but pyiceberg defines decimal_9_2 anew for each
// partition column of that type. A damaged header is left for the reader to report.
func withDistinctNames(file *bufio.Reader) io.Reader {
	data, _ := file.Peek(file.Size()) // a failure will come again
	var properties map[string][]byte
	var schema any
	body, isAvro := bytes.CutPrefix(data, []byte(avroMagic))
	body, err := propertiesSchema().Decode(body, &properties)
	text := properties[schemaProperty]
	if !isAvro || err != nil || bytes.Count(text, []byte(`"fixed"`)) < 2 || json.Unmarshal(text, &schema) != nil {
		return file
	}
	renameRepeats(schema, map[string]int{})
	properties[schemaProperty], _ = json.Marshal(schema)                        // as it was just decoded
	header, _ := propertiesSchema().AppendEncode([]byte(avroMagic), properties) // likewise
	_, _ = file.Discard(len(data) - len(body))                                  // which is in the buffer
	return io.MultiReader(bytes.NewReader(header), file)
}

// renameRepeats numbers each fixed type in a schema's JSON whose name has been met.
func renameRepeats(node any, met map[string]int) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			renameRepeats(item, met)
		}
	case map[string]any:
		if name, named := node["name"].(string); named && node["type"] == "fixed" {
			if met[name]++; met[name] > 1 {
				node["name"] = fmt.Sprintf("%s_again_%d", name, met[name])
			}
		}
		renameRepeats(node["type"], met)
		renameRepeats(node["fields"], met)
	}
}
