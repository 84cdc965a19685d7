package sketch

import (
	"encoding/binary"
	"slices"

	"github.com/auron/auron/sketch/column"
	"github.com/auron/auron/sketch/key"
)

// keySections are read in this order, so each may rely on those before it.
var keySections = []section[Profile]{
	{"PROF", nil, (*Profile).writeHeader, (*Profile).readHeader},
	{"CELL", nil, (*Profile).writeCells, (*Profile).readCells},
	{"HYLL", nil, (*Profile).writeRegisters, (*Profile).readRegisters},
	{"KEYS", nil, (*Profile).writeSample, (*Profile).readSample},
	{"CAND", nil, (*Profile).writeCandidates, (*Profile).readCandidates},
	{"LEDG", func(p *Profile) bool { return p.listed().ledger != nil }, (*Profile).writeLedger, (*Profile).readLedger},
	{"EXCT", func(p *Profile) bool { return len(p.recounted.entries) > 0 }, (*Profile).writeRecounted, (*Profile).readRecounted},
	{"SAMP", (*Profile).IsSampled, (*Profile).writeInference, (*Profile).readInference},
}

// keyHeader is a key's first section. Its names, and those in the types that
// it holds, are part of the format.
type keyHeader struct {
	Columns     []string
	Types       key.Types
	SaltColumns []string
	Record      Record
	Partitions  int
	Rows, Nulls int64
}

func (p *Profile) writeHeader(w *writer) {
	w.header(keyHeader{p.Columns, p.Types, p.SaltColumns, p.Record, p.partitions, p.rows, p.nulls})
}

func (p *Profile) readHeader(r *reader) {
	var h keyHeader
	r.header(&h)
	r.require(len(h.Types) > 0 && len(h.Types) == len(h.Columns) && !slices.ContainsFunc(h.Types, isNoType))
	r.require(h.Partitions >= 1 && h.Partitions <= MaxPartitions && h.Nulls >= 0 && h.Nulls <= h.Rows && h.Rows <= maxRows && h.Record.isValid())
	// Recipes write these names into code as they are.
	for _, name := range slices.Concat(h.Columns, h.SaltColumns) {
		paths, err := column.ParseList(name)
		r.require(err == nil && len(paths) == 1 && paths[0].String() == name)
	}
	p.Columns, p.Types, p.SaltColumns, p.Record = h.Columns, h.Types, h.SaltColumns, h.Record
	p.partitions, p.rows, p.nulls = h.Partitions, h.Rows, h.Nulls
}

func isNoType(t key.Type) bool {
	if t.Kind == key.Decimal {
		return t.Precision == 0 || t.Scale > t.Precision
	}
	return t.Kind > key.UUID || t != key.Type{Kind: t.Kind}
}

func (p *Profile) writeCells(w *writer) {
	w.numbers(p.firstRow()[:])
	w.numbers(p.counters.bySpark)
}

func (p *Profile) readCells(r *reader) {
	// Each cell takes a byte in the file, which must be there before they are allocated.
	if r.require(len(r.data) >= cells+fineCells(p.partitions)); r.failed {
		return
	}
	empty := New(nil, nil, p.partitions)
	p.counters, p.hll = empty.counters, empty.hll
	p.counters.byHash = new([cells]int64)
	r.numbers(p.counters.byHash[:], p.rows)
	r.require(r.numbers(p.counters.bySpark, p.rows) == p.rows)
}

// The library's form of a dense HLL is a header and then the registers. Only those are saved.
const hllHeaderSize = 8

func (p *Profile) writeRegisters(w *writer) {
	data, _ := p.hll.MarshalBinary() // it fails only for an invalid precision
	w.data = data[hllHeaderSize:]
}

func (p *Profile) readRegisters(r *reader) {
	empty, _ := p.hll.MarshalBinary()
	r.require(p.hll.UnmarshalBinary(append(empty[:hllHeaderSize], r.take(1<<hllPrecision)...)) == nil)
}

// writeList writes a count, the names end to end, and then each field of all the entries.
func writeList[T any](w *writer, l list[T], fields ...func(*T) *int64) {
	l = l.sorted()
	w.number(int64(len(l.entries)))
	names := make([]byte, 0, len(l.names))
	for i := range l.entries {
		names = append(names, l.name(&l.entries[i])...)
	}
	w.bytes(names)
	for _, field := range fields {
		for i := range l.entries {
			w.number(*field(&l.entries[i].value))
		}
	}
}

