package delta

import (
	"cmp"
	"sync"

	"github.com/auron/auron/sample/table/snapshot"
	"github.com/auron/auron/sketch/spill"
)

// restored stands for the version of a checkpoint, which comes before all the commits that are read.
const restored = -1

// change is the adding or removing of a file.
type change struct {
	// These identify a file in the log. One commit may remove a file and add it again with another vector, in either order.
	address, vector string
	version         int64 // of the commit, or restored
	added           bool

	file      snapshot.File // without its Values
	partition map[string]string
}

func (c change) Pack(p *spill.Packer) {
	p.PutStrings(c.address, c.vector)
	p.Put(c.version, int64(len(c.partition)))
	for name, value := range c.partition {
		p.PutStrings(name, value)
	}
	p.PutFlags(c.added)
	c.file.Pack(p)
}

func (change) Unpack(p *spill.Packer) change {
	c := change{address: p.TakeString(), vector: p.TakeString(), version: p.Take(), partition: map[string]string{}}
	for range p.Take() {
		name := p.TakeString()
		c.partition[name] = p.TakeString()
	}
	c.added, c.file = p.TakeFlag(), c.file.Unpack(p)
	return c
}

func (c *change) compareFile(other *change) int {
	return cmp.Or(cmp.Compare(c.address, other.address), cmp.Compare(c.vector, other.vector))
}

// changes gathers those of a log, whose files may be read concurrently and in any order.
type changes struct {
	root snapshot.Root
	mu   sync.Mutex
	list spill.List[change]
}

func (l *changes) add(d *dataFile, version int64, added bool) error {
	f, err := resolve(l.root, d.Path, d.Size)
	if err != nil {
		return err
	}
	c := change{f.Address(), d.DeletionVector.id(), version, added, snapshot.File{File: f}, d.PartitionValues}
	if d.DeletionVector != nil {
		c.file.Deletes = d.DeletionVector.deletes(l.root)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.list.Append(c)
	return nil
}

// eachLive visits, in the order of their addresses, the files whose last change adds them.
func (l *changes) eachLive(visit func(*change) error) error {
	last := new(change)
	settle := func() error {
		if !last.added {
			return nil
		}
		return visit(last)
	}
	err := l.list.Sorted(func(a, b *change) int { return cmp.Or(a.compareFile(b), cmp.Compare(a.version, b.version)) }, func(c *change) (err error) {
		if c.compareFile(last) != 0 {
			err = settle()
		}
		last = c
		return err
	})
	if err != nil {
		return err
	}
	return settle()
}
