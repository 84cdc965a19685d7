package iceberg

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sample/table/snapshot"
	"github.com/auron/auron/sketch/key"
)

const deleteFilesAtOnce = 8

// The columns of a position delete file.
var (
	pathField     = &snapshot.Field{Name: "file_path", StoredNames: []string{"file_path"}, ID: 2147483546, Type: key.Type{Kind: key.String}}
	positionField = &snapshot.Field{Name: "pos", StoredNames: []string{"pos"}, ID: 2147483545, Type: key.Type{Kind: key.Long}}
)

type deleteFile struct {
	storage.File
	sequence int64
}

// eachRow visits the values that each row of the file has in some fields. It must not keep the slice.
func (f deleteFile) eachRow(ctx context.Context, fields []*snapshot.Field, visit func(key.Key) error) error {
	return snapshot.ReadColumns(ctx, f.File, func(c *snapshot.Columns, group int) error {
		return c.EachRow(group, fields, visit)
	})
}

// shared is something that many data files need, and that is read once.
// Unlike sync.OnceValues it forgets a failure, which may be one scan's cancellation.
type shared[T any] struct {
	mu    sync.Mutex
	value map[string]T
}

func (s *shared[T]) get(fill func(map[string]T) error) (map[string]T, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.value == nil {
		value := map[string]T{}
		if err := fill(value); err != nil {
			return nil, err
		}
		s.value = value
	}
	return s.value, nil
}

// positionFile lists deleted rows of any number of data files.
type positionFile struct {
	deleteFile
	rows shared[*roaring64.Bitmap] // by the data file's path as it is stored
}

func (f *positionFile) rowsOf(path string) snapshot.Positions {
	return func(ctx context.Context) (*roaring64.Bitmap, error) {
		all, err := f.rows.get(func(all map[string]*roaring64.Bitmap) error {
			return f.eachRow(ctx, []*snapshot.Field{pathField, positionField}, func(row key.Key) error {
				path, position := row[0], row[1]
				if path.Null || position.Null || position.Word < 0 {
					return errors.New("damaged position delete")
				}
				if all[path.Bytes] == nil {
					all[strings.Clone(path.Bytes)] = roaring64.New()
				}
				all[path.Bytes].Add(uint64(position.Word))
				return nil
			})
		})
		if all[path] == nil {
			return roaring64.New(), err
		}
		return all[path], nil
	}
}

// equalitySet is the equality delete files of a partition that have the same
// fields. Merged, they cost a row one look-up however many they are.
type equalitySet struct {
	fields []*snapshot.Field
	files  []deleteFile
	newest int64 // of their sequence numbers
	values shared[int64]
}

func (s *equalitySet) load(ctx context.Context) (map[string]int64, error) {
	types := make(key.Types, len(s.fields))
	for i, f := range s.fields {
		types[i] = f.Type
	}
	return s.values.get(func(values map[string]int64) error {
		var mu sync.Mutex
		return snapshot.ReadEach(s.files, deleteFilesAtOnce, func(f deleteFile) (struct{}, error) {
			return struct{}{}, f.eachRow(ctx, s.fields, func(row key.Key) error {
				name := string(types.Pack(row))
				mu.Lock()
				defer mu.Unlock()
				values[name] = max(values[name], f.sequence)
				return nil
			})
		}, func(struct{}) error { return nil })
	})
}
