package iceberg

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sample/table/snapshot"
)

const (
	maxFormatVersion = 3
	metadataLimit    = 256 << 20
)

// metadata is what a scan needs of a metadata file.
type metadata struct {
	file storage.File

	FormatVersion int    `json:"format-version"`
	UUID          string `json:"table-uuid"`
	Location      string
	LastUpdated   int64 `json:"last-updated-ms"`
	Properties    struct {
		NameMapping string `json:"schema.name-mapping.default"`
	}

	Schemas  []dataType
	SchemaID int    `json:"current-schema-id"`
	Specs    []spec `json:"partition-specs"`
	// Format version 1 may have only these.
	Schema *dataType
	Spec   []specField `json:"partition-spec"`

	Current   *int64 `json:"current-snapshot-id"`
	Snapshots []version
	Refs      map[string]struct {
		ID   int64 `json:"snapshot-id"`
		Type string
	}
	History []struct {
		ID   int64 `json:"snapshot-id"`
		Time int64 `json:"timestamp-ms"`
	} `json:"snapshot-log"`
	Earlier []struct {
		File string `json:"metadata-file"`
	} `json:"metadata-log"`
}

// version is a snapshot as the metadata lists it.
type version struct {
	ID           int64  `json:"snapshot-id"`
	SchemaID     *int   `json:"schema-id"`
	ManifestList string `json:"manifest-list"`
	KeyID        string `json:"key-id"`
	Summary      struct {
		DataFiles string `json:"total-data-files"`
	}
}

func readMetadata(ctx context.Context, f storage.File) (*metadata, error) {
	data, err := f.ReadAll(ctx)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(data, []byte{0x1f, 0x8b}) {
		data, err = gunzip(data)
	}
	if err == nil {
		err = snapshot.CheckNesting(data)
	}
	m := &metadata{file: f}
	if err == nil {
		err = json.Unmarshal(data, m)
	}
	switch {
	case m.FormatVersion > maxFormatVersion:
		return nil, fmt.Errorf("%s: Iceberg format version %d is not supported", f.Name(), m.FormatVersion)
	case err != nil:
		return nil, fmt.Errorf("%s: damaged Iceberg metadata: %w", f.Name(), err)
	case len(m.Schemas) == 0 && m.Schema == nil:
		return nil, fmt.Errorf("%s: not the metadata of an Iceberg table", f.Name())
	case len(m.Schemas) == 0:
		m.Schemas, m.SchemaID = []dataType{*m.Schema}, m.Schema.ID
	}
	if len(m.Specs) == 0 {
		m.Specs = []spec{{Fields: m.Spec}}
	}
	return m, nil
}

// gunzip reads to the stream's end, where its checksum is.
func gunzip(data []byte) ([]byte, error) {
	in, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	if data, err = io.ReadAll(io.LimitReader(in, metadataLimit+1)); len(data) > metadataLimit {
		return nil, fmt.Errorf("it expands past the limit of %d MiB", metadataLimit>>20)
	}
	return data, err
}

// choose returns a snapshot, or nil if the table has none yet, and the schema
// to read it with. As in Spark, the past has its own and a branch the current one.
func (m *metadata) choose(choice snapshot.Choice) (chosen *version, schemaID int, err error) {
	var id int64
	ref, isRef := m.Refs[choice.Version]
	switch {
	case !choice.AsOf.IsZero():
		if id, err = m.currentAt(choice.AsOf.UnixMilli()); err != nil {
			return nil, 0, err
		}
	case isRef:
		id = ref.ID
	case choice.Version != "":
		if id, err = strconv.ParseInt(choice.Version, 10, 64); err != nil {
			return nil, 0, fmt.Errorf("no branch or tag %q", choice.Version)
		}
	case m.Current == nil || *m.Current == -1:
		return nil, m.SchemaID, nil
	default:
		id, ref.Type = *m.Current, "branch"
	}
	i := slices.IndexFunc(m.Snapshots, func(v version) bool { return v.ID == id })
	if i < 0 {
		return nil, 0, fmt.Errorf("no snapshot has the id %d: it may have expired", id)
	}
	if chosen = &m.Snapshots[i]; chosen.KeyID != "" {
		return nil, 0, fmt.Errorf("snapshot %d is encrypted, which is not supported", id)
	}
	if ref.Type == "branch" || chosen.SchemaID == nil {
		return chosen, m.SchemaID, nil
	}
	return chosen, *chosen.SchemaID, nil
}

// currentAt returns the id of the snapshot that was current at a time in milliseconds.
func (m *metadata) currentAt(ms int64) (int64, error) {
	for _, change := range slices.Backward(m.History) {
		if change.Time <= ms {
			return change.ID, nil
		}
	}
	return 0, fmt.Errorf("%s is before the oldest snapshot", snapshot.FormatTime(ms))
}
