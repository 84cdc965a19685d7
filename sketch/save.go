package sketch

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/fxamacker/cbor/v2"
)

// section is one tagged part of a saved T. A reader skips a section that it
// does not know if the tag starts in lower case, and else refuses the file.
type section[T any] struct {
	tag string
	// present, unless nil, makes the section optional, and says whether a T has it.
	present func(*T) bool
	write   func(*T, *writer)
	read    func(*T, *reader)
}

// The first section of each list describes the T, and the others follow it.
var tableSections = []section[Table]{
	{"TABL", nil, (*Table).writeHeader, (*Table).readHeader},
	{"SIZE", nil, (*Table).writeSizes, (*Table).readSizes},
	{"MARK", nil, (*Table).writeMarks, (*Table).readMarks},
}

const (
	// maxRows bounds every count in a saved profile, so that sums of them cannot overflow.
	maxRows = 1 << 55
	// maxListed and maxHeaderSize bound the lists in a header, and the whole of it.
	maxListed     = 1 << 19
	maxHeaderSize = 32 << 20
)

// The modes fail only for invalid options. Paths and names need not be UTF-8.
var (
	headerEncoding = sync.OnceValue(func() cbor.EncMode {
		mode, _ := cbor.EncOptions{}.EncMode()
		return mode
	})
	headerDecoding = sync.OnceValue(func() cbor.DecMode {
		mode, _ := cbor.DecOptions{MaxArrayElements: maxListed, UTF8: cbor.UTF8DecodeInvalid}.DecMode()
		return mode
	})
)

func (w *writer) header(v any) {
	w.data, _ = headerEncoding().Marshal(v) // plain data always encodes
}

func (r *reader) header(v any) {
	r.require(len(r.data) <= maxHeaderSize && headerDecoding().Unmarshal(r.data, v) == nil)
	r.data = nil
}

// MarshalBinary returns the table's profile as a file. The same profile always gives the same bytes.
func (t *Table) MarshalBinary() ([]byte, error) {
	var body, header writer
	t.writeHeader(&header)
	if len(header.data) > maxHeaderSize || headerDecoding().Wellformed(header.data) != nil {
		return nil, errors.New("the table has too many partitions, locations or shards for a saved profile")
	}
	writeSections(&body, tableSections, t)
	for _, p := range t.Keys {
		if p.isAdapted() {
			return nil, errAdapted
		}
		writeSections(&body, keySections, p)
	}
	return seal(body.data)
}

func writeSections[T any](body *writer, sections []section[T], v *T) {
	for _, s := range sections {
		if s.present == nil || s.present(v) {
			var w writer
			s.write(v, &w)
			body.section(s.tag, w.data)
		}
	}
}

// UnmarshalBinary reads a saved profile. It trusts nothing in the file, and
// allocates at most a fixed multiple of its size. Errors wrap [ErrDamaged] or
// [ErrNewer], unless the file is no profile at all.
func (t *Table) UnmarshalBinary(file []byte) error {
	body, err := unseal(file)
	if err != nil {
		return err
	}
	r := &reader{data: body}
	var read Table
	if err := readSections(r, tableSections, &read); err != nil {
		return err
	}
	for len(r.data) > 0 || len(read.Keys) == 0 {
		p := new(Profile)
		if err := readSections(r, keySections, p); err != nil {
			return err
		}
		if read.Keys = append(read.Keys, p); p.partitions != read.Keys[0].partitions {
			return damaged("its keys differ in their partitions")
		}
	}
	*t = read
	return nil
}

