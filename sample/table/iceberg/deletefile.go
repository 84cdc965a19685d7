package iceberg

import (
	"context"
	"sync"

	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sample/table/snapshot"
	"github.com/auron/auron/sketch/key"
)

const deleteFilesAtOnce = 8

type deleteFile struct {
	storage.File
	sequence int64
}

// deleteFiles are some that are read together.
type deleteFiles struct {
	files  []deleteFile
	newest int64 // of their sequence numbers
}

func (d *deleteFiles) add(f deleteFile) {
	d.files, d.newest = append(d.files, f), max(d.newest, f.sequence)
}

// readEach calls a function for several of the files at once.
func (d *deleteFiles) readEach(read func(deleteFile) error) error {
	return snapshot.DoEach(d.files, deleteFilesAtOnce, read)
}

// eachRow visits the values that each row of a file has in some fields. It must not keep the slice.
func eachRow(ctx context.Context, f storage.File, fields []*snapshot.Field, visit func(key.Key) error) error {
	return snapshot.ReadColumns(ctx, f, func(c *snapshot.Columns, group int) error {
		return c.EachRow(group, fields, visit)
	})
}

// shared is something that many data files need, and that is read once.
// Unlike sync.OnceValues it forgets a failure, which may be one scan's cancellation.
type shared[K comparable, V any] struct {
	mu    sync.Mutex
	value map[K]V
}

func (s *shared[K, V]) get(fill func(map[K]V) error) (map[K]V, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.value == nil {
		value := map[K]V{}
		if err := fill(value); err != nil {
			return nil, err
		}
		s.value = value
	}
	return s.value, nil
}

// equalitySet is the equality delete files of a partition that have the same
// fields. Merged, they cost a row one look-up however many they are.
type equalitySet struct {
	snapshot.ValueDeletes
	deleteFiles
	values shared[string, int64]
}

func (s *equalitySet) load(ctx context.Context) (map[string]int64, error) {
	types := make(key.Types, len(s.Fields))
	for i, f := range s.Fields {
		types[i] = f.Type
	}
	return s.values.get(func(values map[string]int64) error {
		var mu sync.Mutex
		return s.readEach(func(f deleteFile) error {
			return eachRow(ctx, f.File, s.Fields, func(row key.Key) error {
				name := string(types.Pack(row))
				mu.Lock()
				defer mu.Unlock()
				values[name] = max(values[name], f.sequence)
				return nil
			})
		})
	})
}
