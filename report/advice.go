package report

// Action is a kind of remedy.
type Action string

// The actions.
const (
	None           Action = "none"
	Filter         Action = "filter"
	Broadcast      Action = "broadcast"
	BypassNulls    Action = "bypass_nulls"
	SplitBroadcast Action = "split_broadcast"
	AQE            Action = "aqe"
	Salt           Action = "salt"
	Partitioner    Action = "partitioner"
	Repartition    Action = "repartition"
	Rewrite        Action = "rewrite"
)

// Actions lists every action.
var Actions = []Action{None, Filter, Broadcast, BypassNulls, SplitBroadcast, AQE, Salt, Partitioner, Repartition, Rewrite}

// Advice is one remedy.
type Advice struct {
	Action Action `json:"action"`
	Reason string `json:"reason"`
	// ChangesResult is set if the remedy drops rows.
	ChangesResult bool `json:"changes_result,omitempty"`
	// FromScale, if set, is how many times its size the table must reach before
	// the remedy is needed. The figures below are then for that size.
	FromScale float64 `json:"from_scale,omitempty"`
	// Before and After are what the heaviest task reads from the shuffle.
	Before Task `json:"before"`
	After  Task `json:"after"`
	// Effect has the same for every task. It is nil for the operations that
	// combine rows before the shuffle, whose tasks are not modelled one by one.
	Effect *Effect `json:"-"`
	// RowsCopied is the rows that the remedy duplicates or sends to every executor.
	RowsCopied  int64 `json:"rows_copied"`
	RowsDropped int64 `json:"rows_dropped,omitempty"`
	// Partitions is the number of shuffle partitions that the remedy uses, if it sets one.
	Partitions int `json:"partitions,omitempty"`
	// Side is the side of a join that is broadcast whole.
	Side Side `json:"side,omitempty"`
	// Keys are those that the remedy treats apart.
	Keys []Placement `json:"keys,omitempty"`
}

// Task is the load on one Spark task.
type Task struct {
	Rows  int64 `json:"rows"`
	Bytes int64 `json:"bytes"`
	// OutputRows is set if keys of a join explode. It is the most rows that one task makes of one of them.
	OutputRows int64 `json:"output_rows,omitempty"`
}

// Placement is how a remedy treats one key.
type Placement struct {
	Value
	// Heavy is the side of a join whose rows of the key are spread out. The
	// other side's rows of it are broadcast, or copied for each salt.
	Heavy Side `json:"heavy_side,omitempty"`
	// Salts has a value for each piece of a salted key; other keys have the
	// salt 0. They are picked so that Spark's hash sends the pieces to lightly
	// loaded reducers.
	Salts []int `json:"salts,omitempty"`
	// Partition is the one that a custom partitioner gives the key.
	Partition *int `json:"partition,omitempty"`
}
