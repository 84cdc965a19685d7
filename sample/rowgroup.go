package sample

import (
	"github.com/auron/auron/sample/table"
	"github.com/auron/auron/sketch/spill"
)

// rowGroup is a row group, with what the scan needs of each column.
type rowGroup struct {
	file   *table.File
	inFile int // the index of that file in the table, which alone tells whether two are the same
	index  int // in the file
	number int // in the table, from 1
	place  int // in the plan
	rows   int64
	chunks []chunk
	// filtered is set if some rows may not count: they are deleted, or undecided.
	filtered  bool
	undecided bool // whether statistics leave it open which rows pass the filter
	deleted   deletedRows
}

// size returns the bytes of the planned chunks, decompressed.
func (g *rowGroup) size() (bytes int64) {
	for i := range g.chunks {
		bytes += g.chunks[i].Uncompressed
	}
	return bytes
}

func (g rowGroup) Pack(p *spill.Packer) {
	isNew := p.Last != g.file
	if p.PutFlags(isNew); isNew {
		g.file.Pack(p)
		p.Last = g.file
	}
	p.Put(int64(g.inFile), int64(g.index), int64(g.number), int64(g.place), g.rows)
	spill.PutSlice(p, g.chunks, func(c chunk) { c.pack(p) })
	p.PutFlags(g.filtered, g.undecided)
	p.PutExtent(g.deleted.at)
	p.Put(g.deleted.first, g.deleted.count)
}

func (rowGroup) Unpack(p *spill.Packer) rowGroup {
	if p.TakeFlag() {
		p.Last = new(table.File{}.Unpack(p))
	}
	return rowGroup{
		file:   p.Last.(*table.File),
		inFile: int(p.Take()), index: int(p.Take()), number: int(p.Take()), place: int(p.Take()), rows: p.Take(),
		chunks:   spill.TakeSlice(p, func() chunk { return unpackChunk(p) }),
		filtered: p.TakeFlag(), undecided: p.TakeFlag(),
		deleted: deletedRows{p.TakeExtent(), p.Take(), p.Take()},
	}
}

// groupList is any number of row groups in the table's order, in bounded memory.
type groupList struct {
	spill.List[rowGroup]
	rows     int64
	filtered bool // whether any is
}

func (l *groupList) add(g rowGroup) {
	g.place = l.Len()
	l.Append(g)
	l.rows, l.filtered = l.rows+g.rows, l.filtered || g.filtered
}

// kept returns the row groups that a function keeps, as it leaves them.
func (l *groupList) kept(keep func(g *rowGroup) bool) (*groupList, error) {
	kept := new(groupList)
	return kept, l.Each(func(shared *rowGroup) error {
		if g := *shared; keep(&g) {
			kept.add(g)
		}
		return nil
	})
}

// between returns the row groups from one place to before another.
func (l *groupList) between(from, to int) (*groupList, error) {
	if from == 0 && to == l.Len() {
		return l, nil
	}
	some := new(groupList)
	return some, l.Range(from, to, func(g *rowGroup) error {
		some.add(*g)
		return nil
	})
}

// byFile cuts a run of row groups where their file changes.
func byFile(groups []rowGroup) (files [][]rowGroup) {
	for start, i := 0, 1; i <= len(groups); i++ {
		if i == len(groups) || groups[i].inFile != groups[start].inFile {
			files, start = append(files, groups[start:i]), i
		}
	}
	return files
}
