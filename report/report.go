// Package report holds what auron says about a table: hot keys, verdict and
// advice. Its types encode as the JSON output.
//
// Package advice makes a report from a profile, and package render writes one.
package report

import (
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
)

// SchemaVersion rises when a field of the JSON output changes its meaning or goes.
const SchemaVersion = 1

// Skew is the report on one table.
type Skew struct {
	SchemaVersion int   `json:"schema_version"`
	Table         Table `json:"table"`
	Scan          Scan  `json:"scan"`
	Job           Job   `json:"job"`
	// Overview is set if no key was named. Keys is then ranked by risk.
	Overview *Overview `json:"overview,omitempty"`
	Keys     []Key     `json:"keys"`
}

// Table describes the table.
type Table struct {
	Path   string `json:"path"`
	Format string `json:"format"`
	Files  int    `json:"files"`
	Bytes  int64  `json:"bytes"`
	Where  string `json:"where,omitempty"`
	// Partial, if set, says which shards of the table the figures leave out.
	Partial string `json:"partial,omitempty"`
	// Rows counts those that pass the filter.
	Rows   sketch.Estimate `json:"rows"`
	Layout Layout          `json:"layout"`
	// Locations are the files, folders or globs that make the table.
	Locations []string `json:"-"`
	// Columns are the names of its top-level columns.
	Columns []string `json:"-"`
}

// Scan describes what was read.
type Scan struct {
	Mode      string `json:"mode"`
	RowsRead  int64  `json:"rows_read"`
	BytesRead int64  `json:"bytes_read"`
}

// The modes of a scan. It is a sample if any key's is.
const (
	FullScan   = "full"
	SampleScan = "sample"
)

// Sample describes what was read of one key.
type Sample struct {
	// Windows is the number of runs of rows that were drawn, and Rows their rows before any filter.
	Windows int64 `json:"windows"`
	Rows    int64 `json:"rows"`
	// Floor is the smallest share of the table that a key cannot have and yet be missed.
	Floor float64 `json:"floor_share"`
	// Settled is set if more rows would not change the verdict, nor any salt by much.
	Settled bool `json:"settled"`
}

// Key is the report on one key of a table.
type Key struct {
	Columns []string  `json:"columns"`
	Types   key.Types `json:"types"`
	// Risk is set only in an overview.
	Risk *Risk `json:"risk,omitempty"`
	// Nulls counts the rows with a NULL in any key column, and Distinct the keys of the others.
	Nulls      sketch.Estimate `json:"nulls"`
	Distinct   sketch.Estimate `json:"distinct"`
	RowsPerKey Spread          `json:"rows_per_key"`
	// RecordBytes is the mean size of a shuffled row, uncompressed.
	RecordBytes float64 `json:"record_bytes"`
	// Top is the heaviest groups, NULL included; ties are in key order.
	Top []Group `json:"top"`
	// Floor is a number of rows above which no key can have been overlooked.
	Floor int64 `json:"floor"`
	// Sample is nil if every row was counted.
	Sample  *Sample `json:"sample,omitempty"`
	Shuffle Loads   `json:"shuffle"`
	// SaltColumns are the columns whose hash picks a row's salt, quoted as Spark reads them.
	SaltColumns []string `json:"salt_columns,omitempty"`
	// Ranks is the curve of rows per key, if [Job.Ranks] asked for it.
	Ranks []Rank `json:"-"`
	Finding
}

// Spread describes a set of counts.
type Spread struct {
	P50 int64 `json:"p50"`
	P99 int64 `json:"p99"`
	Max int64 `json:"max"`
}

// Loads is the rows that Spark's hash sends to each reducer.
type Loads struct {
	Partitions int `json:"partitions"`
	// Estimated is set if a saved profile was made for other partitions or types, and Rows is not a count.
	Estimated bool `json:"estimated,omitempty"`
	Spread
	Rows []int64 `json:"rows"`
}

// Kind classes a key by its value.
type Kind string

// A composite key is of kind Null if any column is NULL, and of kind Default
// if all are placeholders.
const (
	Null     Kind = "null"
	Default  Kind = "default"
	Ordinary Kind = "value"
)

// Group is one key with its rows.
type Group struct {
	Value
	Kind Kind `json:"kind"`
	Hot  bool `json:"hot"`
	// Bytes is Rows times the size of a record.
	Rows  sketch.Estimate `json:"rows"`
	Share float64         `json:"share"`
	Bytes sketch.Estimate `json:"bytes"`
	// Salt is into how many pieces the key must be cut to meet the target size.
	Salt      int `json:"salt"`
	Partition int `json:"partition"`
}

// Verdict says whether the keys hurt the job.
type Verdict string

// The verdicts.
const (
	Skewed   Verdict = "skewed"   // they do
	Harmless Verdict = "harmless" // there are hot keys, but not at this size or for this operation
	Even     Verdict = "even"
)

// Finding is a verdict with what to do about it.
type Finding struct {
	Verdict Verdict `json:"verdict"`
	// Summary gives the verdict's reason in a sentence or two.
	Summary string `json:"summary"`
	// Advice is ranked. The first is the recommendation, and never changes the job's result.
	Advice []Advice `json:"advice"`
	Notes  []string `json:"notes,omitempty"`
}
