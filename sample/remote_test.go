package sample

import (
	"context"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"sync/atomic"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sample/table"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
)

// farStore passes a local store off as remote, and counts what is asked of it.
type farStore struct {
	storage.Store
	requests, bytes atomic.Int64
	failFrom        int64 // the first request that fails, unless zero
}

var errFar = errors.New("the store is down")

func (s *farStore) IsRemote() bool { return true }

func (s *farStore) Open(ctx context.Context, file storage.Entry) (storage.Reader, error) {
	reader, err := s.Store.Open(ctx, file)
	return farFile{reader, s}, err
}

type farFile struct {
	storage.Reader
	store *farStore
}

func (f farFile) ReadAt(buf []byte, offset int64) (int, error) {
	if n := f.store.requests.Add(1); f.store.failFrom > 0 && n >= f.store.failFrom {
		return 0, errFar
	}
	f.store.bytes.Add(int64(len(buf)))
	return f.Reader.ReadAt(buf, offset)
}

// groupPart is a piece, by the place of its row group.
type groupPart struct {
	group  int
	first  int64
	rows   int
	window int64
}

// readFrom reads some pieces of a file, through a far store if there is one,
// and returns each key's reducer loads.
func readFrom(t *testing.T, path string, far *farStore, opts Options, parts []groupPart) ([][]int64, error) {
	files, err := table.Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	if far != nil {
		f, _ := files.Files.At(0)
		far.Store, f.Store, files.Files = f.Store, far, table.Files{}
		files.Files.Append(f)
	}
	p, err := NewPlan(t.Context(), files, opts)
	if err != nil {
		t.Fatal(err)
	}
	var profiles []*sketch.Profile
	for _, columns := range p.keyColumns {
		var types key.Types
		for _, i := range columns {
			types = append(types, p.columns[i].typ)
		}
		profiles = append(profiles, sketch.New(make([]string, len(types)), types, 16))
	}
	err = pass[*sketch.Builder, int]{
		func(k int) *sketch.Builder { return profiles[k].NewBuilder() }, func([]*sketch.Builder) int { return 0 }, func(piece, int) error { return nil },
	}.read(t.Context(), p, reading{batches: func(visit func([]piece) error) error {
		return p.groups.Runs(func(groups []rowGroup) error {
			var pieces []piece
			for _, part := range parts {
				pieces = append(pieces, piece{&groups[part.group], part.first, part.rows, part.window})
			}
			return visit(pieces)
		})
	}})
	var loads [][]int64
	for _, profile := range profiles {
		loads = append(loads, profile.Loads())
	}
	return loads, err
}

func TestRemotePieces(t *testing.T) {
	const rows, chunk = 1_500_000, 8 * 1_500_000 // enough to be streamed
	type row struct {
		A, B, C int64
		D       int32 `parquet:",dict"`
	}
	data, random := make([]row, 2*rows), rand.New(rand.NewPCG(1, 2))
	for i := range data {
		data[i] = row{random.Int64(), random.Int64(), random.Int64(), random.Int32N(4)}
	}
	path := filepath.Join(t.TempDir(), "0.parquet")
	if err := parquet.WriteFile(path, data, parquet.MaxRowsPerRowGroup(rows)); err != nil {
		t.Fatal(err)
	}
	whole := []groupPart{{0, 0, rows, 0}, {1, 0, rows, 0}}
	thirds := []groupPart{{0, 0, rows / 3, 0}, {0, rows / 3, rows / 3, 0}, {0, 2 * rows / 3, rows / 3, 0}, {1, 0, rows, 0}}
	for name, c := range map[string]struct {
		opts                    Options
		pieces                  []groupPart
		mostBytes, mostRequests int64
	}{
		"a small chunk":          {Options{Keys: []string{"D"}}, thirds, chunk / 10, 10},
		"whole row groups":       {Options{Keys: []string{"A"}}, whole, 2 * chunk * 1.05, 30},
		"shared row groups":      {Options{Keys: []string{"A,C"}}, thirds, 4 * chunk * 1.2, 250},
		"more than the budget":   {Options{Keys: []string{"C", "B,A"}, Where: "D > 0"}, whole, 6 * chunk * 1.2, 100},
		"a sample of some pages": {Options{Keys: []string{"B,D"}}, []groupPart{{0, 9000, 5000, 1}, {0, 900_000, 5000, 2}, {1, rows - 10, 10, 3}}, chunk / 5, 40},
	} {
		t.Run(name, func(t *testing.T) {
			want, err := readFrom(t, path, nil, c.opts, c.pieces)
			if err != nil {
				t.Fatal(err)
			}
			for _, c.opts.Workers = range []int{1, 4} {
				far := new(farStore)
				if got, err := readFrom(t, path, far, c.opts, c.pieces); err != nil || !reflect.DeepEqual(got, want) {
					t.Errorf("got %v, %v; want %v", got, err, want)
				}
				if bytes, requests := far.bytes.Load(), far.requests.Load(); bytes > c.mostBytes || requests > c.mostRequests {
					t.Errorf("%d workers fetched %d bytes in %d requests", c.opts.Workers, bytes, requests)
				}
				if _, err := readFrom(t, path, &farStore{failFrom: 3}, c.opts, c.pieces); !errors.Is(err, errFar) {
					t.Errorf("got %v", err)
				}
			}
		})
	}
}
