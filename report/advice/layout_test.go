package advice

import (
	"reflect"
	"testing"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sketch"
)

func TestLayoutOfMergedDays(t *testing.T) {
	const mib = 1 << 20
	small := func(name string, files int, each int64) (l sketch.Layout) {
		for range files {
			l.Merge(sketch.Layout{FileSizes: []int64{each}, LargestRowGroup: each, Partitions: []sketch.Partition{
				{Name: name, Files: 1, Bytes: each, Rows: 10, SmallFiles: 1, SmallBytes: each},
			}})
		}
		return l
	}
	l := sketch.Layout{FileSizes: []int64{900 * mib}, Oversized: 2, LargestRowGroup: 450 * mib, Partitions: []sketch.Partition{
		{Name: "d=3", Files: 1, Bytes: 900 * mib, Rows: 7},
	}}
	for _, more := range []sketch.Layout{small("d=2", 1, mib), small("d=1", 60, 2*mib), small("d=3", 34, 4*mib), small("d=1", 5, 2*mib)} {
		l.Merge(more)
	}
	// 130 MiB make two files, 1 MiB one, and 136 MiB two.
	want := report.Layout{
		FileBytes: report.Spread{P50: 2 * mib, P99: 4 * mib, Max: 900 * mib}, SmallFiles: 100, CompactedFiles: 5,
		OversizedRowGroups: 2, LargestRowGroup: 450 * mib,
		Partitions: &report.Partitions{
			Count: 3, Bytes: report.Spread{P50: 130 * mib, P99: 130 * mib, Max: 1036 * mib}, Skewed: true,
			Largest: []report.Partition{
				{Name: "d=3", Files: 35, Bytes: 1036 * mib, Rows: 347},
				{Name: "d=1", Files: 65, Bytes: 130 * mib, Rows: 650},
				{Name: "d=2", Files: 1, Bytes: mib, Rows: 10},
			},
		},
	}
	if got := describeLayout(l); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v with %+v", got, got.Partitions)
	}
}
