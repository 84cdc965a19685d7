package advice

import (
	"cmp"
	"slices"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sketch"
)

// listedPartitions is how many of a table's largest partitions are named.
const listedPartitions = 3

func spreadOf(counts []int64) report.Spread {
	q := sketch.Quantiles(counts, 0.5, 0.99, 1)
	return report.Spread{P50: q[0], P99: q[1], Max: q[2]}
}

func describeLayout(l sketch.Layout) report.Layout {
	r := report.Layout{FileBytes: spreadOf(l.FileSizes), OversizedRowGroups: l.Oversized, LargestRowGroup: l.LargestRowGroup}
	for _, p := range l.Partitions {
		r.SmallFiles += p.SmallFiles
		r.CompactedFiles += int((p.SmallBytes + sketch.GoodFile - 1) / sketch.GoodFile)
	}
	if slices.ContainsFunc(l.Partitions, func(p sketch.Partition) bool { return p.Name != "" }) {
		r.Partitions = describePartitions(l.Partitions)
	}
	return r
}

func describePartitions(all []sketch.Partition) *report.Partitions {
	sizes := make([]int64, len(all))
	for i, p := range all {
		sizes[i] = p.Bytes
	}
	r := &report.Partitions{Count: len(all), Bytes: spreadOf(sizes)}
	r.Skewed = r.Bytes.Max > hotFactor*r.Bytes.P50
	largest := slices.SortedStableFunc(slices.Values(all), func(a, b sketch.Partition) int { return cmp.Compare(b.Bytes, a.Bytes) })
	for _, p := range largest[:min(len(all), listedPartitions)] {
		r.Largest = append(r.Largest, report.Partition{Name: p.Name, Files: p.Files, Bytes: p.Bytes, Rows: p.Rows})
	}
	return r
}
