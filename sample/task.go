package sample

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/auron/auron/sample/table"
	"github.com/auron/auron/sample/table/snapshot"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/column"
	"github.com/auron/auron/sketch/key"
)

// Task is one shard of a plan, with all that the other shards' footers settled.
// Another machine can run it without listing the table or reading its log, and
// reads the same files whatever has been added since. It holds no credentials.
type Task struct {
	Shard sketch.Shard
	// Recount has, for each key, the values that [Task.Count] counts.
	Recount [][]key.Name

	// The rest is exported only to be encoded.
	Pinned     table.Pinned
	Groups     [][]int // of each file, the row groups to read
	FirstGroup int64   // how many the earlier shards have
	Columns    []settledColumn
	Keys       []string
	Partitions int
	Facts      tableFacts
	Records    []sketch.Record
	Salts      [2][]column.Path
}

// tableFacts is a table's profile without its keys, and without its way of encoding itself.
type tableFacts sketch.Table

// settledColumn is a column as all of a table's files together show it.
type settledColumn struct {
	Path, Spelled column.Path
	Type          key.Type
}

// settleColumns gives the plan's columns the types that files outside it have widened them to.
func (p *Plan) settleColumns() {
	for _, c := range p.columns {
		if i := slices.IndexFunc(p.settled, func(s settledColumn) bool { return slices.Equal(s.Path, c.path) }); i >= 0 && c.field == nil {
			c.spelled, c.typ, c.typeFrom = p.settled[i].Spelled, p.settled[i].Type, "the plan"
		}
	}
}

// Size returns how many row groups the plan reads, and their rows.
func (p *Plan) Size() (rowGroups int, rows int64) { return p.groups.Len(), p.rows() }

