package iceberg

import (
	"bufio"
	"bytes"
	"fmt"
	"testing"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
)

// twoDecimals returns an uncompressed manifest of one file, whose partition's types have the given names.
func twoDecimals(t testing.TB, first, second string) []byte {
	const decimal = `{"name": %q, "field-id": %d, "type": ["null", {"type": "fixed", "name": %q, "size": 1, "logicalType": "decimal", "precision": 2}]}`
	text := func(first, second string) string {
		return fmt.Sprintf(`{"type": "record", "name": "entry", "fields": [{"name": "status", "type": "int"},
			{"name": "data_file", "type": {"type": "record", "name": "file", "fields": [
				{"name": "file_path", "type": "string"}, {"name": "file_format", "type": "string"},
				{"name": "partition", "type": {"type": "record", "name": "partition", "fields": [`+decimal+`, `+decimal+`]}},
				{"name": "record_count", "type": "long"}, {"name": "file_size_in_bytes", "type": "long"}]}}]}`,
			"a", 1000, first, "b", 1001, second)
	}
	var file bytes.Buffer
	w, err := ocf.NewWriter(&file, avro.MustParse(text("x", "y")), ocf.WithSchema(text(first, second)), ocf.WithSyncMarker([16]byte{}))
	if err == nil {
		_, err = w.Write([]byte("\x02" + "\x02f" + "\x0eparquet" + "\x02\x07" + "\x02\xff" + "\x06\x08"))
	}
	if err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func entriesOf(data []byte) (entries []entry, err error) {
	err = manifest{}.decode(bufio.NewReader(bytes.NewReader(data)), func(e entry) error {
		entries = append(entries, e)
		return nil
	})
	return entries, err
}

func TestRepeatedTypeName(t *testing.T) {
	entries, err := entriesOf(twoDecimals(t, "decimal_2_0", "decimal_2_0"))
	if err != nil || len(entries) != 1 {
		t.Fatalf("got %v, %v", entries, err)
	}
	a, _ := entries[0].partitionValue(1000)
	b, _ := entries[0].partitionValue(1001)
	if got := fmt.Sprintln(a, b, entries[0].Path, entries[0].Rows, entries[0].Size); got != "7 -1 f 3 4\n" {
		t.Errorf("got %s", got)
	}
}

// FuzzManifest reaches the records and the schema, which in real manifests are compressed or far in.
func FuzzManifest(f *testing.F) {
	f.Add(twoDecimals(f, "a", "b"))
	f.Add(twoDecimals(f, "a", "a"))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = decodeManifestList(bufio.NewReader(bytes.NewReader(data)))
		entries, _ := entriesOf(data)
		for _, e := range entries {
			for _, raw := range e.Partition {
				canonical(raw)
			}
			if e.Content != dataContent {
				t.Errorf("a manifest of data lists %+v", e.dataFile)
			}
		}
	})
}
