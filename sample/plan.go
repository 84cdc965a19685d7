package sample

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/auron/auron/sample/filter"
	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/table"
	"github.com/auron/auron/sample/table/snapshot"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/column"
	"github.com/auron/auron/sketch/key"
	"github.com/auron/auron/sketch/spill"
)

// Plan is the row groups that a scan will read, known from the table's footers.
type Plan struct {
	request
	schema
	keyColumns    [][]int // each key's, as indexes into columns
	filterColumns []int
	join          *joining // nil unless the plan is a side of a join

	survey *survey // nil if the keys were given
	isPart bool    // whether it is a part of another plan
	// What the parts of a plan would each have to find out:
	names []string // of the top-level columns
	salts saltChoices
	sizes *sizes // nil until measured
	masks *masks // or nil

	footers    footers
	fileLayout sketch.Layout
	partitions map[string]int // the index of each in the layout, while the plan is made
	groupsMet  int            // the row groups with live rows, before any are pruned
	fileCount  int            // of those that the filter's partitions leave
	fileBytes  int64
	groups     *groupList
	deleted    *spill.File // has the positions of their deleted rows
	remote     bool        // whether any file is

	// A plan shares these with its parts.
	bytesRead *atomic.Int64
	lastTail  *atomic.Int64 // the size of a remote footer, as a guess at the next
}

// NewPlan reads a table's footers, finds the columns that the options name,
// and leaves out the files and row groups in which no row passes the filter.
// If the options name no key, each column that is plausible as one is a key.
func NewPlan(ctx context.Context, t *table.Table, opts Options) (*Plan, error) {
	r, err := opts.parse()
	if err != nil {
		return nil, err
	}
	p, err := newPlan(ctx, t, r, false)
	if _, unknown := errors.AsType[*column.UnknownError](err); unknown && r.where != nil {
		return newPlan(ctx, t, r, true) // the column may be only in pruned files
	}
	return p, err
}

func newPlan(ctx context.Context, t *table.Table, r request, allFooters bool) (*Plan, error) {
	p := &Plan{request: r, schema: schema{table: t, layouts: map[uint64][]*parquet.Leaf{}, finder: finder{}}}
	p.remote, p.bytesRead, p.lastTail = t.IsRemote(), new(atomic.Int64), new(atomic.Int64)
	p.groups, p.deleted, p.partitions = new(groupList), &spill.File{Room: snapshot.ShelfRoom}, map[string]int{}
	if p.declare(); len(r.keys) == 0 {
		p.survey = p.newSurvey()
	}
	if err := p.addColumns(); err != nil {
		return nil, err
	}
	p.settleColumns()
	p.fileLayout.FileSizes = make([]int64, 0, t.Files.Len())
	if err := p.readFooters(ctx, allFooters); err != nil {
		return nil, err
	}
	for _, c := range p.columns {
		if c.spelled == nil {
			return nil, p.require(c.path)
		}
	}
	for _, path := range p.carried {
		if err := p.require(path); err != nil {
			return nil, err
		}
	}
	p.settleLayout()
	p.names = p.topLevel()
	p.salts, p.finder = p.findSalts(), nil
	if err := p.settleGroups(); err != nil || p.survey == nil {
		return p, err
	}
	return p, p.chooseKeys()
}

func (p *Plan) addColumns() error {
	var failure error
	add := func(paths []column.Path) (indexes []int) {
		for _, path := range paths {
			i, err := p.add(path)
			indexes, failure = append(indexes, i), cmp.Or(failure, err)
		}
		return indexes
	}
	for _, paths := range p.keys {
		p.keyColumns = append(p.keyColumns, add(paths))
	}
	if p.where != nil {
		p.filterColumns = add(p.where.Columns)
	}
	return cmp.Or(failure, p.addDeleteColumns())
}

// predicate binds the filter to the columns whose types are known so far.
func (p *Plan) predicate() (filter.Predicate, error) {
	types := make([]*key.Type, len(p.filterColumns))
	for i, at := range p.filterColumns {
		if c := p.columns[at]; c.spelled != nil {
			types[i] = &c.typ
		}
	}
	predicate, err := p.where.Bind(types)
	if err != nil {
		return nil, fmt.Errorf("filter: %w", err)
	}
	return predicate, nil
}

// failure says where an error in reading a column arose.
func (p *Plan) failure(g *rowGroup, column int, err error) error {
	return chunkFailure(g, p.columns[column].spelled, err)
}

// widenStats brings the bounds of a row group's columns, from the given one on, to the columns' types.
func (p *Plan) widenStats(g *rowGroup, first int) {
	for i := first; i < len(p.columns); i++ {
		c := p.columns[i]
		var from key.Type
		stats := &g.chunks[i].stats
		switch leaf := g.chunks[i].Leaf; {
		case !stats.Bounded, leaf == nil && c.field != nil:
			continue
		case leaf != nil:
			from = leaf.Type
		default:
			from = p.table.Partitions[c.partition].Type
		}
		stats.Low, stats.High = key.WidenValue(stats.Low, from, c.typ), key.WidenValue(stats.High, from, c.typ)
	}
}

// settleGroups widens the row groups' bounds, now that the types are known, and drops those that fail the filter.
func (p *Plan) settleGroups() error {
	judge, err := p.judge()
	if err != nil || p.where == nil && !p.widens() {
		return err
	}
	p.groups, err = p.groups.kept(func(g *rowGroup) bool {
		p.widenStats(g, 0)
		verdict := judge(func(column int) filter.Stats { return g.chunks[column].stats })
		g.undecided = verdict == filter.Some
		g.filtered = g.filtered || g.undecided
		return verdict != filter.None
	})
	return err
}

// judge returns a function that tells which rows pass the filter, given the statistics of each column.
func (p *Plan) judge() (func(statsOf func(column int) filter.Stats) filter.Verdict, error) {
	if p.where == nil {
		return func(func(int) filter.Stats) filter.Verdict { return filter.All }, nil
	}
	predicate, err := p.predicate()
	stats := make([]filter.Stats, len(p.filterColumns))
	return func(statsOf func(int) filter.Stats) filter.Verdict {
		for i, column := range p.filterColumns {
			stats[i] = statsOf(column)
		}
		return predicate.Judge(stats)
	}, err
}
