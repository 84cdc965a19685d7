package report

import "github.com/auron/auron/sketch"

// DrawnKeys is how many of an overview's first keys are sure to have their Ranks and each Advice's Effect.
const DrawnKeys = 10

// Overview is what only the report on a whole table has.
type Overview struct {
	// LeftOut has the columns that were not profiled, in the table's order.
	LeftOut []sketch.LeftOut `json:"left_out"`
}

// Risk says how much a column should worry someone who does not yet know the job.
type Risk struct {
	// Score is Share times the number of groups, of which only so many count as
	// the Role allows. A column whose groups are equal scores at most 1.
	Score float64 `json:"score"`
	Role  Role    `json:"role"`
	// Share is the heaviest group's part of the rows.
	Share float64 `json:"share"`
}

// Role is what a column seems to be for.
type Role string

// The roles.
const (
	Identifier Role = "identifier" // it is named like one, or has thousands of values
	Category   Role = "category"   // it has fewer
	Payload    Role = "payload"    // a timestamp, a measure or free text, by which jobs seldom shuffle
)

// Layout describes how a table lies in its files. Sizes are in bytes, as stored.
type Layout struct {
	FileBytes Spread `json:"file_bytes"`
	// SmallFiles counts those under [sketch.SmallFile]. CompactedFiles is how
	// many of [sketch.GoodFile] they would make, each partition's on their own.
	SmallFiles     int `json:"small_files"`
	CompactedFiles int `json:"compacted_files"`
	// OversizedRowGroups counts those over [sketch.LargeRowGroup].
	OversizedRowGroups int   `json:"oversized_row_groups"`
	LargestRowGroup    int64 `json:"largest_row_group_bytes"`
	// Partitions is nil unless the table is partitioned.
	Partitions *Partitions `json:"partitions,omitempty"`
}

// Partitions describes the partitions in which a table is stored.
type Partitions struct {
	Count int    `json:"count"`
	Bytes Spread `json:"bytes"`
	// Skewed is set if the largest is far larger than the median.
	Skewed  bool        `json:"skewed"`
	Largest []Partition `json:"largest"`
}

// Partition is one of those.
type Partition struct {
	Name  string `json:"name"`
	Files int    `json:"files"`
	Bytes int64  `json:"bytes"`
	Rows  int64  `json:"rows"`
}
