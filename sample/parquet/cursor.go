package parquet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"sync/atomic"

	"github.com/parquet-go/parquet-go/format"

	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
)

var dictionaries atomic.Uint64

// NewDictionary returns a number for [key.Vector.Dictionary] that no other has.
func NewDictionary() uint64 { return dictionaries.Add(1) }

// Cursor reads a chunk from start to end. A Cursor may be opened again and
// again, which reuses its buffers. What it returns lasts until its next call.
//
// It counts in values, NULLs included, which are rows unless the column is repeated.
type Cursor struct {
	pages pageReader
	leaf  *Leaf
	as    key.Type

	unread int64 // values in the chunk's later pages
	left   int   // values in this page

	definitions, repetitions hybrid
	coded                    bool
	codes                    hybrid
	tuples                   tuples
	values                   valueDecoder

	dictionary       key.Vector
	dictionaryValues valueDecoder
	dictionaryPage   []byte
	dictionaryWide   key.Values

	wide          key.Values
	levels, index []uint32

	dictionaryAt int64 // the offset of a dictionary that was passed over, or -1
	locations    []format.PageLocation
	dry          bool // set in a Toucher
}

// Open starts on a chunk, whose values it will widen to the given type.
func (c *Cursor) Open(file io.ReaderAt, chunk Chunk, as key.Type) {
	c.pages.open(file, chunk)
	c.leaf, c.as, c.unread, c.left = chunk.Leaf, as, chunk.Values, 0
	c.dictionary, c.dictionaryAt, c.locations = key.Vector{}, -1, nil
	if c.leaf.physical == format.Boolean {
		c.dictionary = key.Vector{Values: key.Values{Words: []int64{0, 1}}, Dictionary: NewDictionary()}
	}
}

// Skim has an open Cursor expand only about the first so many bytes of a large page, and not test its checksum.
// Reading beyond them fails, as a damaged page would.
func (c *Cursor) Skim(bytes int) { c.pages.skim = bytes }

// Ready returns how many values the next call may take, which is at least one.
func (c *Cursor) Ready() (int, error) {
	_, err := c.seek(0)
	return c.left, err
}

// Dictionary returns the values to which the ready ones refer, or nil if the
// page stores them outright. It is the same for the whole chunk.
func (c *Cursor) Dictionary() *key.Vector {
	if c.coded {
		return &c.dictionary
	}
	return nil
}

// seek opens a page that has values left. It passes over whole pages unread
// while they lie within the next skip values, and returns what is left of skip.
func (c *Cursor) seek(skip int64) (int64, error) {
	for c.left == 0 {
		offset := c.pages.offset
		if err := c.pages.next(); err != nil {
			return 0, err
		}
		h := &c.pages.header
		n := int64(h.values())
		var err error
		switch c.unread -= n; {
		case c.unread < 0:
			err = errors.New("the pages hold more values than the footer declares")
		case h.Type == format.DictionaryPage && c.pages.sparse && c.dictionaryAt < 0:
			c.dictionaryAt = offset
			c.pages.skip()
		case h.Type == format.DictionaryPage:
			err = c.openDictionary()
		case h.Type != format.DataPage && h.Type != format.DataPageV2 && h.Type != format.IndexPage:
			err = fmt.Errorf("damaged page header: unknown page type %d", h.Type)
		case n <= skip:
			skip -= n
			c.pages.skip()
		default:
			err = c.openData()
		}
		if err != nil {
			return 0, err
		}
	}
	return skip, nil
}

func (c *Cursor) openDictionary() error {
	if c.dictionary.Dictionary != 0 {
		return errors.New("the column has a second dictionary")
	}
	if c.dry {
		c.dictionary.Dictionary = NewDictionary()
		return c.pages.touch()
	}
	page, err := c.pages.lastingBody(c.dictionaryPage)
	if err != nil {
		return err
	}
	c.dictionaryPage = page
	n := int(c.pages.header.Dictionary.NumValues)
	if c.pages.isCut {
		n = min(n, c.leaf.wholeValues(page))
	}
	if err := c.dictionaryValues.open(c.leaf, format.Plain, c.dictionaryPage, n); err != nil {
		return err
	}
	values, err := c.dictionaryValues.read(n)
	c.dictionary = key.Vector{Values: c.widen(&c.dictionaryWide, values), Dictionary: NewDictionary()}
	return err
}

func (c *Cursor) widen(buf *key.Values, values key.Values) key.Values {
	return key.WidenValues(buf, values, c.leaf.Type, c.as)
}

func (c *Cursor) openData() error {
	if err := c.fetchDictionary(); err != nil {
		return err
	}
	h := &c.pages.header
	if c.dry {
		c.left = h.values()
		return c.pages.touch()
	}
	levels, page, err := c.pages.body()
	if err != nil {
		return err
	}
	n := h.values()
	c.repetitions = hybrid{width: uint(bits.Len32(c.leaf.maxRepetition))}
	c.definitions = hybrid{width: uint(bits.Len32(c.leaf.maxDefinition))}
	if h.Type == format.DataPageV2 {
		c.repetitions.data, c.definitions.data = levels[:h.V2.RepetitionSize], levels[h.V2.RepetitionSize:]
	} else {
		if page, err = c.repetitions.openLevels(page, h.V1.RepetitionEncoding, n); err != nil {
			return err
		}
		if page, err = c.definitions.openLevels(page, h.V1.DefinitionEncoding, n); err != nil {
			return err
		}
	}
	c.left = n
	return c.openValues(h.encoding(), page)
}

