package sketch_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/auron/auron/report"
	"github.com/auron/auron/report/advice"
	"github.com/auron/auron/sketch"
)

func tableOf(p *sketch.Profile, id uint64, shards ...sketch.Shard) *sketch.Table {
	p.Record.Fixed = 40
	source := sketch.Source{ID: id, Path: "t", Locations: []string{"/t"}, Shards: shards}
	return &sketch.Table{Path: "t", Format: "parquet", Keys: []*sketch.Profile{p}, Origin: sketch.Origin{Sources: []sketch.Source{source}}}
}

func save(t testing.TB, table *sketch.Table) []byte {
	t.Helper()
	file, err := table.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func open(t testing.TB, file []byte) *sketch.Table {
	t.Helper()
	table := new(sketch.Table)
	if err := table.UnmarshalBinary(file); err != nil {
		t.Fatal(err)
	}
	return table
}

// mergeAsTree merges files in their order, bracketed at random. Each step goes through a file.
func mergeAsTree(t *testing.T, rng *rand.Rand, files [][]byte) []byte {
	if len(files) == 1 {
		return files[0]
	}
	cut := 1 + rng.IntN(len(files)-1)
	left := open(t, mergeAsTree(t, rng, files[:cut]))
	if err := left.Merge(open(t, mergeAsTree(t, rng, files[cut:]))); err != nil {
		t.Fatal(err)
	}
	return save(t, left)
}

func keysOf(table *sketch.Table) []report.Key {
	job := report.DefaultJob()
	job.Top, job.Scale = 2000, 1000
	return advice.Skew(table, job).Keys
}

// blockColumns give the key of row i of the b'th block. In all but the first, too many keys are named to keep.
var blockColumns = map[string]func(rng *rand.Rand, b, i int) int64{
	"few keys": func(rng *rand.Rand, _, _ int) int64 { return int64(math.Pow(3000, rng.Float64())) },
	"zipf among unique": func(rng *rand.Rand, _, i int) int64 {
		return []int64{int64(math.Pow(1e6, rng.Float64())), rng.Int64(), rng.Int64()}[i%3]
	},
	// These keys are dropped where they are thin, or not, as the order has it.
	"thin here, heavy there": func(rng *rand.Rand, b, i int) int64 {
		switch {
		case i%25 == 0:
			return int64(-1 - (b*7+i/25%7)%300)
		case i%500 == 1:
			return -1 - rng.Int64N(300)
		}
		return rng.Int64()
	},
}

func TestMergeIsAssociativeAndCommutative(t *testing.T) {
	for name, column := range blockColumns {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rng := rand.New(rand.NewPCG(uint64(len(name)), 2))
			blocks, truth := make([][]int64, 60), map[int64]int64{}
			for b := range blocks {
				for i := range 1 + rng.IntN(16_000) {
					k := column(rng, b, i)
					blocks[b] = append(blocks[b], k)
					truth[k]++
				}
			}
			whole := tableOf(profile(t, blocks, 1), 1)
			want, listsDiffer := keysOf(whole), false
			for round := range 3 {
				var files [][]byte
				parts := slices.Collect(slices.Chunk(blocks, 6+7*round))
				for i, part := range parts {
					files = append(files, save(t, tableOf(profile(t, part, 1), 1, sketch.Shard{Index: i, Count: len(parts)})))
				}
				rng.Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
				merged := open(t, mergeAsTree(t, rng, files))
				if !reflect.DeepEqual(keysOf(merged), want) || merged.Origin.Missing() != "" {
					t.Errorf("round %d: %d merged shards give another report than one pass", round, len(files))
				}
				checkGroups(t, merged.Keys[0], truth)
				own, other := whole.Keys[0].ListedRows(), merged.Keys[0].ListedRows()
				for _, g := range whole.Keys[0].Top(200, math.MaxInt64) {
					listsDiffer = listsDiffer || own[string(g.Name)] != other[string(g.Name)]
				}
			}
			if pruned := name != "few keys"; whole.Keys[0].Pruned() != pruned || strings.HasPrefix(name, "thin") && !listsDiffer {
				t.Error("the data does not test what it is meant to: the order made no difference to pruning")
			}
		})
	}
}

