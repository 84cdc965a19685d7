package main

import "testing"

func TestSizesReadAsInSpark(t *testing.T) {
	for text, want := range map[string]int64{
		"128m": 128 << 20, "128MB": 128 << 20, "128 MiB": 128 << 20, "1.5g": 3 << 29, "10kb": 10 << 10, "4096": 4096, "7b": 7,
		"": -1, "m": -1, "-5m": -1, "1,5g": -1, "128 parsecs": -1,
	} {
		got := sizeFlag(-1)
		if err := got.Set(text); int64(got) != want || (err != nil) != (want < 0) {
			t.Errorf("%q is %d (%v), want %d", text, got, err, want)
		}
	}
}
