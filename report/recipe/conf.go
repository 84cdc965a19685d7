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
	coalesce          = "spark.sql.adaptive.coalescePartitions.enabled"
	skewJoin          = "spark.sql.adaptive.skewJoin.enabled"
	plannedBroadcast  = "spark.sql.autoBroadcastJoinThreshold"
	adaptiveBroadcast = "spark.sql.adaptive.autoBroadcastJoinThreshold"
	exactStatusesUpTo = "spark.shuffle.minNumPartitionsToHighlyCompress"
)

// size returns a number of bytes as Spark's settings take it.
func size(bytes int64) string {
	unit := 0
	for ; bytes > 0 && bytes%1024 == 0 && unit < 3; bytes /= 1024 {
		unit++
	}
	return strconv.FormatInt(bytes, 10) + "bkmg"[unit:unit+1]
}

// decoded returns the bytes of a table's records in a shuffle, at the job's scale.
func decoded(r *report.Skew, shuffle report.Loads) float64 {
	var rows int64
	for _, n := range shuffle.Rows {
		rows += n
	}
	return float64(rows) * r.Keys[0].RecordBytes * r.Job.Scale
}

// splitSettings returns the settings by which AQE splits a join's reducers.
func splitSettings(c report.Cluster) []setting {
	return []setting{
		{adaptive, "true"}, {skewJoin, "true"},
		{"spark.sql.adaptive.skewJoin.skewedPartitionFactor", strconv.FormatFloat(c.SkewFactor, 'f', -1, 64)},
		{"spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", size(c.SkewThreshold)},
		{advisorySize, size(c.AdvisorySize)},
	}
}

// spreadsOutput reports whether a salt is there to spread a key's output. Its
// pieces read so little that AQE would merge them again.
func spreadsOutput(a report.Advice) bool { return a.Action == report.Salt && a.Before.OutputRows > 0 }

// conf is a file of Spark's settings.
type conf struct{ text }

func (c *conf) set(name, value, why string, args ...any) {
	c.line("\n# %s\n%s %s", fmt.Sprintf(why, args...), name, value)
}

// newConf starts with the settings for any shuffle of so many bytes, of a table and any other.
func newConf(a report.Advice, table *report.Skew, bytes float64) *conf {
	c := new(conf)
	job, judged := table.Job, table.Keys[0].Shuffle.Partitions
	c.line("# Written by auron, for spark-submit --properties-file.")
	if !slices.Contains([]report.Action{report.None, report.AQE, report.Repartition, report.Broadcast}, a.Action) {
		c.line("# Settings alone do not apply the remedy %q: --format sql, pyspark or scala writes it.", a.Action)
	}
	partitions := int(max(1, min(math.Ceil(bytes/float64(job.TargetSize)), math.MaxInt32-1)))
	why := fmt.Sprintf("%s of rows, in partitions of %s.", report.Size(bytes), report.Size(job.TargetSize))
	switch {
	case a.Action == report.AQE && partitions < judged:
		partitions, why = judged, "AQE finds skew by the median partition, so their number stays. It merges the small ones."
	case spreadsOutput(a) && partitions < judged:
		partitions, why = judged, "The salted pieces make many rows from few, so each needs a partition."
	case (a.Action == report.Salt || a.Action == report.Partitioner) && partitions != judged:
		why += fmt.Sprintf(" Write the remedy with --partitions %d to match.", partitions)
	}
	c.set(shufflePartitions, strconv.Itoa(partitions), "%s", why)
	if partitions > report.ExactPartitions {
		c.set(exactStatusesUpTo, strconv.Itoa(partitions), "With more partitions than this, AQE sees only average block sizes, and misses skew.")
	}
	// The sizes keep the ratio of Spark's defaults to auron's, unless the user or the prediction has set them.
	cluster, defaults := job.Cluster, report.DefaultJob()
	if a.Action != report.AQE && cluster.SkewThreshold == defaults.Cluster.SkewThreshold && cluster.AdvisorySize == defaults.Cluster.AdvisorySize {
		cluster.SkewThreshold, cluster.AdvisorySize = 2*min(job.TargetSize, math.MaxInt64/2), max(1, job.TargetSize/2)
	}
	c.line("\n# AQE splits the heavy partitions of a join, by their compressed size. It never splits a window or a grouping.")
	for _, s := range splitSettings(cluster) {
		c.line("%s %s", s.name, s.value)
	}
	c.set(coalesce, strconv.FormatBool(!spreadsOutput(a)), "Whether AQE merges partitions that read little.")
	c.set(adaptiveBroadcast, size(job.BroadcastLimit), "AQE broadcasts by the decoded size that it has measured.")
	return c
}

// planBroadcasts sets the threshold that Spark's planner compares with a table's files.
// sent is the table that should be broadcast, if any.
func (c *conf) planBroadcasts(sent *report.Skew, tables ...*report.Skew) {
	files := func(t *report.Skew) float64 { return float64(t.Table.Bytes) * t.Job.Scale }
	threshold := min(report.AutoBroadcast, tables[0].Job.BroadcastLimit)
	if sent != nil {
		threshold = max(threshold, int64(min(1.25*files(sent), report.LargestBroadcast))+1)
	}
	for _, t := range tables {
		if t != sent && files(t) <= float64(threshold) && decoded(t, t.Keys[0].Shuffle) > float64(t.Job.BroadcastLimit) {
			c.set(plannedBroadcast, "-1", "The planner goes by file size, and would broadcast a table that is %s decoded.", report.Size(decoded(t, t.Keys[0].Shuffle)))
			return
		}
	}
	c.set(plannedBroadcast, size(threshold), "The planner broadcasts by file size.")
}

func skewConf(r *report.Skew, a report.Advice) string {
	c := newConf(a, r, decoded(r, r.Keys[0].Shuffle))
	if a.Action == report.Broadcast {
		c.planBroadcasts(r, r)
	} else {
		c.planBroadcasts(nil, r)
	}
	return c.String()
}

func joinConf(r *report.Join, a report.Advice) string {
	c := newConf(a, r.Left, decoded(r.Left, r.Shuffle.Left)+decoded(r.Right, r.Shuffle.Right))
	c.planBroadcasts(map[report.Side]*report.Skew{report.Left: r.Left, report.Right: r.Right}[a.Side], r.Left, r.Right)
	return c.String()
}

// joinSettings returns the settings that a join's remedy relies on.
func joinSettings(r *report.Join, a report.Advice) []setting {
	var settings []setting
	if a.Partitions > 0 {
		settings = append(settings, setting{shufflePartitions, strconv.Itoa(a.Partitions)})
	}
	if a.Action == report.AQE {
		settings = append(settings, splitSettings(r.Left.Job.Cluster)...)
	}
	if spreadsOutput(a) {
		settings = append(settings, setting{coalesce, "false"})
	}
	return settings
}