// readSections fills a T from the sections up to the start of the next key.
func readSections[T any](body *reader, sections []section[T], v *T) error {
	payloads := make([][]byte, len(sections))
	for len(body.data) > 0 {
		rest := *body
		tag, payload := string(rest.take(tagSize)), rest.bytes()
		at := slices.IndexFunc(sections, func(s section[T]) bool { return s.tag == tag })
		if tag == keySections[0].tag && payloads[0] != nil {
			break
		}
		switch *body = rest; {
		case body.failed:
			return damaged("a section is cut short")
		case at >= 0 && payloads[at] != nil:
			return damaged("it has the section %s twice", tag)
		case at >= 0:
			payloads[at] = payload
		case tag[0] < 'a' || tag[0] > 'z':
			return fmt.Errorf("%w: it has a section %q", ErrNewer, tag)
		}
	}
	for i, s := range sections {
		if payloads[i] == nil && s.present != nil {
			continue
		}
		r := reader{data: payloads[i]}
		if s.read(v, &r); r.failed || len(r.data) > 0 {
			return damaged("its section %s is missing or invalid", s.tag)
		}
	}
	return nil
}

// tableHeader is a table's first section. Its names, and those in the types
// that it holds, are part of the format.
type tableHeader struct {
	Path, Format, Where        string
	Columns                    []string
	Files, RowGroups           int
	Bytes, RowsRead, BytesRead int64
	Layout                     Layout // without the sizes of the files
	Survey                     *Survey
	Origin                     Origin // without the columns of a source that has the table's
	Looks                      []Look
}

func (t *Table) writeHeader(w *writer) {
	h := tableHeader{
		t.Path, t.Format, t.Where, t.Columns, t.Files, t.RowGroups, t.Bytes, t.RowsRead, t.BytesRead,
		t.Layout, t.Survey, t.Origin, t.Looks,
	}
	h.Layout.FileSizes, h.Origin.Sources = nil, slices.Clone(h.Origin.Sources)
	for i := range h.Origin.Sources {
		if s := &h.Origin.Sources[i]; slices.Equal(s.Columns, t.Columns) {
			s.Columns = nil
		}
	}
	w.header(h)
}

func (t *Table) readHeader(r *reader) {
	var h tableHeader
	r.header(&h)
	*t = Table{
		Path: h.Path, Format: h.Format, Where: h.Where, Columns: h.Columns, Files: h.Files, RowGroups: h.RowGroups,
		Bytes: h.Bytes, RowsRead: h.RowsRead, BytesRead: h.BytesRead, Layout: h.Layout, Survey: h.Survey, Origin: h.Origin, Looks: h.Looks,
	}
	r.require(min(int64(h.Files), int64(h.RowGroups), h.Bytes, h.RowsRead, h.BytesRead) >= 0)
	r.require(!slices.ContainsFunc(h.Looks, func(l Look) bool { return !(l.Alike <= 1) }))
	for i := range t.Origin.Sources {
		s := &t.Origin.Sources[i]
		if s.Columns == nil {
			s.Columns = t.Columns
		}
		r.require(len(s.Locations) > 0 && (s.Shards == nil || len(s.Shards) > 0) && s.checkShards() == nil &&
			!slices.ContainsFunc(s.Shards, func(shard Shard) bool { return !shard.IsValid() }))
	}
}

func (t *Table) writeSizes(w *writer) {
	w.number(int64(len(t.Layout.FileSizes)))
	var last int64
	for _, size := range t.Layout.FileSizes {
		w.number(size - last)
		last = size
	}
}

func (t *Table) readSizes(r *reader) {
	t.Layout.FileSizes = make([]int64, r.count(MaxFileSize, 1))
	var size int64
	for i := range t.Layout.FileSizes {
		size += r.number(maxRows - size)
		t.Layout.FileSizes[i] = size
	}
}

func (t *Table) writeMarks(w *writer) {
	w.number(int64(len(t.Origin.marks)))
	for _, mark := range t.Origin.marks {
		w.word(mark)
	}
}

func (t *Table) readMarks(r *reader) {
	t.Origin.marks = make([]uint64, r.count(keptMarks, 8))
	for i := range t.Origin.marks {
		t.Origin.marks[i] = r.word()
	}
	r.require(slices.IsSorted(t.Origin.marks))
}
