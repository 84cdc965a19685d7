package delta

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sample/table/snapshot"
)

// action is a line of a commit or a row of a checkpoint. At most one field is set.
type action struct {
	Add, Remove, Sidecar *dataFile
	Protocol             *protocol
	Metadata             *metadata
	CommitInfo           *struct{ InCommitTimestamp *int64 }
}

type dataFile struct {
	Path            string
	Size            int64
	SizeInBytes     int64             // a sidecar's
	PartitionValues map[string]string // NULL is "", which means the same
	DeletionVector  *vector
}

type metadata struct {
	SchemaString     string
	PartitionColumns []string
	Configuration    map[string]string
}

type protocol struct {
	MinReaderVersion int64
	ReaderFeatures   []string
}

// readerFeatures are those that are implemented, or that ask nothing of a reader of scalar columns.
var readerFeatures = []string{
	"columnMapping", "deletionVectors", "timestampNtz", "typeWidening", "typeWidening-preview", "v2Checkpoint",
	"vacuumProtocolCheck", "variantType", "variantType-preview", "variantShredding", "variantShredding-preview",
}

func (p *protocol) check() error {
	if p.MinReaderVersion > 3 {
		return fmt.Errorf("the table needs Delta reader version %d, which is not supported", p.MinReaderVersion)
	}
	unknown := slices.DeleteFunc(slices.Clone(p.ReaderFeatures), func(f string) bool { return slices.Contains(readerFeatures, f) })
	if len(unknown) > 0 {
		return fmt.Errorf("the table needs Delta reader features that are not supported: %q", unknown)
	}
	return nil
}

func (p *protocol) mapsColumns() bool {
	return p.MinReaderVersion == 2 || slices.Contains(p.ReaderFeatures, "columnMapping")
}

// resolve returns the file at a URI in the log. It is decoded exactly once:
// the names of partition folders have escapes of their own.
func resolve(root snapshot.Root, uri string, size int64) (storage.File, error) {
	location, err := url.PathUnescape(uri)
	if err != nil || location == "" {
		return storage.File{}, fmt.Errorf("the Delta log has the invalid path %q", uri)
	}
	return root.Resolve(location, size)
}

// eachAction visits the actions of a commit, or of a checkpoint of either form.
func eachAction(ctx context.Context, f storage.File, visit func(action) error) error {
	if strings.HasSuffix(f.Path, ".parquet") {
		return readCheckpoint(ctx, f, visit)
	}
	return f.Stream(ctx, func(r *bufio.Reader) error {
		for n, lines := 1, json.NewDecoder(r); ; n++ {
			var a action
			if err := lines.Decode(&a); errors.Is(err, io.EOF) && n > 1 { // an empty file is a damaged one
				return nil
			} else if err != nil {
				return fmt.Errorf("damaged Delta log: action %d: %w", n, err)
			}
			if err := visit(a); err != nil {
				return err
			}
		}
	})
}
