package recipe

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/auron/auron/report"
)

const (
	adaptive          = "spark.sql.adaptive.enabled"
	advisorySize      = "spark.sql.adaptive.advisoryPartitionSizeInBytes"
	skewJoin          = "spark.sql.adaptive.skewJoin.enabled"
	plannedBroadcast  = "spark.sql.autoBroadcastJoinThreshold"
	adaptiveBroadcast = "spark.sql.adaptive.autoBroadcastJoinThreshold"
	exactStatusesUpTo = "spark.shuffle.minNumPartitionsToHighlyCompress"

	// Spark's defaults for plannedBroadcast and exactStatusesUpTo.
	defaultBroadcast     = 10 << 20
	defaultExactStatuses = 2000
)

// size returns a number of bytes as Spark's settings take it.
func size(bytes int64) string {
	unit := 0
	for ; bytes > 0 && bytes%1024 == 0 && unit < 3; bytes /= 1024 {
		unit++
	}
	return strconv.FormatInt(bytes, 10) + "bkmg"[unit:unit+1]
}

// decoded returns the bytes of all of a table's shuffle records, at the job's scale.
func decoded(r *report.Skew) float64 {
	return float64(r.Table.Rows.Estimate) * r.Keys[0].RecordBytes * r.Job.Scale
}

// conf is a file of Spark's settings.
type conf struct{ text }

func (c *conf) set(name, value, why string, args ...any) {
	c.line("\n# %s\n%s %s", fmt.Sprintf(why, args...), name, value)
}

// newConf starts with the settings for any shuffle of some tables.
func newConf(a report.Advice, tables ...*report.Skew) *conf {
	c := new(conf)
	job, judged := tables[0].Job, tables[0].Keys[0].Shuffle.Partitions
	c.line("# Written by auron, for spark-submit --properties-file.")
	if !slices.Contains([]report.Action{report.None, report.AQE, report.Repartition, report.Broadcast}, a.Action) {
		c.line("# Settings alone do not apply the remedy %q: --format sql, pyspark or scala writes it.", a.Action)
	}
	var bytes float64
	for _, t := range tables {
		bytes += decoded(t)
	}
	partitions := int(max(1, min(math.Ceil(bytes/float64(job.TargetSize)), math.MaxInt32-1)))
	why := fmt.Sprintf("%s of rows, in partitions of %s.", report.Size(bytes), report.Size(job.TargetSize))
	switch {
	case a.Action == report.AQE && partitions < judged:
		partitions, why = judged, "AQE finds skew by the median partition, so their number stays. It merges the small ones."
	case (a.Action == report.Salt || a.Action == report.Partitioner) && partitions != judged:
		why += fmt.Sprintf(" Write the remedy with --partitions %d to match.", partitions)
	}
	c.set(shufflePartitions, strconv.Itoa(partitions), "%s", why)
	if partitions > defaultExactStatuses {
		c.set(exactStatusesUpTo, strconv.Itoa(partitions), "With more partitions than this, AQE sees only average block sizes, and misses skew.")
	}
	c.set(adaptive, "true", "AQE merges small partitions and splits those of a skewed join. It never splits a window or a grouping.")
	c.line("spark.sql.adaptive.coalescePartitions.enabled true\n%s true", skewJoin)
	c.set(advisorySize, size(max(1, job.TargetSize/2)), "AQE counts compressed bytes, so this is half of the target.")
	c.set(adaptiveBroadcast, size(job.BroadcastLimit), "AQE broadcasts by the decoded size that it has measured.")
	return c
}

// planBroadcasts sets the threshold that Spark's planner compares with a table's files.
// sent is the table that should be broadcast, if any.
func (c *conf) planBroadcasts(sent *report.Skew, tables ...*report.Skew) {
	files := func(t *report.Skew) float64 { return float64(t.Table.Bytes) * t.Job.Scale }
	threshold := min(defaultBroadcast, tables[0].Job.BroadcastLimit)
	if sent != nil {
		threshold = max(threshold, int64(min(1.25*files(sent), 8<<30))+1)
	}
	for _, t := range tables {
		if t != sent && files(t) <= float64(threshold) && decoded(t) > float64(t.Job.BroadcastLimit) {
			c.set(plannedBroadcast, "-1", "The planner goes by file size, and would broadcast a table that is %s decoded.", report.Size(decoded(t)))
			return
		}
	}
	c.set(plannedBroadcast, size(threshold), "The planner broadcasts by file size.")
}

func skewConf(r *report.Skew, a report.Advice) string {
	c := newConf(a, r)
	if a.Action == report.Broadcast {
		c.planBroadcasts(r, r)
	} else {
		c.planBroadcasts(nil, r)
	}
	return c.String()
}

func joinConf(r *report.Join, a report.Advice) string {
	c := newConf(a, r.Left, r.Right)
	c.planBroadcasts(map[report.Side]*report.Skew{report.Left: r.Left, report.Right: r.Right}[a.Side], r.Left, r.Right)
	return c.String()
}

// joinSettings returns the settings that a join's remedy relies on.
func joinSettings(_ *report.Join, a report.Advice) []setting {
	var settings []setting
	if a.Partitions > 0 {
		settings = append(settings, setting{shufflePartitions, strconv.Itoa(a.Partitions)})
	}
	if a.Action == report.AQE {
		settings = append(settings, setting{adaptive, "true"}, setting{skewJoin, "true"})
	}
	return settings
}
