package sketch

import "github.com/auron/auron/sketch/kernel"

// Footprint returns about how many bytes the Builder holds, or has lately handed over in a [Heavy].
func (b *Builder) Footprint() int {
	const cellBytes = 4 + 8 + 4 // a block's count and owner, and the count-min's counter
	return cells*cellBytes + kernel.Footprint(b.counters.bySpark) + b.hasher.Footprint() +
		kernel.Footprint(b.block.hashes) + kernel.Footprint(b.block.weights) + b.block.named.footprint() +
		b.sampled.footprint() + kernel.Footprint(b.registers.risers) + b.heavy.footprint() + b.handedOver
}

// Footprint returns about how many bytes the Recounter holds.
func (r *Recounter) Footprint() int { return r.hasher.Footprint() + r.counts.footprint() }

func (l *list[T]) footprint() int { return kernel.Footprint(l.entries) + cap(l.names) }

func (t *tally[T]) footprint() int { return t.list.footprint() + kernel.Footprint(t.slots) }
