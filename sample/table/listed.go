package table

import (
	"cmp"

	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sketch/spill"
)

// listed is a file or folder, with the way by which it was reached.
type listed struct {
	storage.File
	folders  string // each name=value between the table's root and it, after a slash
	location int64  // the number of the one that led to it
	parent   int64  // the visit that found it, or zero
	isLink   bool

	// Of a folder of which only a part is wanted:
	glob  *glob
	above string // the identity of each folder that led to it, between NULs
}

// identity is the same for every name of one file or folder.
func (l *listed) identity() string { return cmp.Or(l.Target, l.Address()) }

// compare puts the names of a file side by side, the best first. Links go
// last, so that a file is known by its own name and not by "latest".
func (l *listed) compare(other *listed) int {
	if order := cmp.Compare(cmp.Or(l.Target, l.Path), cmp.Or(other.Target, other.Path)); order != 0 {
		return order // without the cost of an address
	}
	switch order := cmp.Or(cmp.Compare(l.identity(), other.identity()), cmp.Compare(l.location, other.location)); {
	case order != 0:
		return order
	case l.isLink == other.isLink:
		return cmp.Or(cmp.Compare(l.parent, other.parent), cmp.Compare(l.Path, other.Path))
	case l.isLink:
		return 1
	}
	return -1
}

func (l listed) Pack(p *spill.Packer) {
	File{File: l.File}.Pack(p)
	p.PutStrings(l.folders, l.above)
	p.Put(l.location, l.parent)
	p.PutFlags(l.isLink)
	p.PutShared(l.glob)
}

func (listed) Unpack(p *spill.Packer) listed {
	return listed{
		File: File{}.Unpack(p).File, folders: p.TakeString(), above: p.TakeString(),
		location: p.Take(), parent: p.Take(), isLink: p.TakeFlag(), glob: spill.TakeShared[*glob](p),
	}
}
