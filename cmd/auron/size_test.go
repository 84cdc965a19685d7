package main

import (
	"fmt"
	"math"
	"testing"
)

// FuzzSize checks that no text gives a negative size, and whole numbers of each unit against a shift.
func FuzzSize(f *testing.F) {
	f.Add("1.5 GiB", uint64(128), uint8(2))
	f.Add("8192p", uint64(1<<13), uint8(5))
	f.Add("-1", uint64(1<<53+1), uint8(0))
	f.Fuzz(func(t *testing.T, text string, n uint64, unit uint8) {
		var got sizeFlag
		if err := got.Set(text); err == nil && got < 0 {
			t.Fatalf("%q is %d", text, got)
		}
		unit %= 6
		text = fmt.Sprint(n, []string{"", "k", "MB", " GiB", "t", "pb"}[unit])
		fits := n <= math.MaxInt64>>(10*unit)
		if err := got.Set(text); (err == nil) != fits || fits && uint64(got) != n<<(10*unit) {
			t.Fatalf("%q is %d: %v", text, got, err)
		}
	})
}