// WriteTasks cuts the plan into between 1 and [sketch.MaxShards] tasks, whose
// profiles merge into the table's, and writes one to a line. Each gets recount.
func (p *Plan) WriteTasks(ctx context.Context, w io.Writer, count int, recount [][]key.Name) error {
	origin, err := p.origin(ctx)
	if err != nil {
		return err
	}
	common, err := p.newTask(ctx)
	if err != nil {
		return err
	}
	shares, err := p.shares(count)
	if err != nil {
		return err
	}
	for i, s := range shares {
		task := common
		task.Shard, task.FirstGroup, task.Recount = sketch.Shard{Index: i, Count: count}, int64(s.from), recount
		s.describe((*sketch.Table)(&task.Facts), origin, task.Shard)
		if err := p.pin(ctx, &task, s); err != nil {
			return err
		}
		line, err := task.MarshalText()
		if err == nil {
			_, err = w.Write(append(line, '\n'))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// newTask returns what all tasks of a plan have in common.
func (p *Plan) newTask(ctx context.Context) (Task, error) {
	task := Task{Partitions: p.Partitions, Facts: tableFacts(*p.facts()), Salts: [2][]column.Path{p.salts.carried, p.salts.all}}
	task.Facts.Survey = p.Survey()
	for _, c := range p.columns {
		task.Columns = append(task.Columns, settledColumn{c.path, c.spelled, c.typ})
	}
	var measured []*sketch.Profile // which need no sketches
	for _, paths := range p.keys {
		task.Keys, measured = append(task.Keys, joinPaths(paths)), append(measured, new(sketch.Profile))
	}
	err := p.measure(ctx, measured)
	for _, profile := range measured {
		task.Records = append(task.Records, profile.Record)
	}
	return task, err
}

// pin gives a task the row groups of a share.
func (p *Plan) pin(ctx context.Context, task *Task, s share) error {
	var files []table.Held
	lastFile := -1
	err := p.groups.Range(s.from, s.to, func(g *rowGroup) error {
		if g.inFile != lastFile {
			files, task.Groups, lastFile = append(files, table.Held{File: g.file, Deleted: roaring64.New()}), append(task.Groups, nil), g.inFile
		}
		last := len(files) - 1
		if task.Groups[last] = append(task.Groups[last], g.index); g.deleted.count == 0 {
			return nil
		}
		positions, err := snapshot.Unshelve(p.deleted, g.deleted.at)
		if err == nil {
			files[last].Deleted.Or(positions)
		}
		return err
	})
	if err == nil {
		task.Pinned, err = p.table.Pin(ctx, files)
	}
	return err
}

// plan reads the footers of the task's files. Of the options it uses Workers and Progress.
func (t *Task) plan(ctx context.Context, opts Options) (*Plan, error) {
	files, err := t.Pinned.Open()
	if err != nil {
		return nil, err
	}
	files.Path, files.Format = t.Facts.Path, t.Facts.Format
	// The size of a record is settled, so none is measured.
	r, err := Options{Keys: t.Keys, Where: t.Facts.Where, RowBytes: 1, Partitions: t.Partitions, Workers: opts.Workers, Progress: opts.Progress}.parse()
	if err != nil {
		return nil, err
	}
	r.settled = t.Columns
	p, err := newPlan(ctx, files, r, false)
	if err != nil {
		return nil, err
	}
	p.salts = saltChoices{t.Salts[0], t.Salts[1]}
	p.groups, err = p.groups.kept(func(g *rowGroup) (wanted bool) {
		if g.inFile < len(t.Groups) {
			_, wanted = slices.BinarySearch(t.Groups[g.inFile], g.index)
		}
		return wanted
	})
	if err != nil {
		return nil, err
	}
	if p.groups.Len() != t.Facts.RowGroups || len(p.keys) != len(t.Records) {
		return nil, fmt.Errorf("%s: shard %s has %d row groups, and had %d when it was planned", t.Facts.Path, t.Shard, p.groups.Len(), t.Facts.RowGroups)
	}
	return p, nil
}

// Sketch returns the profile of the task's shard. Of the options it uses
// Workers and Progress. It takes no [Plan.Look] unless it is told to.
func (t *Task) Sketch(ctx context.Context, opts Options, look bool) (*sketch.Table, error) {
	return whole(t.SketchArchive(ctx, opts, look))
}

// SketchArchive is [Task.Sketch] for any number of keys.
func (t *Task) SketchArchive(ctx context.Context, opts Options, look bool) (*sketch.Archive, error) {
	p, err := t.plan(ctx, opts)
	if err != nil {
		return nil, err
	}
	records := map[string]sketch.Record{}
	for k, paths := range p.keys {
		records[joinPaths(paths)] = t.Records[k]
	}
	facts := sketch.Table(t.Facts)
	a, err := p.scanMarked(ctx, &facts.Origin, func(ctx context.Context, part *Plan, read *sketch.Table) (err error) {
		if look {
			err = part.Look(ctx, read)
		}
		for k, profile := range read.Keys {
			profile.Record = records[joinPaths(part.keys[k])]
			profile.ShiftRowGroups(t.FirstGroup)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	facts.Looks, facts.RowsRead, facts.BytesRead = a.Facts.Looks, a.Facts.RowsRead, p.BytesRead()
	for i := range facts.Looks {
		facts.Looks[i].RowGroup += t.FirstGroup
	}
	a.Facts = facts
	return a, nil
}

// Count returns the rows that each value in Recount has in the task's shard.
func (t *Task) Count(ctx context.Context, opts Options) ([][]int64, error) {
	p, err := t.plan(ctx, opts)
	if err != nil {
		return nil, err
	}
	var wanted []int
	for k, names := range t.Recount {
		if len(names) > 0 {
			wanted = append(wanted, k)
		}
	}
	counts := make([][]int64, len(t.Recount))
	for keys := range slices.Chunk(wanted, keysAtOnce) {
		part, names := p.part(keys), make([][]key.Name, len(keys))
		for i, k := range keys {
			names[i] = t.Recount[k]
		}
		empty := part.newTable()
		if err := part.Recount(ctx, empty, names); err != nil {
			return nil, err
		}
		for i, k := range keys {
			counts[k] = empty.Keys[i].Recounted(names[i])
		}
	}
	return counts, nil
}
