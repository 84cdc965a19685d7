package report

// Op is what a job does with a key.
type Op string

// The operations.
const (
	Shuffle  Op = "shuffle"  // every row moves to its key's reducer
	Agg      Op = "agg"      // sum, count and the like
	Distinct Op = "distinct" // distinct, dropDuplicates or count(distinct)
	Collect  Op = "collect"  // collect_list, collect_set or an exact percentile
	Window   Op = "window"
	Write    Op = "write" // a write partitioned by the key
)

// Ops lists every operation.
var Ops = []Op{Shuffle, Agg, Distinct, Collect, Window, Write}

// Job describes the Spark job that the advice is for. Start from [DefaultJob].
type Job struct {
	Op Op `json:"op,omitempty"`
	// Ordered says that a window has an ORDER BY.
	Ordered bool `json:"ordered,omitempty"`
	// TargetSize is the wanted size of one partition, in bytes.
	TargetSize int64 `json:"target_size"`
	// BroadcastLimit is the largest decoded size worth broadcasting, in bytes.
	BroadcastLimit int64 `json:"broadcast_limit"`
	// Scale multiplies the table's size in the verdict, the salts and the advice.
	Scale float64 `json:"scale"`
	// Cluster matters to the remedies that rely on AQE.
	Cluster Cluster `json:"-"`
	// Top is how many keys to list. Hot keys are listed even beyond it.
	Top int `json:"-"`
	// Ranks asks for each key's curve of rows per key, which takes some milliseconds.
	Ranks bool `json:"-"`
	// DefaultValues are further values to class as placeholders.
	DefaultValues []string `json:"-"`
}

// Limits of Spark's, as it comes.
const (
	// AutoBroadcast is the size of files up to which its planner broadcasts a table.
	AutoBroadcast = 10 << 20
	// LargestBroadcast is the size from which it refuses to broadcast.
	LargestBroadcast = 8 << 30
	// ExactPartitions is the most reducers for which a map task reports the size of every block.
	ExactPartitions = 2000
)

// Cluster holds the settings of Spark that decide what AQE can split. Sizes are in bytes.
type Cluster struct {
	// A reducer is split if its compressed size is over both SkewThreshold and
	// SkewFactor times the median, into pieces of about AdvisorySize.
	SkewThreshold int64
	SkewFactor    float64
	AdvisorySize  int64
	// A map task reads at most MaxPartitionBytes of files, and less if that would leave Cores idle.
	MaxPartitionBytes int64
	Cores             int
}

// DefaultJob returns a plain shuffle with the default settings.
func DefaultJob() Job {
	return Job{
		Op: Shuffle, TargetSize: 128 << 20, BroadcastLimit: 100 << 20, Scale: 1, Top: 20,
		Cluster: Cluster{SkewThreshold: 256 << 20, SkewFactor: 5, AdvisorySize: 64 << 20, MaxPartitionBytes: 128 << 20, Cores: 8},
	}
}
