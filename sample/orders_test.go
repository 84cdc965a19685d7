package sample_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"
)

const (
	layoutRows, layoutFiles, layoutGroups = 1_000_000, 20, 1000
	null                                  = -1
)

// layouts turn shuffled keys into files.
var layouts = map[string]func(keys []int64, rng *rand.Rand) [][]int64{
	"shuffled": func(keys []int64, _ *rand.Rand) [][]int64 { return cutFiles(keys) },
	"sorted":   func(keys []int64, _ *rand.Rand) [][]int64 { return cutFiles(slices.Sorted(slices.Values(keys))) },
	"sorted within files": func(keys []int64, _ *rand.Rand) [][]int64 {
		files := cutFiles(keys)
		for _, file := range files {
			slices.Sort(file)
		}
		return files
	},
	"hash-partitioned": func(keys []int64, _ *rand.Rand) [][]int64 {
		files := make([][]int64, layoutFiles)
		for _, k := range keys {
			at := uint64(k) * 0x9E3779B97F4A7C15 >> 32 % layoutFiles
			files[at] = append(files[at], k)
		}
		return files
	},
	"bursty": func(keys []int64, rng *rand.Rand) [][]int64 {
		var bursts [][]int64
		for slices.Sort(keys); len(keys) > 0; {
			n := min(len(keys), 1<<rng.IntN(12))
			bursts, keys = append(bursts, keys[:n]), keys[n:]
		}
		rng.Shuffle(len(bursts), func(i, j int) { bursts[i], bursts[j] = bursts[j], bursts[i] })
		return cutFiles(slices.Concat(bursts...))
	},
}

func cutFiles(keys []int64) [][]int64 {
	return slices.Collect(slices.Chunk(keys, len(keys)/layoutFiles))
}

// skewedKeys has 8% NULL, 12% zero, ten keys of 1% and a long tail.
func skewedKeys(rng *rand.Rand) []int64 {
	keys := make([]int64, layoutRows)
	for i := range keys {
		switch percent := int64(i % 100); {
		case percent < 8:
			keys[i] = null
		case percent < 20:
			keys[i] = 0
		case percent < 30:
			keys[i] = 1_000_003 * percent
		default:
			keys[i] = int64(math.Pow(2e6, rng.Float64())) * 7919 % 40_000_003
		}
	}
	rng.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	return keys
}

type layoutRow struct {
	Key *int64 `parquet:"k,optional,dict"`
	// Late is set in the last third of each file, and in a tenth of the other rows.
	Late bool `parquet:"late"`
}

// census is the exact counts of a table's keys.
type census struct {
	counts map[int64]int64
	rows   int64
}

func (tr *census) add(k int64) { tr.counts[k], tr.rows = tr.counts[k]+1, tr.rows+1 }

func writeLayout(t *testing.T, files [][]int64) (dir string, all, late census) {
	dir, all.counts, late.counts = t.TempDir(), map[int64]int64{}, map[int64]int64{}
	for f, keys := range files {
		rows := make([]layoutRow, len(keys))
		for i, k := range keys {
			if all.add(k); k != null {
				rows[i].Key = &keys[i]
			}
			if rows[i].Late = 3*i > 2*len(keys) || i%10 == 0; rows[i].Late {
				late.add(k)
			}
		}
		write(t, filepath.Join(dir, fmt.Sprintf("%02d.parquet", f)), rows,
			parquet.MaxRowsPerRowGroup(layoutRows/layoutGroups), parquet.PageBufferSize(1024))
	}
	return dir, all, late
}
