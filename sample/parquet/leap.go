package parquet

import (
	"errors"
	"io"
	"sort"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// maxIndexSize is the largest offset index that is used.
const maxIndexSize = 16 << 20

type offsetIndex struct {
	Pages thrift.Slice[format.PageLocation] `thrift:"1,required"`
}

// Position returns how many values have been taken or skipped.
func (c *Cursor) Position() int64 { return c.pages.chunk.Values - c.unread - int64(c.left) }

// Reattach makes the Cursor read on from another handle of the same file.
func (c *Cursor) Reattach(file io.ReaderAt) { c.pages.file = file }

// Leap is [Cursor.Skip] to a position, for a sample of a column that is not
// repeated. It goes by the offset index where there is one, and reads the
// dictionary only when a page refers to it.
//
// No checksum covers that index, so a scan of every row does without.
func (c *Cursor) Leap(to int64) error {
	c.pages.sparse = true
	if passed := c.Position() + int64(c.left); to > passed {
		pages, err := c.pageLocations()
		if err != nil {
			return err
		}
		if i := sort.Search(len(pages), func(i int) bool { return pages[i].FirstRowIndex > to }) - 1; i >= 0 && pages[i].FirstRowIndex > passed {
			if chunk := c.pages.chunk; pages[0].Offset > chunk.Offset {
				c.dictionaryAt = chunk.Offset
			}
			c.pages.moveTo(pages[i].Offset)
			c.unread, c.left = c.pages.chunk.Values-pages[i].FirstRowIndex, 0
		}
	}
	return c.Skip(to - c.Position())
}

// pageLocations returns the chunk's offset index, or nothing if it has none
// that makes sense: the pages' headers tell the same.
func (c *Cursor) pageLocations() ([]format.PageLocation, error) {
	chunk := &c.pages.chunk
	if chunk.indexSize == 0 {
		return c.locations, nil
	}
	data := make([]byte, chunk.indexSize)
	chunk.indexSize = 0
	if err := readFull(c.pages.file, data, chunk.indexOffset); err != nil {
		return nil, err
	}
	var index offsetIndex
	if _, err := c.pages.thrift.decode(data, &index); err == nil && chunk.isLaidOut(index.Pages) {
		c.locations = index.Pages
	}
	return c.locations, nil
}

func (c *Chunk) isLaidOut(pages []format.PageLocation) bool {
	last := format.PageLocation{Offset: c.Offset - 1, FirstRowIndex: -1}
	for i, page := range pages {
		if page.Offset <= last.Offset || page.FirstRowIndex <= last.FirstRowIndex || i == 0 && page.FirstRowIndex != 0 {
			return false
		}
		last = page
	}
	return last.Offset < c.Offset+c.Size && last.FirstRowIndex < c.Values
}

// fetchDictionary goes back for a dictionary that was passed over, if the page at hand refers to it.
func (c *Cursor) fetchDictionary() error {
	if c.dictionaryAt < 0 || c.dictionary.Dictionary != 0 || !isCoded(c.pages.header.encoding()) {
		return nil
	}
	header, offset := c.pages.header, c.pages.offset
	c.pages.moveTo(c.dictionaryAt)
	if err := c.pages.next(); err != nil {
		return err
	}
	if c.pages.header.Type != format.DictionaryPage {
		return errors.New("the offset index does not fit the pages")
	}
	if err := c.openDictionary(); err != nil {
		return err
	}
	c.pages.moveTo(offset)
	c.pages.header = header
	return nil
}

func isCoded(encoding format.Encoding) bool {
	return encoding == format.PlainDictionary || encoding == format.RLEDictionary //nolint:staticcheck // Spark still writes the old name
}

func (h *pageHeader) encoding() format.Encoding {
	if h.Type == format.DataPageV2 {
		return h.V2.Encoding
	}
	return h.V1.Encoding
}
