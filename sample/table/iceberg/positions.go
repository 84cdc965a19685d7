package iceberg

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/zeebo/xxh3"

	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sample/table/snapshot"
	"github.com/auron/auron/sketch/key"
	"github.com/auron/auron/sketch/spill"
)

// The columns of a position delete file.
var (
	pathField     = &snapshot.Field{Name: "file_path", StoredNames: []string{"file_path"}, ID: pathFieldID, Type: key.Type{Kind: key.String}}
	positionField = &snapshot.Field{Name: "pos", StoredNames: []string{"pos"}, ID: 2147483545, Type: key.Type{Kind: key.Long}}
)

// readPositions returns the rows that a file deletes, by their data file's path as it is stored.
func readPositions(ctx context.Context, f storage.File) (map[string]*roaring64.Bitmap, error) {
	all := map[string]*roaring64.Bitmap{}
	return all, eachRow(ctx, f, []*snapshot.Field{pathField, positionField}, func(row key.Key) error {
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
}

// vectors reads deletion vectors.
type vectors struct{ *scan }

func vectorPlace(e entry) string {
	return snapshot.Place([]string{e.Path}, e.Size, *e.VectorOffset, *e.VectorSize, e.Rows)
}

func (s vectors) Rows(ctx context.Context, place *spill.Packer) (*roaring64.Bitmap, error) {
	f, err := s.resolve(place.TakeString(), place.Take())
	if err != nil {
		return nil, err
	}
	return snapshot.ReadVector(ctx, f, place.Take(), place.Take(), place.Take())
}

// ownPositions reads the position delete files that each have one data file.
type ownPositions struct{ *scan }

func ownPlace(e entry, target string) string { return snapshot.Place([]string{target, e.Path}, e.Size) }

func (s ownPositions) Rows(ctx context.Context, place *spill.Packer) (*roaring64.Bitmap, error) {
	target := place.TakeString()
	f, err := s.resolve(place.TakeString(), place.Take())
	if err != nil {
		return nil, err
	}
	all, err := readPositions(ctx, f)
	if all[target] == nil {
		return roaring64.New(), err
	}
	return all[target], err
}

// positionSet is the position delete files of a partition that may each have
// many data files. They are read once, and their rows shelved.
type positionSet struct {
	deleteFiles
	shelf  *shelf
	byPath shared[xxh3.Uint128, []shelved] // by the hash of the data file's
}

// shelf holds bitmaps for all the sets of a snapshot.
type shelf struct {
	sync.Mutex
	spill.File
}

// shelved is the rows that one file deletes from another.
type shelved struct {
	sequence int64
	at       spill.Extent
}

func setPlace(data *listed) string { return snapshot.Place([]string{data.path}, data.sequence) }

func (s *positionSet) Rows(ctx context.Context, place *spill.Packer) (*roaring64.Bitmap, error) {
	byPath, err := s.byPath.get(func(byPath map[xxh3.Uint128][]shelved) error {
		return s.readEach(func(f deleteFile) error { return s.shelve(ctx, f, byPath) })
	})
	if err != nil {
		return nil, err
	}
	all, path, sequence := roaring64.New(), place.TakeString(), place.Take()
	s.shelf.Lock()
	defer s.shelf.Unlock()
	for _, some := range byPath[xxh3.HashString128(path)] {
		if some.sequence >= sequence {
			rows, err := snapshot.Unshelve(&s.shelf.File, some.at)
			if err != nil {
				return nil, err
			}
			all.Or(rows)
		}
	}
	return all, nil
}

func (s *positionSet) shelve(ctx context.Context, f deleteFile, byPath map[xxh3.Uint128][]shelved) error {
	all, err := readPositions(ctx, f.File)
	if err != nil {
		return err
	}
	s.shelf.Lock()
	defer s.shelf.Unlock()
	for path, rows := range all {
		at, err := snapshot.Shelve(&s.shelf.File, rows)
		if err != nil {
			return err
		}
		hash := xxh3.HashString128(path)
		byPath[hash] = append(byPath[hash], shelved{f.sequence, at})
	}
	return nil
}