func TestShardsAreAccountedFor(t *testing.T) {
	for _, c := range []struct{ shards, missing, refusal string }{
		{"2/3 0/3 1/3", "", ""},
		{"0/2 3/4 2/4", "", ""},
		{"1/4 2/4", "shard 0/4, shard 3/4 of t", ""},
		{"0/8 7/8", "shards 1/8 to 6/8 of t", ""},
		{"0/2 2/3", "the rows from 1/2 to 2/3 of t", ""},
		{"0/2 1/3", "", "shards 0/2 and 1/3 of t overlap"},
		{"1/4 0/4 1/4", "", "both hold shard 1/4"},
		{"0/2 1/2 0/4", "", "both hold rows of t"},
	} {
		var all *sketch.Table
		var err error
		for text := range strings.FieldsSeq(c.shards) {
			var s sketch.Shard
			if _, err := fmt.Sscanf(text, "%d/%d", &s.Index, &s.Count); err != nil {
				t.Fatal(err)
			}
			if one := tableOf(profile(t, [][]int64{{1}}, 1), 1, s); all == nil {
				all = one
			} else if err == nil {
				err = all.Merge(one)
			}
		}
		if c.refusal != "" && (!errors.Is(err, sketch.ErrCountedTwice) || !strings.Contains(err.Error(), c.refusal)) ||
			c.refusal == "" && (err != nil || all.Origin.Missing() != c.missing) {
			t.Errorf("%s: lacks %q, with the error %v", c.shards, all.Origin.Missing(), err)
		}
	}
}

// A million row groups take a bounded part of the file, and a thousandth of them counted twice is still noticed.
func TestManyRowGroupsAreMarkedInBoundedSpace(t *testing.T) {
	rng, marks := rand.New(rand.NewPCG(1, 1)), make([]uint64, 1_001_000)
	for i := range marks {
		marks[i] = rng.Uint64()
	}
	marked := func(id uint64, marks []uint64) []byte {
		table := tableOf(profile(t, [][]int64{{1}}, 1), id)
		table.Origin.Mark(marks)
		return save(t, table)
	}
	large := marked(1, marks[:1_000_000])
	if len(large) > 1100<<10 {
		t.Errorf("the profile has %d bytes", len(large))
	}
	if err := open(t, large).Merge(open(t, marked(2, marks[5000:6000]))); !errors.Is(err, sketch.ErrCountedTwice) {
		t.Errorf("shared row groups: %v", err)
	}
	if err := open(t, large).Merge(open(t, marked(2, marks[1_000_000:]))); err != nil {
		t.Errorf("other row groups: %v", err)
	}
}

func TestOtherPartitions(t *testing.T) {
	for _, c := range []struct {
		keys       float64
		partitions int
		estimated  bool
	}{{3000, 333, false}, {1e7, 127, false}, {1e7, 333, true}, {1e7, 21 * 5, true}} {
		rng, rows := rand.New(rand.NewPCG(3, 3)), make([]int64, 400_000)
		want := make([]int64, c.partitions)
		for i := range rows {
			rows[i] = int64(math.Pow(c.keys, rng.Float64()))
			want[bigint.Partition(nameOf(rows[i]), c.partitions)]++
		}
		p := profile(t, slices.Collect(slices.Chunk(rows, 100_000)), 1) // whose 8,001 cells are 63 times 127
		p.SetPartitions(c.partitions)
		var sum, worst int64
		for at, got := range p.Loads() {
			sum, worst = sum+got, max(worst, got-want[at], want[at]-got)
		}
		if p.LoadsAreEstimated() != c.estimated || sum != p.Rows() || !c.estimated && worst > 0 || worst > slices.Max(want)/100 {
			t.Errorf("%+v: estimated is %v; the loads add up to %d, and one is off by %d", c, p.LoadsAreEstimated(), sum, worst)
		}
	}
}
