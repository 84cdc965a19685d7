package filter

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/auron/auron/sketch/key"
)

// Each test of a vector must agree with the type's order, also at its ends and among strings that start alike.
func TestVectorsFollowTheOrder(t *testing.T) {
	samples := map[key.Type][]key.Value{}
	for _, word := range []int64{math.MinInt64, math.MinInt64 + 1, -1, 0, 1, math.MaxInt64 - 1, math.MaxInt64} {
		long, wide := key.Type{Kind: key.Long}, key.DecimalType(20, 0)
		samples[long] = append(samples[long], key.Value{Word: word})
		samples[wide] = append(samples[wide], key.WidenValue(key.Value{Word: word}, long, wide))
	}
	for _, f := range []float64{math.Inf(-1), -2, -1, 0, 1, math.Inf(1), math.NaN()} {
		double := key.Type{Kind: key.Double}
		samples[double] = append(samples[double], key.Value{Word: key.FloatWord(f)})
	}
	for _, s := range []string{"", "\x00", "a", "a\x00", "abcdefgh", "abcdefgha", "abcdefghb", "b", "\xff\xff\xff\xff\xff\xff\xff\xff\xff"} {
		text := key.Type{Kind: key.String}
		samples[text] = append(samples[text], key.Value{Bytes: s})
	}
	for typ, list := range samples {
		var values key.Values
		for _, v := range slices.Repeat(list, 5) {
			values.Append(typ, v)
		}
		pass := make([]byte, values.Len())
		check := func(holds outcomes, own func(row int) key.Value) {
			t.Helper()
			for row, got := range pass {
				if got != bit(holds[typ.Compare(values.At(row), own(row))+1]) {
					t.Fatalf("%s: %v against %v, where %v pass: got %d", typ, values.At(row), own(row), holds, got)
				}
			}
		}
		for set := 1; set < 7; set++ {
			holds := outcomes{set&1 > 0, set&2 > 0, set&4 > 0}
			for i, v := range list {
				own := func(int) key.Value { return v }
				(&comparedTo{t: typ, value: v, holds: holds}).apply(&values, pass)
				check(holds, own)
				if holds[0] == holds[2] {
					newAmong(typ, []key.Value{v}, holds[0]).apply(&values, pass)
					check(holds, own)
				}
				right := key.Vector{Values: values, Index: slices.Repeat([]uint32{uint32(i)}, len(pass))}
				p := pair{columns: [2]int{0, 1}, types: [2]key.Type{typ, typ}, common: typ, holds: holds}
				p.Apply([]key.Vector{{Values: values}, right}, pass)
				check(holds, own)
			}
		}
	}
}

// A narrow list is looked for by its range, and a wide one by its hashes.
func TestListsOfAnyRange(t *testing.T) {
	for _, typ := range []key.Type{{Kind: key.Long}, {Kind: key.String}} {
		valueOf := func(n int) key.Value {
			if typ.IsBytes() {
				return key.Value{Bytes: strconv.Itoa(n)}
			}
			return key.Value{Word: int64(n)}
		}
		var values key.Values
		for n := -500; n < 500; n++ {
			values.Append(typ, valueOf(n))
		}
		for _, numbers := range [][]int{{}, {0}, {-3, 0, 4}, {-500, 7, 499}, {499, math.MaxInt64}, {math.MinInt64, 1, math.MaxInt64}} {
			var list []key.Value
			for _, n := range numbers {
				list = append(list, valueOf(n))
			}
			for _, negated := range []bool{false, true} {
				pass := make([]byte, values.Len())
				newAmong(typ, list, negated).apply(&values, pass)
				for row, got := range pass {
					if got != bit(slices.Contains(numbers, row-500) != negated) {
						t.Fatalf("%s: %d among %v, negated %t: got %d", typ, row-500, numbers, negated, got)
					}
				}
			}
		}
	}
}
