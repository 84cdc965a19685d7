package sketch

import "slices"

// The first section of each list describes the T, and the others follow it.
var tableSections = []section[Table]{
	{"TABL", nil, (*Table).writeHeader, (*Table).readHeader},
	{"SIZE", nil, (*Table).writeSizes, (*Table).readSizes},
	{"MARK", nil, (*Table).writeMarks, (*Table).readMarks},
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
