package iceberg

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/auron/auron/sample/table/snapshot"
	"github.com/auron/auron/sketch/spill"
)

// The kinds of a listed file, in the order in which those of one data file are sorted.
const (
	vectorKind int64 = iota
	positionsKind
	dataKind
)

// listed is a data file, or a file that deletes rows of just that one.
type listed struct {
	path           string // of the data file, as it is stored
	kind, sequence int64
	// Of a data file:
	file      snapshot.File // without its Deletes
	partition string        // its key, if the snapshot has deletes
	// Of the others:
	place string // as in [snapshot.Positions]
}

func (l listed) Pack(p *spill.Packer) {
	p.PutStrings(l.path, l.partition, l.place)
	p.Put(l.kind, l.sequence)
	l.file.Pack(p)
}

func (l listed) Unpack(p *spill.Packer) listed {
	return listed{path: p.TakeString(), partition: p.TakeString(), place: p.TakeString(), kind: p.Take(), sequence: p.Take(), file: l.file.Unpack(p)}
}

func (l *listed) compare(other *listed) int {
	return cmp.Or(cmp.Compare(l.path, other.path), cmp.Compare(l.kind, other.kind), cmp.Compare(l.sequence, other.sequence), cmp.Compare(l.place, other.place))
}

// listing gathers the entries of a snapshot, whose manifests may be read concurrently and in any order.
type listing struct {
	*scan
	hasDeletes bool

	mu   sync.Mutex
	list spill.List[listed]
	wide []entry // the deletes that may apply to many files
}

func (l *listing) add(e entry) (err error) {
	one, target := listed{path: e.Path, kind: dataKind, sequence: e.sequence}, e.target()
	switch {
	case e.Format != "PARQUET" && e.Format != "PUFFIN":
		return fmt.Errorf("%s is an %s file: only Parquet is supported", e.Path, e.Format)
	case e.Content == dataContent:
		one.file.File, err = l.resolve(e.Path, e.Size)
		if one.file.Values, one.file.Ranges = l.partitionOf(e); l.hasDeletes {
			one.partition = l.partitionKey(e)
		}
	case e.Content == positionDeletes && e.Format == "PUFFIN":
		if e.Target == nil || e.VectorOffset == nil || e.VectorSize == nil {
			return fmt.Errorf("damaged manifest: the deletion vector in %s is incomplete", e.Path)
		}
		one.path, one.kind, one.place = target, vectorKind, vectorPlace(e)
	case e.Content == positionDeletes && target != "":
		one.path, one.kind, one.place = target, positionsKind, ownPlace(e, target)
	default:
		l.mu.Lock()
		defer l.mu.Unlock()
		l.wide = append(l.wide, e)
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.list.Append(one)
	return err
}

// files returns the data files, each with the deletes that apply to it.
func (l *listing) files() (files snapshot.Files, err error) {
	slices.SortFunc(l.wide, func(a, b entry) int { return cmp.Compare(a.Path, b.Path) })
	deletes := newDeleteIndex(l.scan)
	for _, e := range l.wide {
		if err := deletes.add(e); err != nil {
			return files, err
		}
	}
	var own []*listed // the deletes of the data file that comes next
	err = l.list.Sorted((*listed).compare, func(one *listed) error {
		if len(own) > 0 && own[0].path != one.path {
			own = own[:0]
		}
		switch {
		case one.kind == dataKind:
			f := one.file
			f.Deletes = deletes.of(one, own)
			files.Append(f)
		case one.kind == vectorKind && len(own) > 0:
			return fmt.Errorf("damaged manifest: %s has two deletion vectors", one.path)
		default:
			own = append(own, one)
		}
		return nil
	})
	return files, err
}
