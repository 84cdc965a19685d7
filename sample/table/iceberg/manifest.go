package iceberg

import (
	"bufio"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/twmb/avro"

	"github.com/auron/auron/sketch/key"
)

// What an entry's file holds. A manifest lists either data or deletes.
const (
	dataContent = iota
	positionDeletes
	equalityDeletes
)

// What the snapshot did with an entry's file.
const (
	statusExisting = iota
	statusAdded
	statusDeleted
)

// manifest is a record of a manifest list.
type manifest struct {
	Path     string `avro:"manifest_path"`
	Length   int64  `avro:"manifest_length"`
	Spec     int    `avro:"partition_spec_id"`
	Content  int    `avro:"content"`
	Sequence int64  `avro:"sequence_number"`
}

// dataFile describes a data or delete file.
type dataFile struct {
	Content   int            `avro:"content"`
	Path      string         `avro:"file_path"`
	Format    string         `avro:"file_format"`
	Partition map[string]any `avro:"partition"`
	Rows      int64          `avro:"record_count"`
	Size      int64          `avro:"file_size_in_bytes"`
	// Of deletes only.
	EqualityIDs  []int   `avro:"equality_ids"`
	Target       *string `avro:"referenced_data_file"`
	VectorOffset *int64  `avro:"content_offset"`
	VectorSize   *int64  `avro:"content_size_in_bytes"`
	Lows         []bound `avro:"lower_bounds"`
	Highs        []bound `avro:"upper_bounds"`
}

// bound is the least or the greatest value of a field in a file, or one beyond it.
type bound struct {
	Field int    `avro:"key"`
	Value []byte `avro:"value"`
}

// pathFieldID is that of the column in which position deletes name their data file.
const pathFieldID = 2147483546

// target returns the one data file of a file of position deletes, or "" if it
// may have several. Spark tells that only by the bounds.
func (f *dataFile) target() string {
	path := func(bounds []bound) string {
		if i := slices.IndexFunc(bounds, func(b bound) bool { return b.Field == pathFieldID }); i >= 0 {
			return string(bounds[i].Value)
		}
		return ""
	}
	if f.Target != nil {
		return *f.Target
	} else if low := path(f.Lows); low == path(f.Highs) {
		return low
	}
	return ""
}

// entry is a live data or delete file.
type entry struct {
	*dataFile
	sequence int64
	spec     int
	// names has, by id, what each field of the spec is called in Partition.
	names map[int]string
}

// date is a count of days that the manifest marks as a date.
type date int32

// conversions decode a partition's values as [canonical] takes them.
var conversions = []avro.SchemaOpt{
	avro.CustomType{LogicalType: "timestamp-micros"},
	avro.CustomType{LogicalType: "timestamp-nanos"},
	avro.CustomType{LogicalType: "date", AvroType: "int", Decode: func(v any, _ *avro.SchemaNode) (any, error) {
		return date(v.(int32)), nil
	}},
	avro.CustomType{LogicalType: "decimal", Decode: func(v any, _ *avro.SchemaNode) (any, error) {
		if digits, _ := v.([]byte); len(digits) > 0 {
			return unscaled{wideDecimal.Unscaled(key.Value{Bytes: string(digits)})}, nil
		}
		return nil, errors.New("a decimal has no digits")
	}},
}

// unscaled is a decimal without its point.
type unscaled struct{ *big.Int }

var wideDecimal = key.DecimalType(key.MaxPrecision, 0)

func decodeManifestList(file *bufio.Reader) (list []manifest, err error) {
	err = eachRecord(file, func(root *avro.SchemaNode) error {
		return project(root, "manifest_path manifest_length partition_spec_id", "content sequence_number")
	}, func(m *manifest) error {
		list = append(list, *m)
		return nil
	})
	return list, err
}

// decode visits the manifest's live entries.
func (m manifest) decode(file *bufio.Reader, visit func(entry) error) error {
	type record struct {
		Status   int      `avro:"status"`
		Sequence *int64   `avro:"sequence_number"`
		File     dataFile `avro:"data_file"`
	}
	names := map[int]string{}
	return eachRecord(file, func(root *avro.SchemaNode) error { return m.narrow(root, names) }, func(r *record) error {
		e := entry{dataFile: &r.File, spec: m.Spec, names: names}
		switch {
		case r.Status < statusExisting || r.Status > statusDeleted:
			return fmt.Errorf("an entry has the status %d", r.Status)
		case e.Content < dataContent || e.Content > equalityDeletes || min(e.Content, positionDeletes) != m.Content:
			return fmt.Errorf("an entry has the content %d, and the manifest list says %d", e.Content, m.Content)
		case r.Status == statusDeleted:
			return nil
		case r.Sequence != nil:
			e.sequence = *r.Sequence
		case r.Status == statusAdded:
			e.sequence = m.Sequence
		}
		e.Format = strings.ToUpper(e.Format)
		return visit(e)
	})
}

// narrow leaves the statistics of data files unread, and stores the names of the partition's fields by id.
func (m manifest) narrow(root *avro.SchemaNode, names map[int]string) error {
	if err := project(root, "status data_file", "sequence_number"); err != nil {
		return err
	}
	file, optional := field(root, "data_file"), "content"
	if m.Content != dataContent {
		optional += " equality_ids referenced_data_file content_offset content_size_in_bytes lower_bounds upper_bounds"
	}
	if err := project(file, "file_path file_format partition record_count file_size_in_bytes", optional); err != nil {
		return err
	}
	for _, f := range field(file, "partition").Fields {
		id, ok := f.Props["field-id"].(int64)
		if !ok {
			return fmt.Errorf("the partition field %s has no id", f.Name)
		}
		names[int(id)] = f.Name
	}
	return nil
}

// partitionValue returns the value of a field of the entry's spec, if the manifest has that.
func (e entry) partitionValue(id int) (value any, present bool) {
	value, present = e.Partition[e.names[id]]
	return value, present
}
