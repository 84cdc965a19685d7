package sample_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/auron/auron/report"
	"github.com/auron/auron/report/advice"
	"github.com/auron/auron/sample"
	"github.com/auron/auron/sketch"
)

var seeds = flag.Int64("seeds", 10, "how many samples to draw of each layout")

func sampleReport(t *testing.T, dir string, opts sample.Options) *report.Skew {
	t.Helper()
	opts.Keys, opts.RowBytes = []string{"k"}, 10_000
	profile, err := sample.Scan(t.Context(), opts, dir)
	if err != nil {
		t.Fatal(err)
	}
	job := report.DefaultJob()
	job.Top = 1000 // room for every key above the floor
	return advice.Skew(profile, job)
}

// listed returns the counts in a report, by key.
func listed(r *report.Skew) map[int64]sketch.Estimate {
	counts := map[int64]sketch.Estimate{}
	for _, g := range r.Keys[0].Top {
		k := int64(null)
		if !g.Key[0].Null {
			k = g.Key[0].Word
		}
		counts[k] = g.Rows
	}
	return counts
}

// coverage counts the intervals of each kind that were tried, and those that failed.
type coverage map[string][2]int

func (c coverage) try(kind string, e sketch.Estimate, truth int64) {
	if n := c[kind]; truth < e.Low || truth > e.High {
		c[kind] = [2]int{n[0] + 1, n[1] + 1}
	} else {
		c[kind] = [2]int{n[0] + 1, n[1]}
	}
}

func (c coverage) check(t *testing.T) {
	t.Logf("tried and failed: %v", c)
	for kind, n := range c {
		if 20*n[1] > n[0] {
			t.Errorf("%s: %d of %d intervals miss the truth", kind, n[1], n[0])
		}
	}
}

// judge tries a sampled report's intervals, and that it lists every key above its floor.
func (c coverage) judge(t *testing.T, r *report.Skew, want census) {
	t.Helper()
	k, counts := r.Keys[0], listed(r)
	if r.Scan.Mode != report.SampleScan {
		t.Fatalf("the scan was %s", r.Scan.Mode)
	}
	c.try("rows", r.Table.Rows, want.rows)
	c.try("nulls", k.Nulls, want.counts[null])
	c.try("distinct", k.Distinct, int64(len(want.counts))-min(1, want.counts[null]))
	for key, rows := range counts {
		c.try("key", rows, want.counts[key])
	}
	for key, rows := range want.counts {
		if rows > k.Floor && counts[key].Estimate == 0 {
			t.Errorf("key %d has %d rows and is missed, though the floor is %d", key, rows, k.Floor)
		}
	}
}

func TestSamplesOfFiveLayouts(t *testing.T) {
	sample.SampleAbove(t, 1000)
	for name, arrange := range layouts {
		t.Run(name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(4, 5))
			dir, all, late := writeLayout(t, arrange(skewedKeys(rng), rng))
			tenth, first, filtered := coverage{}, coverage{}, coverage{}
			for seed := range *seeds {
				r := sampleReport(t, dir, sample.Options{Sample: 0.1, Seed: seed})
				tenth.judge(t, r, all)
				counts := listed(r)
				for key, rows := range all.counts {
					if e := counts[key]; rows >= layoutRows/100 && (e.Estimate == 0 || e.High-e.Low > 4*layoutRows/100) {
						t.Errorf("seed %d: key %d has %d rows, and the sample says %v", seed, key, rows, e)
					}
				}
				if r.Scan.RowsRead > layoutRows/10 || r.Keys[0].Sample.Floor > 0.01 || !r.Keys[0].Nulls.IsExact() {
					t.Errorf("seed %d: %+v, %+v, NULLs %v", seed, r.Scan, r.Keys[0].Sample, r.Keys[0].Nulls)
				}
				first.judge(t, sampleReport(t, dir, sample.Options{Sample: sample.AutoSample, Seed: seed}), all)
				filtered.judge(t, sampleReport(t, dir, sample.Options{Sample: sample.AutoSample, Seed: seed, Where: "late"}), late)
			}
			for _, c := range []coverage{tenth, first, filtered} {
				c.check(t)
			}
			one := sampleReport(t, dir, sample.Options{Sample: 0.1, Workers: 1, Where: "late"})
			if !reflect.DeepEqual(one, sampleReport(t, dir, sample.Options{Sample: 0.1, Workers: 7, Where: "late"})) {
				t.Error("the report depends on the workers")
			}
		})
	}
}

