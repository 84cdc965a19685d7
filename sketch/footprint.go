package sketch

import "github.com/auron/auron/sketch/kernel"

// Footprint is about how many bytes a [Sink] holds.
type Footprint struct {
	Own int
	// HandedOver is the keys taken from it since it was last asked, which may be waiting for their turn.
	HandedOver int
	// Shared is held once for all the sinks of a profile.
	Shared int
}

// Footprint counts the Builder and its profile.
func (b *Builder) Footprint() Footprint {
	const cellBytes = 4 + 8 + 4 // a block's count and owner, and the count-min's counter
	own := cells*cellBytes + kernel.Footprint(b.counters.bySpark) + b.hasher.Footprint() +
		kernel.Footprint(b.dense.totals) + kernel.Footprint(b.dense.block) +
		kernel.Footprint(b.block.Early) + kernel.Footprint(b.block.EarlyWeights) + b.block.named.footprint() +
		b.sampled.footprint() + b.heavy.footprint()
	size := Footprint{own, b.handedOver, b.profile.footprint()}
	b.handedOver = 0
	return size
}

// Footprint also counts the Sampler.
func (o *Observer) Footprint() Footprint {
	size := o.Builder.Footprint()
	size.Shared += int(o.sampler.size.Load())
	return size
}

// Footprint counts the Recounter and its profile.
func (r *Recounter) Footprint() Footprint {
	return Footprint{Own: r.hasher.Footprint() + r.counts.footprint(), Shared: r.profile.footprint()}
}

func (p *Profile) footprint() int {
	return int(p.sampleSize.Load()+p.candidatesSize.Load()) + kernel.Footprint(p.counters.bySpark)
}

func (l *list[T]) footprint() int { return kernel.Footprint(l.entries) + cap(l.names) }

func (t *tally[T]) footprint() int { return t.list.footprint() + kernel.Footprint(t.slots) }
