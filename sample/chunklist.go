package sample

import (
	"github.com/auron/auron/sample/filter"
	"github.com/auron/auron/sketch/spill"
)

// longestBounds is the most bytes of a chunk's bounds that a chunkList keeps.
const longestBounds = 32

// chunkList is the stored chunks of one column, packed.
// The lists of a table's columns share a file, and one limit on their memory.
type chunkList struct {
	spilled []spill.Extent // the first chunks
	packed  spill.Packer   // the others

	present, bytes int64 // the values that may not be NULL, and their size before compression
}

// add appends the chunk of a row group, whose number is above those before it.
// It returns the bytes that this takes.
func (l *chunkList) add(number int, c chunk) int {
	before := len(l.packed.Bytes)
	c.stats.Bounded = c.stats.Bounded && len(c.stats.Low.Bytes)+len(c.stats.High.Bytes) <= longestBounds
	l.packed.Put(int64(number))
	if c.pack(&l.packed); !c.stats.OnlyNulls {
		l.present, l.bytes = l.present+c.Values-max(c.Nulls, 0), l.bytes+c.Uncompressed
	}
	return len(l.packed.Bytes) - before
}

// moveTo moves the chunks out of memory.
func (l *chunkList) moveTo(s *spill.File) error {
	at, err := s.Write(l.packed.Bytes)
	l.spilled, l.packed.Bytes = append(l.spilled, at), l.packed.Bytes[:0]
	return err
}

// meanBytes returns about the size of a value, or less if a dictionary holds them.
func (l *chunkList) meanBytes() int64 { return l.bytes / max(l.present, 1) }

// reader returns a function that gives the column's chunk in each of some row groups, which are in order.
func (l *chunkList) reader(from *spill.File, of *scanColumn) func(*rowGroup) (chunk, error) {
	var c chunk
	p, number, parts := l.packed.Over(nil), 0, 0
	return func(g *rowGroup) (_ chunk, err error) {
		for number < g.number && parts <= len(l.spilled)+1 && err == nil {
			switch {
			case len(p.Bytes) > 0:
				number, c = int(p.Take()), unpackChunk(p)
				continue
			case parts < len(l.spilled):
				p.Bytes, err = from.Read(l.spilled[parts])
			case parts == len(l.spilled):
				p.Bytes = l.packed.Bytes
			}
			parts++
		}
		if number != g.number {
			return chunk{stats: filter.StatsOf(of.constant(g.file))}, err
		}
		return c, nil
	}
}
