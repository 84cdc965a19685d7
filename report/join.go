package report

import (
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
)

// How is a type of join.
type How string

// The types of join.
const (
	Inner      How = "inner"
	LeftOuter  How = "left"
	RightOuter How = "right"
	FullOuter  How = "full"
	Semi       How = "semi"
	Anti       How = "anti"
)

// Hows lists every type of join.
var Hows = []How{Inner, LeftOuter, RightOuter, FullOuter, Semi, Anti}

// Side is one input of a join.
type Side string

// The sides.
const (
	Left  Side = "left"
	Right Side = "right"
)

// JoinSpec describes a join.
type JoinSpec struct {
	How      How  `json:"how"`
	NullSafe bool `json:"null_safe"`
	// SparkVersion is "3.5" or "4".
	SparkVersion string `json:"spark_version"`
}

// Condition is one pair of columns that a join compares.
type Condition struct {
	// Left and Right are the columns, quoted as Spark reads them.
	Left      string   `json:"left"`
	Right     string   `json:"right"`
	LeftType  key.Type `json:"left_type"`
	RightType key.Type `json:"right_type"`
	// Type is what Spark casts both to. Every key in the report is of these types.
	Type key.Type `json:"type"`
	// Uncastable counts the rows of either side whose value is not NULL but does not cast.
	Uncastable int64 `json:"uncastable"`
}

// Join is the report on a join. Left and Right each have one key.
type Join struct {
	SchemaVersion int `json:"schema_version"`
	JoinSpec
	On         []Condition     `json:"on"`
	Left       *Skew           `json:"left"`
	Right      *Skew           `json:"right"`
	OutputRows sketch.Estimate `json:"output_rows"`
	Finding
}
