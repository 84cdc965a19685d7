package advice_test

import (
	"math"
	"slices"
	"testing"

	"github.com/auron/auron/report"
	"github.com/auron/auron/report/advice"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
)

var long = key.Types{{Kind: key.Long}}

// zipfRows is the rows of each key: the k'th has a k'th of the first one's.
func zipfRows(k int64) uint32 { return uint32(200_000 / (k + 1)) }

func zipfTable(t *testing.T, keys int64, partitions int) *sketch.Table {
	p := sketch.New([]string{"k"}, long, partitions)
	p.Record.Fixed = 100
	b := p.NewBuilder()
	b.Begin(int(keys))
	for k := range keys {
		b.Add(key.Batch{{Values: key.Values{Words: []int64{k}}}}, []uint32{zipfRows(k)})
	}
	b.End()
	if err := p.AddHeavy(b.TakeHeavy(), 1); err != nil {
		t.Fatal(err)
	}
	b.Close()
	return &sketch.Table{Keys: []*sketch.Profile{p}, Files: 50, RowGroups: 50, Bytes: 5 << 30}
}

func TestEffectsAgreeWithTheAdvice(t *testing.T) {
	seen := map[report.Action]bool{}
	for _, partitions := range []int{1, 7, 200, 201, 5003} {
		table := zipfTable(t, 5000, partitions)
		for _, op := range []report.Op{report.Shuffle, report.Window, report.Write} {
			job := report.DefaultJob()
			job.Op, job.TargetSize = op, 4<<20
			for _, action := range report.Actions {
				a, err := advice.SkewRemedy(table, 0, job, action)
				if err != nil {
					continue
				}
				seen[action] = true
				checkTasks(t, a.Effect.Before, a.Before, job.TargetSize)
				if action != report.Broadcast {
					checkTasks(t, a.Effect.After, a.After, job.TargetSize)
				}
				if want := max(a.Partitions, partitions); a.Effect.Before.Count != partitions || action != report.Broadcast && a.Effect.After.Count != want {
					t.Errorf("%s on %d partitions has %d tasks, want %d", action, partitions, a.Effect.After.Count, want)
				}
			}
		}
	}
	if len(seen) != 7 {
		t.Errorf("only %v were offered", seen)
	}
}

func checkTasks(t *testing.T, tasks report.Tasks, heaviest report.Task, target int64) {
	t.Helper()
	if len(tasks.Bars) != min(tasks.Count, report.MaxBars) || slices.Max(tasks.Bars) != heaviest.Bytes || tasks.Bars[tasks.Spikes[0].Bar] != heaviest.Bytes {
		t.Errorf("%d bars for %d tasks rise to %d, want %d", len(tasks.Bars), tasks.Count, slices.Max(tasks.Bars), heaviest.Bytes)
	}
	binned := 0
	for _, b := range tasks.Bins {
		if binned += b.Tasks; b.Least <= target && b.Most > target {
			t.Errorf("a bin of %d to %d has the target in it", b.Least, b.Most)
		}
	}
	if binned != tasks.Count || len(tasks.Bins) > 5 {
		t.Errorf("%d bins hold %d of %d tasks", len(tasks.Bins), binned, tasks.Count)
	}
}

// The truth here is every key, hashed with the salts that the advice gives it.
func TestSaltedLoadsAreThoseOfTheSalts(t *testing.T) {
	const keys, partitions = 5000, 50
	job := report.DefaultJob()
	job.TargetSize, job.BroadcastLimit = 4<<20, 0
	k := advice.Skew(zipfTable(t, keys, partitions), job).Keys[0]
	a := k.Advice[slices.IndexFunc(k.Advice, func(a report.Advice) bool { return a.Action == report.Salt })]
	salts := map[int64][]int{}
	for _, p := range a.Keys {
		salts[p.Key[0].Word] = p.Salts
	}
	salted, want := key.Types{{Kind: key.Long}, {Kind: key.Int}}, make([]float64, partitions)
	for id := range int64(keys) {
		if salts[id] == nil {
			salts[id] = []int{0}
		}
		for _, salt := range salts[id] {
			at := salted.Partition(salted.Pack(key.Key{{Word: id}, {Word: int64(salt)}}), partitions)
			want[at] += float64(zipfRows(id)) * k.RecordBytes / float64(len(salts[id]))
		}
	}
	for at, got := range a.Effect.After.Bars {
		if math.Abs(float64(got)-want[at]) > 0.1*slices.Max(want) {
			t.Errorf("partition %d has %d bytes, want %.0f", at, got, want[at])
		}
	}
}

func TestRanksFollowTheCounts(t *testing.T) {
	job := report.DefaultJob()
	job.Ranks = true
	for keys, tolerance := range map[int64]float64{1: 0, 30: 0, 20_000: 0, 150_000: 0.1} {
		ranks := advice.Skew(zipfTable(t, keys, 200), job).Keys[0].Ranks
		if last := ranks[len(ranks)-1]; ranks[0].Rank != 1 || math.Abs(float64(last.Rank-keys)) > tolerance*float64(keys) || len(ranks) > 200 {
			t.Errorf("%d keys have %d points, up to %v", keys, len(ranks), last)
		}
		for _, r := range ranks {
			want, slack := float64(zipfRows(r.Rank-1)), 0.0
			if r.Estimated {
				slack = max(1, tolerance*want)
			}
			if math.Abs(float64(r.Rows)-want) > slack || r.Estimated && tolerance == 0 {
				t.Errorf("of %d keys, %v should have %.0f rows", keys, r, want)
			}
		}
	}
}
