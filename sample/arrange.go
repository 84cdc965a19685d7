package sample

import (
	"github.com/auron/auron/sample/filter"
	"github.com/auron/auron/sketch/key"
	"github.com/auron/auron/sketch/spill"
)

// arrange puts like row groups side by side, which makes strata uniform. Where
// the rows are sorted, in the table or in each file, that is the order of the
// bounds. Where most bounds overlap they say nothing, and the files' order is
// better: it keeps together a burst, or a hash partition.
func (p *Plan) arrange(groups *spill.List[rowGroup], ends *bounds) (*spill.List[rowGroup], error) {
	column := p.keyColumns[0][0]
	compare := p.columns[column].typ.Compare
	apart, err := ends.pairsApart(compare)
	if pairs := float64(groups.Len()) * float64(groups.Len()) / 2; err != nil || apart < pairs/4 {
		return groups, err
	}
	sorted := new(spill.List[rowGroup])
	return sorted, groups.Sorted(func(g, h *rowGroup) int {
		a, b := &g.chunks[column].stats, &h.chunks[column].stats
		switch {
		case a.Bounded && b.Bounded && a.Low != b.Low:
			return compare(a.Low, b.Low)
		case a.Bounded && b.Bounded:
			return compare(a.High, b.High)
		case a.Bounded:
			return -1
		case b.Bounded:
			return 1
		}
		return 0
	}, func(g *rowGroup) error {
		sorted.Append(*g)
		return nil
	})
}

// bound is the low or the high end of a row group's values.
type bound struct {
	key.Value
	isHigh bool
}

func (b bound) Pack(p *spill.Packer) {
	p.PutValues(b.Value)
	p.PutFlags(b.isHigh)
}

func (bound) Unpack(p *spill.Packer) bound { return bound{p.TakeValue(), p.TakeFlag()} }

// bounds is those of some row groups, in the first column of the key.
type bounds struct{ spill.List[bound] }

func (l *bounds) add(stats *filter.Stats) {
	if stats.Bounded {
		l.Append(bound{stats.Low, false})
		l.Append(bound{stats.High, true})
	}
}

// pairsApart counts the pairs of row groups whose values share at most an end.
func (l *bounds) pairsApart(compare func(a, b key.Value) int) (apart float64, err error) {
	var ended float64
	err = l.Sorted(func(a, b *bound) int {
		if order := compare(a.Value, b.Value); order != 0 || a.isHigh == b.isHigh {
			return order
		} else if a.isHigh {
			return -1
		}
		return 1
	}, func(b *bound) error {
		if b.isHigh {
			ended++
		} else {
			apart += ended
		}
		return nil
	})
	return apart, err
}
