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
	share := float64(s.Peak(name)) / float64(max(1, s.Count(name).Estimate))
	if share > clustered {
		return 1 // nothing says that it would spread in a larger table
	}
	maps := s.mapTasks()
	return min(1, max(1/maps, share/s.job.Scale*s.rowGroups()/maps))
}

// compressed is what LZ4 leaves of a record in a shuffle file, in bytes.
type compressed struct {
	// estimate, low and high are for a record of a hot key, which repeats and so costs nothing.
	estimate, low, high float64
	// key is what any other record has on top.
	key float64
}

// compressedRecord goes by the record's size in Parquet, which tells how much
// its values vary. But a dictionary reaches further back than LZ4 does, so
// strings may shrink far less. The weights are fitted to Spark's shuffles of
// the tables in testdata/e2e/spark/test_reducers.py.
func (s *side) compressedRecord() compressed {
	if len(s.Record.Samples) == 0 { // the size was given, and nothing measured
		return compressed{estimate: s.record / 3, low: s.record / 30, high: s.record}
	}
	key, stored := s.Record.StoredBytes()
	fields, varying := float64(s.Record.Fixed)/8-1.5, s.record-float64(s.Record.Fixed)
	size := func(perField, perStored, ofVarying float64) float64 {
		return min(s.record, float64(perField*fields)+float64(perStored*stored)+ofVarying)
	}
	return compressed{
		estimate: size(1.5, 0.85, min(0.15*varying, 30)), low: size(0.04, 0.4, float64(0.004*varying)),
		high: size(3.5, 1.2, float64(0.9*varying)), key: key,
	}
}
