package sketch

import (
	"cmp"
	"slices"
)

const (
	// SmallFile is the size below which opening a file costs Spark a large part of reading it.
	SmallFile = 16 << 20
	// GoodFile is the size to which files are compacted, and what Spark gives one task to read.
	GoodFile = 128 << 20
	// LargeRowGroup is the stored size above which a row group is oversized.
	LargeRowGroup = 2 * GoodFile
)

// Layout is how a table lies in its files.
type Layout struct {
	// FileSizes has the bytes of each file, ascending.
	FileSizes []int64
	// Oversized counts the row groups of more than [LargeRowGroup] bytes, and LargestRowGroup has the bytes of the largest of all.
	Oversized       int
	LargestRowGroup int64
	// Partitions are in the order of their names. A table that is not partitioned has one, with no name.
	Partitions []Partition
}

// Partition is the files that agree in every partition column.
type Partition struct {
	Name  string // as in "dt=2026-12-07/country=US"
	Files int
	Bytes int64
	Rows  int64 // before any filter
	// SmallFiles and SmallBytes are of the files under [SmallFile].
	SmallFiles int
	SmallBytes int64
}

// Add adds the files of another partition to p.
func (p *Partition) Add(other Partition) {
	p.Files, p.Bytes, p.Rows = p.Files+other.Files, p.Bytes+other.Bytes, p.Rows+other.Rows
	p.SmallFiles, p.SmallBytes = p.SmallFiles+other.SmallFiles, p.SmallBytes+other.SmallBytes
}

// Merge adds the layout of other files to l. The lists of the other need not
// be in order, and it may name a partition more than once.
func (l *Layout) Merge(other Layout) {
	l.FileSizes = slices.Concat(l.FileSizes, other.FileSizes)
	slices.Sort(l.FileSizes)
	l.Oversized, l.LargestRowGroup = l.Oversized+other.Oversized, max(l.LargestRowGroup, other.LargestRowGroup)
	all := slices.Concat(l.Partitions, other.Partitions)
	slices.SortFunc(all, func(a, b Partition) int { return cmp.Compare(a.Name, b.Name) })
	l.Partitions = all[:0]
	for _, p := range all {
		if last := len(l.Partitions) - 1; last >= 0 && l.Partitions[last].Name == p.Name {
			l.Partitions[last].Add(p)
		} else {
			l.Partitions = append(l.Partitions, p)
		}
	}
}

// Survey marks the profile of a table whose keys were not named, but chosen from its columns.
type Survey struct {
	// LeftOut has the columns that were not chosen.
	LeftOut []LeftOut
}

// LeftOut is a column that was not profiled.
type LeftOut struct {
	Column string `json:"column"`
	Reason string `json:"reason"`
}