// Without a hot key, a report lists those that came out highest by luck.
func TestSamplesOfEvenKeys(t *testing.T) {
	for _, perKey := range []int{1, 50, 400} {
		for _, name := range []string{"shuffled", "sorted", "bursty"} {
			t.Run(fmt.Sprint(perKey, " rows a key, ", name), func(t *testing.T) {
				rng, keys := rand.New(rand.NewPCG(6, 7)), make([]int64, layoutRows/4)
				for i, at := range rng.Perm(len(keys)) {
					keys[i] = int64(at/perKey) * 1000
				}
				dir, all, _ := writeLayout(t, layouts[name](keys, rng))
				c := coverage{}
				for seed := range int64(5) {
					r := sampleReport(t, dir, sample.Options{Sample: 0.2, Seed: seed, Partitions: 20})
					c.judge(t, r, all)
					if k, want := r.Keys[0], float64(len(all.counts)); k.Verdict != report.Even || math.Abs(float64(k.Distinct.Estimate)-want) > want/2 {
						t.Errorf("seed %d: %s, with %v keys and not %g", seed, k.Verdict, k.Distinct, want)
					}
				}
				c.check(t)
			})
		}
	}
}

func TestAutoReadsOnUntilSettled(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 9))
	keys := skewedKeys(rng)
	shuffled, _, _ := writeLayout(t, cutFiles(keys))
	bursty, _, _ := writeLayout(t, layouts["bursty"](keys, rng))
	auto := sample.Options{Sample: sample.AutoSample, Settled: func(p *sketch.Profile) bool { return advice.Settled(p, report.DefaultJob()) }}
	if r := sampleReport(t, shuffled, auto); r.Scan.Mode != report.FullScan {
		t.Errorf("a small table's scan is %+v", r.Scan)
	}
	sample.SampleAbove(t, 1000)
	if r := sampleReport(t, shuffled, auto); r.Scan.RowsRead > layoutRows/5 || !r.Keys[0].Sample.Settled || r.Keys[0].Verdict != report.Skewed {
		t.Errorf("shuffled: %+v, %+v", r.Scan, r.Keys[0].Sample)
	}
	got, want := sampleReport(t, bursty, auto), sampleReport(t, bursty, sample.Options{})
	if got.Scan.Mode != report.FullScan || !reflect.DeepEqual(got.Keys, want.Keys) {
		t.Errorf("bursty: %+v, %+v", got.Scan, got.Keys[0].Sample)
	}
}

func TestSavedSample(t *testing.T) {
	dir, all, _ := writeLayout(t, cutFiles(skewedKeys(rand.New(rand.NewPCG(10, 11)))[:layoutRows/5]))
	scan := func(opts sample.Options) *sketch.Table {
		opts.Keys = []string{"k"}
		profile, err := sample.Scan(t.Context(), opts, dir)
		if err != nil {
			t.Fatal(err)
		}
		return profile
	}
	sampled, saved := scan(sample.Options{Sample: 0.2}), new(sketch.Table)
	if file, err := sampled.MarshalBinary(); err != nil || saved.UnmarshalBinary(file) != nil {
		t.Fatal("the profile does not survive saving:", err)
	}
	if job := report.DefaultJob(); !reflect.DeepEqual(advice.Skew(saved, job), advice.Skew(sampled, job)) {
		t.Error("the saved profile gives another report")
	}
	if err := saved.Merge(scan(sample.Options{})); err == nil {
		t.Error("a sample was merged")
	}
	saved.Keys[0].SetPartitions(70)
	want := scan(sample.Options{Partitions: 70}).Keys[0].Loads()
	for at, rows := range saved.Keys[0].Loads() {
		if off := rows - want[at]; max(off, -off) > all.rows/100 {
			t.Errorf("reducer %d of 70 gets %d rows, not %d", at, rows, want[at])
		}
	}
}

func TestAutoJoin(t *testing.T) {
	sample.SampleAbove(t, 1000)
	facts, _, _ := writeLayout(t, cutFiles(skewedKeys(rand.New(rand.NewPCG(12, 13)))))
	for name, c := range map[string]struct {
		draw func(i int) int64
		mode string
	}{
		"a dimension": {func(i int) int64 { return int64(i) * 7919 }, report.SampleScan},
		// Any rows that the sample missed could be of this key, and multiply.
		"a heavy key that the sample lacks": {func(i int) int64 { return int64(i%2*i)*7919 + 5 }, report.FullScan},
	} {
		other, _ := writeKeys(t, 100_000, c.draw, false)
		spec, job := report.JoinSpec{How: report.LeftOuter}, report.DefaultJob()
		settled := func(j *sketch.Join) bool { return advice.SettledJoin(j, spec, job) }
		scan := func(share float64) *report.Join {
			opts := sample.Options{Sample: share, RowBytes: 10_000}
			return advice.Join(scanJoin(t, [2]string{facts, other}, [2]string{"k", "number"}, sample.JoinOptions{Settled: settled}, opts), spec, job)
		}
		got, want := scan(sample.AutoSample), scan(0)
		if rows := want.OutputRows.Estimate; got.Left.Scan.Mode != c.mode || got.Verdict != want.Verdict || got.OutputRows.Low > rows || got.OutputRows.High < rows {
			t.Errorf("%s: %s from a %s scan, with %v rows; want %s with %d", name, got.Verdict, got.Left.Scan.Mode, got.OutputRows, want.Verdict, rows)
		}
		if c.mode == report.FullScan && !reflect.DeepEqual(got.Shuffle, want.Shuffle) {
			t.Errorf("%s: the sample has left its mark on the loads", name)
		}
	}
}
