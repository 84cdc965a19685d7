package sample

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/fxamacker/cbor/v2"

	"github.com/auron/auron/sample/table"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/column"
	"github.com/auron/auron/sketch/key"
)

// TaskMagic starts a task's text. It changes whenever their form does.
const TaskMagic = "auron-task-1"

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
func (p *Plan) Size() (rowGroups int, rows int64) { return len(p.groups), p.rows() }

// WriteTasks cuts the plan into between 1 and [sketch.MaxShards] tasks, whose
// profiles merge into the table's, and writes one to a line. Each gets recount.
func (p *Plan) WriteTasks(ctx context.Context, w io.Writer, count int, recount [][]key.Name) error {
	whole := p.newTable()
	origin, err := p.origin(ctx)
	if err == nil {
		err = p.measure(ctx, whole.Keys)
	}
	if err != nil {
		return err
	}
	common := p.newTask(whole)
	for i, s := range p.shares(count) {
		task := common
		task.Shard, task.FirstGroup, task.Recount = sketch.Shard{Index: i, Count: count}, int64(s.from), recount
		s.describe((*sketch.Table)(&task.Facts), origin, task.Shard)
		if err := p.pin(ctx, &task, p.groups[s.from:s.to]); err != nil {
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
func (p *Plan) newTask(whole *sketch.Table) Task {
	task := Task{Partitions: p.Partitions, Facts: tableFacts(*whole), Salts: [2][]column.Path{p.salts.carried, p.salts.all}}
	task.Facts.Keys, task.Facts.Survey = nil, p.Survey()
	for _, c := range p.columns {
		task.Columns = append(task.Columns, settledColumn{c.path, c.spelled, c.typ})
	}
	for k, paths := range p.keys {
		task.Keys, task.Records = append(task.Keys, joinPaths(paths)), append(task.Records, whole.Keys[k].Record)
	}
	return task
}

// pin gives a task some row groups.
func (p *Plan) pin(ctx context.Context, task *Task, groups []rowGroup) (err error) {
	var files []table.Held
	for i := range groups {
		g := &groups[i]
		if i == 0 || g.file != groups[i-1].file {
			files, task.Groups = append(files, table.Held{File: g.file}), append(task.Groups, nil)
		}
		last := len(files) - 1
		if task.Groups[last] = append(task.Groups[last], g.index); g.deleted.positions != nil {
			files[last].Deleted = g.deleted.positions
		}
	}
	task.Pinned, err = p.table.Pin(ctx, files)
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
	wanted := map[*table.File][]int{}
	for i := range min(len(files.Files), len(t.Groups)) {
		wanted[&files.Files[i]] = t.Groups[i]
	}
	p.salts = saltChoices{t.Salts[0], t.Salts[1]}
	p.groups = slices.DeleteFunc(p.groups, func(g rowGroup) bool {
		_, found := slices.BinarySearch(wanted[g.file], g.index)
		return !found
	})
	if len(p.groups) != t.Facts.RowGroups || len(p.keys) != len(t.Records) {
		return nil, fmt.Errorf("%s: shard %s has %d row groups, and had %d when it was planned", t.Facts.Path, t.Shard, len(p.groups), t.Facts.RowGroups)
	}
	return p, nil
}

// Sketch returns the profile of the task's shard. Of the options it uses
// Workers and Progress. It takes no [Plan.Look] unless it is told to.
func (t *Task) Sketch(ctx context.Context, opts Options, look bool) (*sketch.Table, error) {
	p, err := t.plan(ctx, opts)
	if err != nil {
		return nil, err
	}
	read, marks, err := p.scanMarked(ctx)
	if err == nil && look {
		err = p.Look(ctx, read)
	}
	if err != nil {
		return nil, err
	}
	profile := sketch.Table(t.Facts)
	profile.Keys, profile.Looks, profile.RowsRead, profile.BytesRead = read.Keys, read.Looks, read.RowsRead, p.BytesRead()
	profile.Origin.Mark(marks)
	for k, key := range profile.Keys {
		key.Record = t.Records[k]
		key.ShiftRowGroups(t.FirstGroup)
	}
	for i := range profile.Looks {
		profile.Looks[i].RowGroup += t.FirstGroup
	}
	return &profile, nil
}

// Count returns the rows that each value in Recount has in the task's shard.
func (t *Task) Count(ctx context.Context, opts Options) ([][]int64, error) {
	p, err := t.plan(ctx, opts)
	if err != nil {
		return nil, err
	}
	empty := p.newTable()
	if err := p.Recount(ctx, empty, t.Recount); err != nil {
		return nil, err
	}
	counts := make([][]int64, len(t.Recount))
	for k, names := range t.Recount {
		counts[k] = empty.Keys[k].Recounted(names)
	}
	return counts, nil
}

// encodedTask is a Task without its way of encoding itself.
type encodedTask Task

// MarshalText returns the task as one line of ASCII: the magic, the shard, a checksum and the data.
func (t *Task) MarshalText() ([]byte, error) {
	data, err := cbor.Marshal((*encodedTask)(t))
	return base64.StdEncoding.AppendEncode(fmt.Appendf(nil, "%s %s %08x ", TaskMagic, t.Shard, crc32.ChecksumIEEE(data)), data), err
}

// UnmarshalText reads what MarshalText wrote.
func (t *Task) UnmarshalText(line []byte) error {
	fields := strings.Fields(string(line))
	if len(fields) != 4 || fields[0] != TaskMagic {
		return errors.New("not a plan, or one from another release of auron")
	}
	data, err := base64.StdEncoding.DecodeString(fields[3])
	if err != nil || fmt.Sprintf("%08x", crc32.ChecksumIEEE(data)) != fields[2] {
		return errors.New("the plan is truncated or corrupt")
	}
	mode, err := cbor.DecOptions{MaxArrayElements: math.MaxInt32, MaxMapPairs: math.MaxInt32, UTF8: cbor.UTF8DecodeInvalid}.DecMode()
	if err == nil {
		err = mode.Unmarshal(data, (*encodedTask)(t))
	}
	if err != nil {
		return fmt.Errorf("the plan is damaged: %w", err)
	}
	return nil
}
