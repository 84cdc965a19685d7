package spill

import (
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
)

const (
	// RunLength is the most items of a [List] that are unpacked at once. A shorter list is a plain slice.
	RunLength = 1 << 13
	// ListRoom is how many bytes of packed items a List keeps in memory.
	ListRoom = 4 << 20

	// blockLength items are compressed together.
	blockLength = 64
	runBlocks   = RunLength / blockLength
)

// Record is an item that can be packed. Unpack ignores its receiver.
type Record[T any] interface {
	Pack(*Packer)
	Unpack(*Packer) T
}

// List is a sequence of any length in bounded memory. The zero value is empty.
// Once it is complete it may be read concurrently.
//
// If its temporary file cannot be written, every later read fails.
type List[T Record[T]] struct {
	blocks []Extent
	rest   []T // less than a run, and less than a block if there are any
	buffer []byte
	file   File
	packer Packer
}

// Len returns the number of items.
func (l *List[T]) Len() int { return len(l.blocks)*blockLength + len(l.rest) }

// Append adds an item.
func (l *List[T]) Append(item T) {
	if l.rest = append(l.rest, item); len(l.rest) < blockLength || len(l.rest) < RunLength && l.blocks == nil {
		return
	}
	l.file.Room = ListRoom
	for block := range slices.Chunk(l.rest, blockLength) {
		l.packer.Bytes, l.packer.Last = l.packer.Bytes[:0], nil
		for i := range block {
			block[i].Pack(&l.packer)
		}
		l.buffer = s2.EncodeSnappy(l.buffer[:cap(l.buffer)], l.packer.Bytes)
		at, _ := l.file.Write(l.buffer) // which keeps its error
		l.blocks = append(l.blocks, at)
	}
	if l.rest = l.rest[:0]; cap(l.rest) > blockLength {
		l.rest = make([]T, 0, blockLength)
	}
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// unpack returns the items of some blocks.
func (l *List[T]) unpack(blocks []Extent) ([]T, error) {
	bytes := buffers.Get().(*[]byte)
	defer buffers.Put(bytes)
	items := make([]T, 0, len(blocks)*blockLength)
	for _, at := range blocks {
		compressed, err := l.file.Read(at)
		if err != nil {
			return nil, err
		}
		if *bytes, err = s2.Decode(*bytes, compressed); err != nil {
			return nil, failure(err)
		}
		var item T
		for p := l.packer.Over(*bytes); len(p.Bytes) > 0; {
			items = append(items, item.Unpack(p))
		}
	}
	return items, nil
}

// At returns the i'th item.
func (l *List[T]) At(i int) (item T, err error) {
	err = l.Range(i, i+1, func(found *T) error {
		item = *found
		return nil
	})
	return item, err
}

// Each visits the items in order, until visit fails. That must not change them.
func (l *List[T]) Each(visit func(item *T) error) error { return l.Range(0, l.Len(), visit) }

// Range is Each for the items from one index to before another.
func (l *List[T]) Range(from, to int, visit func(item *T) error) error {
	return l.walk(from, to, 1, func(items []T) error {
		for i := range items {
			if err := visit(&items[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

// Runs is Each for up to [RunLength] items at a time.
func (l *List[T]) Runs(visit func(run []T) error) error { return l.walk(0, l.Len(), runBlocks, visit) }

// walk visits a range, so many blocks at a time.
func (l *List[T]) walk(from, to, atOnce int, visit func([]T) error) (err error) {
	for err = failure(l.file.err); from < to && err == nil; {
		block, items := min(from/blockLength, len(l.blocks)), l.rest
		if block < len(l.blocks) {
			if items, err = l.unpack(l.blocks[block:min(block+atOnce, len(l.blocks))]); err != nil {
				return err
			} else if block+atOnce > len(l.blocks) {
				items = append(items, l.rest...)
			}
		}
		start := block * blockLength
		end := min(to, start+len(items))
		err, from = visit(items[from-start:end-start]), end
	}
	return err
}