func (c *Cursor) openValues(encoding format.Encoding, page []byte) (err error) {
	c.coded, c.codes = true, hybrid{width: 1}
	isBoolean := c.leaf.physical == format.Boolean
	switch {
	case isBoolean && encoding == format.Plain:
		c.codes = packedRun(page, 1)
	case isBoolean && encoding == format.RLE:
		if len(page) > 0 {
			_, err = c.codes.openLevels(page, encoding, 0)
		}
	case isBoolean:
		err = fmt.Errorf("the %s encoding of booleans is %w", encoding, ErrUnsupported)
	case !isCoded(encoding):
		c.coded = false
		err = c.values.open(c.leaf, encoding, page, c.left)
		c.values.partial = c.pages.partial
	case len(page) > 0 && page[0] > 32:
		err = errors.New("the page's dictionary codes are too wide")
	case len(page) > 0:
		c.codes = hybrid{width: uint(page[0]), data: page[1:]}
	}
	return err
}

// present passes over the levels of n values and returns how many are not NULL.
func (c *Cursor) present(n int) (int, error) {
	c.left -= n
	if c.leaf.maxDefinition == 0 {
		return n, nil
	}
	return c.definitions.count(n, c.leaf.maxDefinition)
}

// Tally takes up to the given number of values, for as long as they refer to the
// Dictionary, and returns how many. It adds one to counts at each one's place
// in it. The last count, one past those, is NULL's.
func (c *Cursor) Tally(most int, counts []uint32) (taken int, err error) {
	null := len(counts) - 1
	defer func() { err = cmp.Or(err, c.tuples.flush(counts[:null])) }()
	for taken < most {
		n, err := c.Ready()
		if err != nil || !c.coded {
			return taken, err
		}
		if taken == 0 || c.codes.width != c.tuples.width {
			if err := c.tuples.flush(counts[:null]); err != nil {
				return taken, err
			}
			c.tuples.suit(c.codes.width, most-taken)
		}
		n = min(n, most-taken)
		present, err := c.present(n)
		if err == nil {
			counts[null] += uint32(n - present)
			err = c.codes.tally(present, counts[:null], &c.tuples)
		}
		if taken += n; err != nil {
			return taken, err
		}
	}
	return taken, nil
}

// ReadPresent takes n ready values and returns those that are not NULL.
func (c *Cursor) ReadPresent(n int) (key.Vector, error) {
	present, err := c.present(n)
	if err != nil {
		return key.Vector{}, err
	}
	return c.readValues(present)
}

// Read takes n ready values.
func (c *Cursor) Read(n int) (key.Vector, error) {
	c.left -= n
	if defined := c.leaf.maxDefinition; defined == 0 || c.definitions.skipRepeats(n, defined) {
		return c.readValues(n)
	}
	c.levels = kernel.Resize(c.levels, n)
	if err := c.definitions.read(c.levels); err != nil {
		return key.Vector{}, err
	}
	// Each level becomes its value's rank among those present, or all ones for NULL.
	ranks, defined, present := c.levels, c.leaf.maxDefinition, uint32(0)
	for i, level := range ranks {
		here := bit(level == defined)
		ranks[i] = present | (here - 1)
		present += here
	}
	v, err := c.readValues(int(present))
	if err != nil || int(present) == n {
		return v, err
	}
	for i, rank := range ranks {
		ranks[i] = min(rank, present)
	}
	if c.coded {
		c.index = append(c.index, uint32(v.Len()))
		for i, rank := range ranks {
			ranks[i] = c.index[rank]
		}
	}
	v.Index = ranks
	return v, nil
}

// readValues reads n values that are not NULL.
func (c *Cursor) readValues(n int) (key.Vector, error) {
	if !c.coded {
		values, err := c.values.read(n)
		return key.Vector{Values: c.widen(&c.wide, values)}, err
	}
	c.index = kernel.Resize(c.index, n)
	if err := c.codes.read(c.index); err != nil {
		return key.Vector{}, err
	}
	v := c.dictionary
	if n > 0 && int(c.codes.greatest) >= v.Len() {
		return key.Vector{}, errBadCode
	}
	v.Index = c.index
	return v, nil
}

// ReadLevels takes as many ready values as the slices are long. It stores
// their levels, and returns the values that are not NULL.
func (c *Cursor) ReadLevels(definitions, repetitions []uint32) (key.Vector, error) {
	c.left -= len(definitions)
	if err := errors.Join(c.definitions.readLevels(definitions), c.repetitions.readLevels(repetitions)); err != nil {
		return key.Vector{}, errShortPage
	}
	present := 0
	for _, level := range definitions {
		present += int(bit(level == c.leaf.maxDefinition))
	}
	return c.readValues(present)
}

// Skip passes over n values, which must not be the chunk's last. Pages that
// they cover are neither read nor decompressed.
func (c *Cursor) Skip(n int64) (err error) {
	for n > 0 {
		if n, err = c.seek(n); err != nil {
			return err
		}
		if take := min(n, int64(c.left)); c.dry || take == int64(c.left) { // no later value needs these decoded
			n, c.left = n-take, c.left-int(take)
			continue
		}
		take := int(min(n, 4096))
		n -= int64(take)
		present, err := c.present(take)
		if err != nil {
			return err
		}
		if c.coded {
			err = c.codes.skip(present)
		} else {
			err = c.values.skip(present)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
