package advice

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sketch/key"
)

const (
	// skewFactor is how many times the median task's load counts as far more than the rest.
	skewFactor = 2
	// worthwhile is the most that a remedy may leave of the heaviest task.
	worthwhile = 0.8
	// modelKeys bounds the keys that a model follows one by one.
	modelKeys = 4096
)

// weight is a load on a task.
type weight struct{ rows, bytes float64 }

func (w weight) plus(o weight) weight  { return weight{w.rows + o.rows, w.bytes + o.bytes} }
func (w weight) minus(o weight) weight { return w.plus(o.times(-1)) }
func (w weight) times(f float64) weight {
	return weight{float64(w.rows * f), float64(w.bytes * f)} // converted, so that no processor fuses the operations
}

func (w weight) task() report.Task {
	return report.Task{Rows: whole(w.rows), Bytes: whole(w.bytes)}
}

func whole(f float64) int64 { return int64(math.Round(max(0, min(f, 1<<62)))) }

func byBytes(a, b weight) int { return cmp.Compare(a.bytes, b.bytes) }

func heaviest(loads []weight) weight { return slices.MaxFunc(loads, byBytes) }

func total(loads []weight) weight {
	var sum weight
	for _, w := range loads {
		sum = sum.plus(w)
	}
	return sum
}

// heavyKey is a key that a model follows.
type heavyKey struct {
	of        *side // whose types it has
	name      key.Name
	hot       bool
	partition int
	weight
	// pieces is how many a salt would cut it into, and copied is the part of
	// its weight that each piece would then have in full.
	pieces int
	copied weight
	alike  float64 // the share of its rows that agree in every salt column
	// In a join, sides has its weight on each, and output the rows that it makes if it explodes.
	sides  [2]weight
	output float64
	spread int // the side that a salt cuts
}

// value is not kept, since a report names few of the keys that are followed.
func (k *heavyKey) value() report.Value {
	return report.NewValue(k.of.Types, k.of.Types.Unpack(k.name))
}

func (k *heavyKey) label() string { return k.value().Label() }

func (k *heavyKey) kind() report.Kind { return k.of.kind(k.of.Types.Unpack(k.name)) }

// model is a shuffle: the load on each reducer, and the keys that make the most of it.
type model struct {
	job   report.Job
	loads []weight
	keys  []heavyKey // heaviest first
	// light, if set, returns further keys. None is hot or matters, so only a remedy that moves every key needs them.
	light func() []heavyKey
	// salted returns the reducer of a key that is shuffled together with a salt.
	salted func(k *heavyKey, salt int) int
	// forced is set when the user has chosen the remedy, which then treats
	// every hot key, however little that gains.
	forced bool
	// nullSafe is set if the keys are hashed as in a join on <=>.
	nullSafe bool
	before   report.Tasks // once advise has needed it
	middle   *weight      // once median has been asked for
}

func (m *model) target() float64 { return float64(m.job.TargetSize) }

func (m *model) median() weight {
	if m.middle == nil {
		sorted := slices.Clone(m.loads)
		slices.SortFunc(sorted, byBytes)
		m.middle = &sorted[(len(sorted)-1)/2]
	}
	return *m.middle
}

// uneven reports whether one task gets far more than the rest, at whatever size.
func (m *model) uneven() bool { return heaviest(m.loads).bytes > skewFactor*m.median().bytes }

func (m *model) skewed() bool { return m.uneven() && heaviest(m.loads).bytes > m.target() }

// fair returns the load that no task need exceed.
func (m *model) fair() float64 { return max(m.target(), total(m.loads).bytes/float64(len(m.loads))) }

// cures reports whether a remedy that leaves the given heaviest task is good enough.
func (m *model) cures(after weight) bool {
	return after.bytes <= max(m.target(), skewFactor*m.median().bytes)
}

// helps reports whether such a remedy is worth naming.
func (m *model) helps(after weight) bool {
	return m.forced || m.cures(after) || after.bytes <= worthwhile*heaviest(m.loads).bytes
}

