package advice

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sketch"
)

const (
	// With more than report.ExactPartitions reducers, a map task reports the size of
	// a block only from accurateBlock bytes, and an average for the others.
	accurateBlock = 100 << 20
	// mergedPieces is how many times the wanted size two pieces may have together, and still be left as one.
	mergedPieces = 1.2
)

// aqe is what adaptive query execution would do with a join's shuffle.
type aqe struct {
	report.AQEPrediction
	shares [2][]float64 // of each side's rows in each reducer, those that its largest piece gets
	reread float64      // rows
}

// cutter follows AQE's rule for one side of a join, at one size of a compressed record.
type cutter struct {
	*joinModel
	side      int
	sizes     []float64 // of each reducer, compressed
	threshold float64   // above which a reducer is skewed
	piece     float64   // the wanted size
	blocks    []float64 // of each reducer's rows, the most that come from one map task
}

func (m *joinModel) newCutter(i int, record float64) *cutter {
	c, settings := &cutter{joinModel: m, side: i}, m.model.job.Cluster
	keyBytes := min(m.sides[i].compressedRecord().key, m.sides[i].record-record)
	for _, load := range m.sideLoads[i] {
		c.sizes = append(c.sizes, load.rows*(record+keyBytes))
	}
	for _, k := range m.pick(isHot) {
		c.sizes[k.partition] -= float64(k.sides[i].rows * keyBytes)
	}
	sizes := slices.Sorted(slices.Values(c.sizes))
	median := max(1, (sizes[len(sizes)/2]+sizes[(len(sizes)-1)/2])/2)
	c.threshold = max(float64(settings.SkewThreshold), settings.SkewFactor*median)
	var sum, n float64
	for _, size := range sizes {
		if size <= c.threshold {
			sum, n = sum+size, n+1
		}
	}
	c.piece = max(float64(settings.AdvisorySize), sum/max(n, 1))
	c.blocks = slices.Repeat([]float64{1 / m.sides[i].mapTasks()}, len(m.loads))
	for _, k := range m.pick(isHot) {
		if rows := m.sideLoads[i][k.partition].rows; rows > 0 {
			c.blocks[k.partition] = max(c.blocks[k.partition], m.sides[i].blockShare(k.name)*k.sides[i].rows/rows)
		}
	}
	return c
}

// obstacles returns every reason why a reducer stays whole.
func (c *cutter) obstacles(at int) []report.Obstacle {
	obstacles := []report.Obstacle{}
	add := func(o report.Obstacle, holds bool) {
		if holds {
			obstacles = append(obstacles, o)
		}
	}
	add(report.JoinType, !c.splits[c.side])
	add(report.Threshold, c.sizes[at] <= max(c.threshold, mergedPieces*c.piece))
	add(report.OneMapTask, c.blocks[at] > clustered)
	add(report.ManyPartitions, len(c.loads) > report.ExactPartitions && c.blocks[at]*c.sizes[at] < accurateBlock)
	add(report.ExtraShuffle, c.spec.KeyReused)
	return obstacles
}

// share returns the part of a reducer that its largest piece gets.
func (c *cutter) share(at int) float64 {
	if len(c.obstacles(at)) > 0 {
		return 1
	}
	return max(c.blocks[at], c.piece/c.sizes[at])
}

func (m *joinModel) predictAQE() aqe {
	at := slices.Index(m.loads, heaviest(m.loads))
	if keys := m.exploding(); len(keys) > 0 && !m.skewed() {
		at = keys[0].partition
	}
	heavy := (&heavyKey{sides: [2]weight{m.sideLoads[left][at], m.sideLoads[right][at]}}).heavier()
	var p aqe
	var cutters [2]*cutter
	for i, s := range m.sides {
		cutters[i] = m.newCutter(i, s.compressedRecord().estimate)
	}
	for reducer := range m.loads {
		for i, c := range cutters {
			share := c.share(reducer)
			p.shares[i] = append(p.shares[i], share)
			p.reread += float64(m.sideLoads[1-i][reducer].rows * (math.Ceil(1/share) - 1))
		}
	}
	c, record := cutters[heavy], m.sides[heavy].compressedRecord()
	low, high := m.newCutter(heavy, record.low), m.newCutter(heavy, record.high)
	p.AQEPrediction = report.AQEPrediction{
		Splits: c.share(at) < 1, Certain: (low.share(at) < 1) == (high.share(at) < 1),
		Partition: at, Side: sideNames[heavy], Pieces: int(min(math.Ceil(1/c.share(at)), math.MaxInt32)), Obstacles: c.obstacles(at),
		CompressedBytes: sketch.Estimate{Estimate: whole(c.sizes[at]), Low: whole(low.sizes[at]), High: whole(high.sizes[at])},
	}
	p.Reason = c.explain(p.AQEPrediction)
	return p
}

func (c *cutter) explain(p report.AQEPrediction) string {
	size := fmt.Sprintf("about %s compressed (%s to %s)",
		report.Size(p.CompressedBytes.Estimate), report.Size(p.CompressedBytes.Low), report.Size(p.CompressedBytes.High))
	will := "AQE will"
	if !p.Certain {
		will += " probably"
	}
	const exactSizes = "start Spark with spark.shuffle.accurateBlockSkewedFactor=5, or raise spark.shuffle.minNumPartitionsToHighlyCompress"
	var reasons []string
	for _, o := range p.Obstacles {
		reasons = append(reasons, map[report.Obstacle]string{
			report.JoinType:   fmt.Sprintf("It never splits the %s side of this type of join (%s).", p.Side, c.spec.How),
			report.Threshold:  fmt.Sprintf("The %s side sends it %s, and the threshold is %s.", p.Side, size, report.Size(max(c.threshold, mergedPieces*c.piece))),
			report.OneMapTask: "One map task holds most of its rows, and AQE cannot cut one map task's block.",
			report.ManyPartitions: "With over 2,000 partitions, map tasks report blocks under 100 MiB as their average, which hides the skew: " +
				exactSizes + ".",
			report.ExtraShuffle: "The job reuses the key's partitioning, so a split would cost an extra shuffle. " +
				"If the reuse comes after the join, spark.sql.adaptive.forceOptimizeSkewedJoin=true pays for it.",
		}[o])
	}
	if len(c.loads) > report.ExactPartitions && !slices.Contains(p.Obstacles, report.ManyPartitions) {
		reasons = append(reasons, "With over 2,000 partitions it sees only blocks of 100 MiB or more; for smaller ones, "+exactSizes+".")
	}
	lead := will + " not split the heaviest reducer."
	if p.Splits {
		lead = fmt.Sprintf("%s split the heaviest reducer, %s, into about %d pieces, unless the job also groups, windows or joins by this key just before or after.",
			will, size, p.Pieces)
	}
	return strings.Join(append([]string{lead}, reasons...), " ")
}