// readList reads a list of at most the given length.
func readList[T any](r *reader, types key.Types, most int, fields ...func(*T) *int64) (l list[T]) {
	l.entries = make([]entry[T], r.count(most, 1+len(fields)))
	l.names = r.bytes()
	var end uint32
	for i := 0; i < len(l.entries) && !r.failed; i++ {
		size := nameSize(types, l.names[end:])
		if r.require(size > 0); !r.failed {
			e := &l.entries[i]
			e.start, e.end, end = end, end+uint32(size), end+uint32(size)
			e.hash = types.Hash(l.name(e))
			r.require(i == 0 || l.entries[i-1].hash < e.hash)
		}
	}
	r.require(int(end) == len(l.names))
	for _, field := range fields {
		for i := range l.entries {
			if n, small := r.small(); !small {
				*field(&l.entries[i].value) = r.number(maxRows)
			} else if n != 0 {
				*field(&l.entries[i].value) = n
			}
		}
	}
	if r.failed {
		return list[T]{}
	}
	return l
}

// nameSize returns the bytes of the name with which some data starts, or zero if it is not one of the types.
func nameSize(types key.Types, data []byte) (size int) {
	for _, t := range types {
		n, at := binary.Uvarint(data[size:])
		if at <= 0 || at > 1 && data[size+at-1] == 0 || n > uint64(len(data)-size-at)+1 {
			return 0
		}
		if size += at; n == 0 {
			continue
		}
		switch n--; {
		case t.Kind == key.Void, !t.IsBytes() && n != 8, t.Kind == key.UUID && n != 16, t.IsWideDecimal() && n == 0:
			return 0
		}
		size += int(n)
	}
	return size
}

func itself(n *int64) *int64 { return n }

func (p *Profile) writeSample(w *writer) {
	w.word(p.sample.limit)
	writeList(w, p.sample.list, itself)
}

func (p *Profile) readSample(r *reader) {
	s := &p.sample
	s.limit = r.word()
	s.list = readList(r, p.Types, ExactKeys, itself)
	p.limit.Store(s.limit)
	rest := p.rows
	if len(p.Types) == 1 {
		rest -= p.nulls
	}
	for i := range s.entries {
		e := &s.entries[i]
		rest -= e.value
		r.require(e.value > 0 && rest >= 0 && !p.isLoneNull(s.name(e)))
	}
	if s.complete() {
		r.require(rest == 0)
	} else {
		r.require(len(s.entries) == ExactKeys && s.entries[ExactKeys-1].hash == s.limit)
	}
}

var candidateFields = []func(*candidate) *int64{
	func(k *candidate) *int64 { return &k.rows },
	func(k *candidate) *int64 { return &k.covered },
	func(k *candidate) *int64 { return &k.credit },
	func(k *candidate) *int64 { return &k.peak },
	func(k *candidate) *int64 { return &k.runs },
	func(k *candidate) *int64 { return &k.lastGroup },
}

func (p *Profile) writeCandidates(w *writer) {
	c := p.listed()
	w.number(c.slack)
	w.number(c.runs)
	writeList(w, c.list, candidateFields...)
}

func (p *Profile) readCandidates(r *reader) {
	c := &p.candidates
	c.slack, c.runs = r.number(p.rows), r.number(p.rows)
	c.list = readList(r, p.Types, maxCandidates, candidateFields...)
	rest := p.rows
	for i := range c.entries {
		k := &c.entries[i].value
		rest -= k.rows
		r.require(rest >= 0 && k.credit > 0 && k.covered <= c.slack && max(k.credit, k.peak, k.runs) <= k.rows)
	}
}

func (p *Profile) writeLedger(w *writer) {
	for i := range p.candidates.ledger.cells {
		w.numbers(p.candidates.ledger.cells[i][:])
	}
}

func (p *Profile) readLedger(r *reader) {
	l := new(ledger)
	for i := range l.cells {
		rows := r.numbers(l.cells[i][:], p.rows)
		r.require(i == 0 || rows == l.rows)
		l.rows = rows
	}
	p.candidates.ledger = l
}

// Recounted keys are known by their hashes alone.
func (p *Profile) writeRecounted(w *writer) {
	w.number(int64(len(p.recounted.entries)))
	for _, e := range p.recounted.sorted().entries {
		w.word(e.hash)
		w.number(e.value)
	}
}

func (p *Profile) readRecounted(r *reader) {
	for range r.count(ExactKeys+maxCandidates, 9) {
		*p.recounted.upsert(r.word(), nil) = r.number(p.rows)
	}
}
