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
	// KeyReused says that the job also groups, windows or joins by the same key, just before or after.
	KeyReused bool `json:"key_reused,omitempty"`
	// Scales multiply the job's scale for the left and the right side. Zero means 1.
	Scales [2]float64 `json:"-"`
}

// ANSI reports whether Spark runs in ANSI mode by default, in which a cast that fails ends the job.
func (s JoinSpec) ANSI() bool { return s.SparkVersion != "3.5" }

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
	Matched    Sides[Match]    `json:"matched"`
	// Keys are those with the most rows on both sides together, and any others that are hot.
	Keys []JoinKey `json:"keys"`
	// Shuffle is what each reducer reads: without the rows that Spark drops for a NULL key.
	Shuffle Sides[Loads]  `json:"shuffle"`
	AQE     AQEPrediction `json:"aqe"`
	Finding
}

// Sides holds a figure for each side of a join.
type Sides[T any] struct {
	Left  T `json:"left"`
	Right T `json:"right"`
}

// Match is the rows of one side that have a partner on the other.
type Match struct {
	Rows  sketch.Estimate `json:"rows"`
	Share float64         `json:"share"`
}

// JoinKey is one key of a join.
type JoinKey struct {
	Value
	Kind Kind `json:"kind"`
	// Hot is set if the key is hot on a side that shuffles it, or if it explodes.
	Hot bool `json:"hot"`
	// Explodes is set if the key makes far more rows than it reads, and too many for one task.
	Explodes   bool            `json:"explodes"`
	LeftRows   sketch.Estimate `json:"left_rows"`
	RightRows  sketch.Estimate `json:"right_rows"`
	OutputRows sketch.Estimate `json:"output_rows"`
	Partition  int             `json:"partition"`
}

// Obstacle is a reason why AQE leaves a reducer whole.
type Obstacle string

// The obstacles.
const (
	JoinType       Obstacle = "join_type"
	Threshold      Obstacle = "threshold"
	OneMapTask     Obstacle = "one_map_task"
	ManyPartitions Obstacle = "over_2000_partitions"
	ExtraShuffle   Obstacle = "extra_shuffle"
)

// AQEPrediction says what adaptive query execution will do with a join's heaviest reducer.
type AQEPrediction struct {
	Splits bool `json:"splits"`
	// Certain is false if the answer changes within the range of CompressedBytes.
	Certain   bool `json:"certain"`
	Partition int  `json:"partition"`
	// Side is the one that sends the reducer more, and CompressedBytes what it sends.
	Side            Side            `json:"side"`
	CompressedBytes sketch.Estimate `json:"compressed_bytes"`
	Pieces          int             `json:"pieces"`
	Obstacles       []Obstacle      `json:"obstacles"`
	Reason          string          `json:"reason"`
}
