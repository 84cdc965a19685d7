package sample

import (
	"context"
	"encoding/binary"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/column"
)

// A row group is known by a mark that is the same wherever its file is moved
// or copied to, and however the path is spelled: a hash of the file's name,
// size and partition folders, of the end of its footer, and of the end of a
// key's column. The footer alone is often the same for other rows.
const (
	footerProbe = 4 << 10
	chunkProbe  = 1 << 10
)

// Carried returns the options' Columns in one spelling, whatever their order and case. It is nil for all.
func (o Options) Carried() []string {
	paths, _ := column.ParseList(o.Columns) // which Validate reports
	var names []string
	for _, p := range paths {
		names = append(names, fold(p.String()))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// origin returns where the plan's rows come from, without their marks.
func (p *Plan) origin(ctx context.Context) (sketch.Origin, error) {
	where := strings.TrimSpace(p.Where)
	id := xxh3.New()
	_, _ = id.WriteString(where) // a hash takes any input
	ends := new(groupList)
	err := p.groups.Each(func(g *rowGroup) error {
		if _, _ = id.Write(g.label()); g.place == 0 || g.place == p.groups.Len()-1 {
			ends.add(*g)
		}
		return nil
	})
	if err != nil {
		return sketch.Origin{}, err
	}
	if ends.Len() == 0 {
		_, _ = id.WriteString(strings.Join(p.table.Locations, "\x00"))
	}
	err = p.eachMarks(ctx, ends, func(marks []uint64) {
		for _, mark := range marks {
			_, _ = id.Write(binary.LittleEndian.AppendUint64(nil, mark))
		}
	})
	source := sketch.Source{ID: id.Sum64(), Path: p.table.Path, Locations: p.table.Locations, Where: p.Where, Columns: p.names}
	return sketch.Origin{Sources: []sketch.Source{source}, Carried: p.Carried(), RowBytes: p.RowBytes}, err
}

// label is the part of a row group's mark that takes no reading.
func (g *rowGroup) label() []byte {
	at := g.file.Path
	if g.file.Target != "" {
		at = g.file.Target
	}
	folder := path.Dir(at)
	for strings.Contains(path.Base(folder), "=") {
		folder = path.Dir(folder)
	}
	return fmt.Appendf(nil, "%q %d %d %d\n", strings.TrimLeft(strings.TrimPrefix(at, folder), "/"), g.file.Size, g.index, g.rows)
}

// eachMarks visits the marks of some row groups, in order and many at a time.
func (p *Plan) eachMarks(ctx context.Context, groups *groupList, visit func(marks []uint64)) error {
	// Profiles that merge have the same keys, but maybe in another order.
	first := 0
	for k := range p.keys {
		if fold(fmt.Sprint(p.keys[k])) < fold(fmt.Sprint(p.keys[first])) {
			first = k
		}
	}
	some := *p
	some.groups = groups
	part, err := some.load([]int{first})
	if err != nil {
		return err
	}
	workers := p.Workers
	if p.remote {
		workers = storage.Requests
	}
	return part.groups.Runs(func(groups []rowGroup) error {
		files, marks := byFile(groups), make([]uint64, 0, len(groups))
		err := inOrder(ctx, workers, len(files), func(ctx context.Context, _, task int) ([]uint64, error) {
			return part.markFile(ctx, files[task])
		}, func(_ int, more []uint64) error {
			marks = append(marks, more...)
			return nil
		})
		visit(marks)
		return err
	})
}

// markFile returns the marks of row groups of one file, by the plan's first key.
func (p *Plan) markFile(ctx context.Context, groups []rowGroup) ([]uint64, error) {
	file, err := p.open(ctx, groups[0].file)
	if err != nil {
		return nil, err
	}
	defer file.close()
	// hashEnd goes on from a hash with some bytes before an offset.
	hashEnd := func(hash uint64, end, size int64) uint64 {
		data := make([]byte, size)
		if n, failure := file.ReadAt(data, end-size); n < len(data) && err == nil {
			err = fmt.Errorf("%s: %w", file.Name(), failure)
		}
		return xxh3.HashSeed(data, hash)
	}
	footer := hashEnd(0, file.Size, min(file.Size, footerProbe))
	marks := make([]uint64, len(groups))
	for i := range groups {
		marks[i] = xxh3.HashSeed(groups[i].label(), footer)
		for _, at := range p.keyColumns[0] {
			if c := &groups[i].chunks[at]; c.Leaf != nil && c.Size > 0 {
				marks[i] = hashEnd(marks[i], c.Offset+c.Size, min(c.Size, chunkProbe))
				break
			}
		}
	}
	return marks, err
}
