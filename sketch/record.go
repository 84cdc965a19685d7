package sketch

import (
	"cmp"
	"math"
	"slices"
)

// RecordSamples is how many row groups are measured to size a record.
const RecordSamples = 8

// Record is the size of a row in a Spark shuffle, from a sample of row groups.
// The sample is of those with the highest priority, so records merge in any order.
type Record struct {
	// Fixed is the bytes that every record has.
	Fixed   int
	Samples []RecordSample
}

// RecordSample is the measure of one row group.
type RecordSample struct {
	// Priority is Rows divided by a number from 0 to 1 that the row group's identity picks.
	Priority float64
	Rows     int64
	Varying  float64 // bytes per row beyond the fixed ones
	// StoredKey and Stored are the bytes per row in the file of the key's columns and of the others.
	StoredKey, Stored float64
}

// Bytes returns the mean size of a record, uncompressed.
func (r Record) Bytes() float64 {
	return float64(r.Fixed) + r.mean(func(s RecordSample) float64 { return s.Varying })
}

// StoredBytes returns the mean size in the files of a record's key, and of the rest of it.
func (r Record) StoredBytes() (key, rest float64) {
	return r.mean(func(s RecordSample) float64 { return s.StoredKey }), r.mean(func(s RecordSample) float64 { return s.Stored })
}

// mean weighs each sample by the rows that it stands for: in a full sample, a
// small row group also stands for others like it that were not drawn.
func (r Record) mean(of func(RecordSample) float64) float64 {
	var least, sum, weights float64
	if len(r.Samples) == RecordSamples {
		least = r.Samples[RecordSamples-1].Priority
	}
	for _, s := range r.Samples {
		weight := max(float64(s.Rows), least)
		sum += float64(weight * of(s)) // the conversion keeps a fused multiply from changing the result
		weights += weight
	}
	return sum / max(weights, 1)
}

// Add offers samples, and keeps those of the highest priority. One that is
// offered twice counts once, since every shard of a table has the table's samples.
func (r *Record) Add(samples ...RecordSample) {
	r.Samples = append(r.Samples, samples...)
	slices.SortFunc(r.Samples, func(a, b RecordSample) int {
		return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(a.Varying, b.Varying),
			cmp.Compare(a.StoredKey, b.StoredKey), cmp.Compare(a.Stored, b.Stored))
	})
	r.Samples = slices.Compact(r.Samples)
	r.Samples = r.Samples[:min(len(r.Samples), RecordSamples)]
}

func (r *Record) merge(other Record) {
	r.Fixed = max(r.Fixed, other.Fixed)
	r.Add(other.Samples...)
}

// isValid reports whether a record's figures are ones that a scan can give.
func (r Record) isValid() bool {
	const most = math.MaxInt32
	return r.Fixed >= 0 && r.Fixed <= most && len(r.Samples) <= RecordSamples && !slices.ContainsFunc(r.Samples, func(s RecordSample) bool {
		return !(min(s.Varying, s.StoredKey, s.Stored, s.Priority, float64(s.Rows)) >= 0 &&
			max(s.Varying, s.StoredKey, s.Stored) <= most && s.Priority <= math.MaxFloat32)
	})
}
