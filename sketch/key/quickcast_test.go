package key

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestCastValuesMatchesCast(t *testing.T) {
	types := []Type{
		{Kind: Byte}, {Kind: Int}, {Kind: Long}, {Kind: Double}, {Kind: String},
		DecimalType(9, 2), DecimalType(18, 18), DecimalType(20, 0), DecimalType(38, 0), DecimalType(38, 18), DecimalType(38, 30),
	}
	rng := rand.New(rand.NewPCG(1, 1))
	numbers := []*big.Int{big.NewInt(0), big.NewInt(-1), big.NewInt(math.MinInt64), big.NewInt(math.MaxInt64), new(big.Int).SetUint64(1 << 63)}
	for range 1000 {
		n := big.NewInt(int64(rng.Uint64()) >> rng.IntN(64))
		power := new(big.Int).Lsh(big.NewInt(1-2*rng.Int64N(2)), rng.UintN(126))
		numbers = append(numbers, n, new(big.Int).Lsh(n, rng.UintN(64)), power.Sub(power, big.NewInt(rng.Int64N(2))))
	}
	for _, from := range types {
		var src Values
		for i, n := range numbers {
			if from.Kind == String {
				src.Append(from, Value{Bytes: []string{n.String(), " 7", "", "1.5", "/", "123456789:", "00" + strconv.Itoa(i)}[max(0, i%14-7)]})
			} else if v, ok := from.FromUnscaled(n); ok && from.IsExact() {
				src.Append(from, v)
			}
		}
		for _, other := range types {
			for _, ansi := range []bool{false, true} {
				to, _ := Common(from, other, ansi)
				var got Values
				failed, next := CastValues(&got, &src, from, to, ansi, nil), 0
				for i := range src.Len() {
					v := Null
					if !slices.Contains(failed, uint32(i)) {
						v, next = got.At(next), next+1
					}
					if want := Cast(src.At(i), from, to, ansi); v != want {
						t.Fatalf("%s from %s to %s: got %s, want %s", from.Format(src.At(i)), from, to, to.Format(v), to.Format(want))
					}
				}
			}
		}
	}
}
