package spill

import (
	"encoding/binary"

	"github.com/auron/auron/sketch/key"
)

// Packer holds values in few bytes, to be taken in the order in which they
// were put. It trusts its bytes, which never leave the process.
type Packer struct {
	Bytes []byte
	// Last is for a record to leave something for the next in the same Bytes, which may have the same.
	Last any

	shared  []any
	numbers map[any]int64 // of the shared
}

// Over returns a Packer from which to take bytes that p once had.
func (p *Packer) Over(bytes []byte) *Packer { return &Packer{Bytes: bytes, shared: p.shared} }

// Put appends numbers.
func (p *Packer) Put(numbers ...int64) {
	for _, n := range numbers {
		p.Bytes = binary.AppendVarint(p.Bytes, n)
	}
}

// Take removes the first number.
func (p *Packer) Take() int64 {
	n, size := binary.Varint(p.Bytes)
	p.Bytes = p.Bytes[size:]
	return n
}

// PutFlags appends a byte for each flag.
func (p *Packer) PutFlags(flags ...bool) {
	for _, set := range flags {
		if p.Bytes = append(p.Bytes, 0); set {
			p.Bytes[len(p.Bytes)-1] = 1
		}
	}
}

// TakeFlag removes the first flag.
func (p *Packer) TakeFlag() bool { return p.Take() != 0 }

// PutStrings appends strings.
func (p *Packer) PutStrings(texts ...string) {
	for _, s := range texts {
		p.Put(int64(len(s)))
		p.Bytes = append(p.Bytes, s...)
	}
}

// TakeString removes the first string.
func (p *Packer) TakeString() string {
	n := p.Take()
	s := string(p.Bytes[:n])
	p.Bytes = p.Bytes[n:]
	return s
}

// PutValues appends values.
func (p *Packer) PutValues(values ...key.Value) {
	for _, v := range values {
		p.PutFlags(v.Null)
		p.Put(v.Word)
		p.PutStrings(v.Bytes)
	}
}

// TakeValue removes the first value.
func (p *Packer) TakeValue() key.Value {
	return key.Value{Null: p.TakeFlag(), Word: p.Take(), Bytes: p.TakeString()}
}

// PutExtent appends an extent.
func (p *Packer) PutExtent(e Extent) { p.Put(e.offset, int64(e.size)) }

// TakeExtent removes the first extent.
func (p *Packer) TakeExtent() Extent { return Extent{p.Take(), int(p.Take())} }

// PutShared appends something comparable that many records have, such as a pointer. That stays in memory.
func (p *Packer) PutShared(v any) {
	number, known := p.numbers[v]
	if !known {
		if number = int64(len(p.shared)); number == 0 {
			p.numbers = map[any]int64{}
		}
		p.numbers[v], p.shared = number, append(p.shared, v)
	}
	p.Put(number)
}

// TakeShared removes what PutShared appended.
func TakeShared[T any](p *Packer) T {
	v, _ := p.shared[p.Take()].(T) // a nil interface has no type
	return v
}

// PutSlice appends some items, by way of a function that appends one.
func PutSlice[T any](p *Packer, items []T, put func(T)) {
	p.Put(int64(len(items)))
	for _, item := range items {
		put(item)
	}
}

// TakeSlice removes what PutSlice appended. It returns nil for no items.
func TakeSlice[T any](p *Packer, take func() T) (items []T) {
	if n := p.Take(); n > 0 {
		items = make([]T, n)
	}
	for i := range items {
		items[i] = take()
	}
	return items
}
