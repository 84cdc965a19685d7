package sample_test

import (
	"flag"
	"testing"

	"github.com/auron/auron/sample"
)

var (
	benchTable = flag.String("table", "", "the table that BenchmarkScan reads")
	benchKey   = flag.String("key", "", "its key")
)

// BenchmarkScan is for profiling a scan of any table.
func BenchmarkScan(b *testing.B) {
	if *benchTable == "" {
		b.Skip("needs -table and -key")
	}
	for b.Loop() {
		if _, err := sample.Scan(b.Context(), sample.Options{Keys: []string{*benchKey}}, *benchTable); err != nil {
			b.Fatal(err)
		}
	}
}
