package sample_test

import (
	"context"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"strconv"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/auron/auron/report"
	"github.com/auron/auron/report/advice"
	"github.com/auron/auron/sample"
	"github.com/auron/auron/sample/table"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
)

// joinRow has one key in three forms. A negative one is NULL.
type joinRow struct {
	Number *int64  `parquet:"number,optional,plain"`
	Text   *string `parquet:"text,optional,plain"`
	Coded  *string `parquet:"coded,optional,dict"`
}

func writeKeys(t *testing.T, rows int, draw func(i int) int64, asText bool) (path string, counts map[int64]int64) {
	counts, all := map[int64]int64{}, make([]joinRow, rows)
	for i := range all {
		k := max(draw(i), -1)
		if counts[k]++; k >= 0 {
			all[i].Number = &k
		}
		// Half of the NULLs are text that does not cast, and a key has two spellings.
		if text := []string{"", "0"}[i%2] + strconv.FormatInt(k, 10); asText && k >= 0 {
			all[i].Text, all[i].Coded = &text, &text
		} else if asText && i%2 == 0 {
			all[i].Text, all[i].Coded = new("none"), new("none")
		}
	}
	path = filepath.Join(t.TempDir(), "t.parquet")
	write(t, path, all, parquet.MaxRowsPerRowGroup(int64(1+rows/4)))
	return path, counts
}

func scanJoin(t *testing.T, paths, keys [2]string, how sample.JoinOptions, opts sample.Options) *sketch.Join {
	var plans [2]*sample.Plan
	for i := range plans {
		tbl, err := table.Open(context.Background(), paths[i])
		if err == nil {
			opts.Keys = keys[i : i+1]
			plans[i], err = sample.NewPlan(context.Background(), tbl, opts)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	plan, err := sample.NewJoinPlan(plans[0], plans[1], how)
	if err != nil {
		t.Fatal(err)
	}
	j, err := plan.Scan(context.Background(), func(j *sketch.Join) [2][]key.Name { return advice.UnsettledJoin(j, report.DefaultJob(), false) })
	if err != nil {
		t.Fatal(err)
	}
	return j
}

func exactOutput(left, right map[int64]int64, nullSafe bool) map[report.How]int64 {
	var pairs, matched, lonely, lonelyRight int64
	for k, l := range left {
		if r := right[k]; r > 0 && (k >= 0 || nullSafe) {
			pairs, matched = pairs+l*r, matched+l
		} else {
			lonely += l
		}
	}
	for k, r := range right {
		if left[k] == 0 || k < 0 && !nullSafe {
			lonelyRight += r
		}
	}
	return map[report.How]int64{
		report.Inner: pairs, report.LeftOuter: pairs + lonely, report.RightOuter: pairs + lonelyRight,
		report.FullOuter: pairs + lonely + lonelyRight, report.Semi: matched, report.Anti: lonely,
	}
}

func TestJoinOutput(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	uniform := func(from, n int64) func(int) int64 { return func(int) int64 { return from + rng.Int64N(n) } }
	unique := func(from, step int64) func(int) int64 { return func(i int) int64 { return from + int64(i)*step } }
	zipf := func(n, s float64) func(int) int64 { // its heaviest key is NULL
		return func(int) int64 { return int64(math.Pow(1+rng.Float64()*(math.Pow(n, 1-s)-1), 1/(1-s))) - 2 }
	}
	for _, c := range []struct {
		name        string
		rows        [2]int
		left, right func(int) int64
		keys        [2]string
		exact       bool
	}{
		{"few keys, cast from plain pages", [2]int{5000, 3000}, zipf(900, 0.9), zipf(2000, 0.7), [2]string{"text", "number"}, true},
		{"few keys, cast from a dictionary", [2]int{5000, 3000}, zipf(900, 0.9), zipf(2000, 0.7), [2]string{"number", "coded"}, true},
		{"few composite keys", [2]int{5000, 3000}, zipf(900, 0.9), zipf(2000, 0.7), [2]string{"coded,number", "number,text"}, true},
		{"small dimension", [2]int{300_000, 20_000}, zipf(1e6, 0.6), unique(0, 3), [2]string{"number", "number"}, true},
		{"foreign key", [2]int{400_000, 300_000}, zipf(4e5, 0.8), unique(0, 1), [2]string{"text", "number"}, false},
		{"foreign key, mostly orphans", [2]int{500_000, 80_000}, zipf(5e6, 0.5), unique(0, 10), [2]string{"number", "number"}, false},
		{"one to one, half shared", [2]int{200_000, 200_000}, unique(0, 1), unique(100_000, 1), [2]string{"number", "number"}, false},
		{"many to many, even", [2]int{400_000, 400_000}, uniform(0, 150_000), uniform(50_000, 150_000), [2]string{"number", "number"}, false},
		{"many to many, skewed", [2]int{400_000, 400_000}, zipf(2e6, 0.7), zipf(2e6, 0.6), [2]string{"number", "number"}, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			leftPath, left := writeKeys(t, c.rows[0], c.left, c.keys[0] != "number")
			rightPath, right := writeKeys(t, c.rows[1], c.right, c.keys[1] != "number")
			paths := [2]string{leftPath, rightPath}
			for _, nullSafe := range []bool{false, true} {
				j := scanJoin(t, paths, c.keys, sample.JoinOptions{NullSafe: nullSafe}, sample.Options{Workers: 3})
				sampled := scanJoin(t, paths, c.keys, sample.JoinOptions{NullSafe: nullSafe}, sample.Options{Sample: 0.1})
				for how, want := range exactOutput(left, right, nullSafe) {
					spec := report.JoinSpec{How: how, NullSafe: nullSafe, SparkVersion: "3.5"}
					r := advice.Join(j, spec, report.DefaultJob())
					got := r.OutputRows
					guess := advice.Join(sampled, spec, report.DefaultJob())
					t.Logf("%s: %d, got %v, and from a sample %v", how, want, got, guess.OutputRows)
					if e := guess.OutputRows; want < e.Low || want > e.High || guess.Left.Scan.Mode != report.SampleScan || guess.Right.Scan.Mode != report.FullScan ||
						how == report.Inner && math.Abs(float64(e.Estimate-want)) > 0.25*float64(want) {
						t.Errorf("%s, null-safe %t: a sample gives %v rows, want %d", how, nullSafe, e, want)
					}
					if want < got.Low || want > got.High || c.exact && !got.IsExact() || math.Abs(float64(got.Estimate-want)) > 0.1*float64(want) {
						t.Errorf("%s, null-safe %t: got %v rows, want %d", how, nullSafe, got, want)
					}
					if how == report.Inner && !reflect.DeepEqual(r, advice.Join(scanJoin(t, paths, c.keys, sample.JoinOptions{NullSafe: nullSafe}, sample.Options{Workers: 1}), spec, report.DefaultJob())) {
						t.Error("the report depends on the workers")
					}
				}
			}
		})
	}
}
