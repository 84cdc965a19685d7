package advice

import (
	"math"

	"github.com/auron/auron/sketch/key"
)

const (
	// openCost is the bytes that Spark adds to each file when it packs files into map tasks.
	openCost = 4 << 20
	// clustered is the share of a key from which one row group or map task is said to hold it.
	clustered = 0.8
)

// rowGroups returns how many the table has at the job's scale. A larger table has more, not larger ones.
func (s *side) rowGroups() float64 { return max(1, float64(s.table.RowGroups)*s.job.Scale) }

// mapTasks returns about how many tasks read rows of the table. None splits a row group.
func (s *side) mapTasks() float64 {
	c := s.job.Cluster
	bytes := (float64(s.table.Bytes) + float64(s.table.Files)*openCost) * s.job.Scale
	split := min(float64(c.MaxPartitionBytes), max(openCost, bytes/float64(c.Cores)))
	return max(1, min(math.Ceil(bytes/split), math.Floor(s.rowGroups())))
}

// blockShare returns the largest share of a key's rows that one map task reads.
// It takes the key's row groups to lie side by side, as in a sorted table.
func (s *side) blockShare(name key.Name) float64 {
	_, peak := s.Spread(name)
	share := float64(peak) / float64(max(1, s.Count(name).Estimate))
	if share > clustered {
		return 1 // nothing says that it would spread in a larger table
	}
	maps := s.mapTasks()
	return min(1, max(1/maps, share/s.job.Scale*s.rowGroups()/maps))
}

// compressed is a record's size in a shuffle file: an estimate within a range.
type compressed struct{ estimate, low, high float64 }

// compressedRecord predicts what LZ4 leaves of a record in a heavy reducer.
// Parquet's size tells how much the values vary, but its dictionaries reach
// further back than LZ4 does, so long values may shrink far less.
func (s *side) compressedRecord() compressed {
	fields, stored := max(1, float64(s.Record.Fixed-12)/8), s.Record.StoredBytes()
	if len(s.Record.Samples) == 0 { // the size was given, and nothing measured
		return compressed{s.record / 2.5, s.record / 10, s.record}
	}
	varying := s.record - float64(s.Record.Fixed)
	estimate := min(s.record, float64(1.5*fields)+float64(1.1*stored))
	return compressed{estimate, estimate / 2.5, min(s.record, float64(1.5*estimate)+float64(0.5*varying))}
}