// lightens reports whether some advice helps the heaviest task of a shuffle that is skewed.
func (m *model) lightens(a report.Advice) bool {
	return m.skewed() && m.helps(weight{bytes: float64(a.After.Bytes)})
}

// slight returns the most bytes that a key can have and be too small to unbalance a task.
func (m *model) slight() float64 { return m.fair() / 4 }

// matters reports whether a key is large enough to unbalance a task.
func (m *model) matters() func(*heavyKey) bool {
	least := m.slight()
	return func(k *heavyKey) bool { return k.bytes > least || k.output > 0 || m.forced && k.hot }
}

// pick returns the keys that pass a test.
func (m *model) pick(test func(*heavyKey) bool) []*heavyKey {
	var keys []*heavyKey
	for i := range m.keys {
		if test(&m.keys[i]) {
			keys = append(keys, &m.keys[i])
		}
	}
	return keys
}

// all returns every key that the model follows.
func (m *model) all() []*heavyKey {
	keys := m.pick(func(*heavyKey) bool { return true })
	if m.light != nil {
		light := m.light()
		for i := range light {
			keys = append(keys, &light[i])
		}
	}
	return keys
}

func isHot(k *heavyKey) bool { return k.hot }

// isPlaceholder reports whether a key is hot, and stands for no value.
func (k *heavyKey) isPlaceholder() bool { return k.hot && k.kind() != report.Ordinary }

// without returns the loads that are left when some keys stay out of the shuffle.
func (m *model) without(keys []*heavyKey) []weight {
	loads := slices.Clone(m.loads)
	for _, k := range keys {
		loads[k.partition] = loads[k.partition].minus(k.weight)
	}
	return loads
}

// reducer returns where a key would go with another number of partitions.
func (m *model) reducer(k *heavyKey, partitions int) int {
	types := k.of.Types
	if m.nullSafe {
		return types.NullSafe().Partition(types.NullSafeName(k.name), partitions)
	}
	return types.Partition(k.name, partitions)
}

// rest returns the load of the keys that the model does not follow.
func (m *model) rest() weight { return total(m.without(m.all())) }

// advise starts a piece of advice that leaves the given shuffle.
func (m *model) advise(action report.Action, after outcome, keys []*heavyKey, reason string, args ...any) report.Advice {
	if m.before.Count == 0 {
		before := m.unchanged()
		m.before = before.tasks(m.target())
	}
	a := report.Advice{
		Action: action, Reason: fmt.Sprintf(reason, args...), Before: heaviest(m.loads).task(), After: after.heaviest().task(),
		Effect: &report.Effect{Before: m.before, After: after.tasks(m.target())},
	}
	for _, k := range keys {
		a.Keys = append(a.Keys, report.Placement{Value: k.value()})
	}
	return a
}

// nothing is the advice to leave the job alone.
func (m *model) nothing(reason string, args ...any) report.Advice {
	return m.advise(report.None, m.unchanged(), nil, reason, args...)
}

// imbalance words the heaviest task's load beside the others'.
func (m *model) imbalance() string {
	size, median := heaviest(m.loads).bytes, m.median().bytes
	if median >= 1 {
		return fmt.Sprintf("%s, %s the median", report.Size(size), report.Times(size/median))
	}
	idle := 0
	for _, w := range m.loads {
		if w.bytes < 1 {
			idle++
		}
	}
	return fmt.Sprintf("%s, while %d of %d get nothing", report.Size(size), idle, len(m.loads))
}

// list words some keys, as "0, NULL and 3 more".
func list(keys []*heavyKey) string { return listAs(keys, (*heavyKey).label) }

func listAs[K any](keys []K, word func(K) string) string {
	const most = 3
	var words []string
	for _, k := range keys[:min(len(keys), most)] {
		words = append(words, word(k))
	}
	if len(keys) > most {
		words = append(words, fmt.Sprintf("%d more", len(keys)-most))
	}
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}

func weightOf(keys []*heavyKey) weight {
	var sum weight
	for _, k := range keys {
		sum = sum.plus(k.weight)
	}
	return sum
}
