package sample

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/auron/auron/sample/filter"
	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/table"
	"github.com/auron/auron/sketch/column"
	"github.com/auron/auron/sketch/key"
)

// Plan is the row groups that a scan will read, known from the table's footers.
type Plan struct {
	request
	schema
	keyColumns    [][]int // each key's, as indexes into columns
	filterColumns []int
	join          *joining // nil unless the plan is a side of a join

	fileCount int // of those that the filter's partitions leave
	fileBytes int64
	groups    []rowGroup
	remote    bool // whether any file is

	// A plan shares these with its parts.
	bytesRead *atomic.Int64
	lastTail  *atomic.Int64 // the size of a remote footer, as a guess at the next
}

// rowGroup is a row group, with what the scan needs of each column.
type rowGroup struct {
	file   *table.File
	index  int // in the file
	rows   int64
	chunks []chunk
	// filtered is set if some rows may not count: they are deleted, or undecided.
	filtered  bool
	undecided bool // whether statistics leave it open which rows pass the filter
	deleted   deletedRows
}

// chunk is one column of a row group. One without a Leaf is a constant.
type chunk struct {
	parquet.Chunk
	stats filter.Stats // in the column's type, once the plan is made
}

// constant returns the value of a chunk that has no Leaf.
func (c *chunk) constant() key.Value { return c.stats.Low }

// NewPlan reads a table's footers, finds the columns that the options name,
// and leaves out the files and row groups in which no row passes the filter.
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
	p := &Plan{request: r, schema: schema{table: t, layouts: map[uint64][]*parquet.Leaf{}}}
	p.remote, p.bytesRead, p.lastTail = t.IsRemote(), new(atomic.Int64), new(atomic.Int64)
	p.declare()
	if err := p.addColumns(); err != nil {
		return nil, err
	}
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
	p.widenStats()
	return p, p.pruneGroups()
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
	p.addDeleteColumns()
	return failure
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

// prunedFiles reports, for each file, whether its partition values fail the filter.
func (p *Plan) prunedFiles() ([]bool, error) {
	pruned := make([]bool, len(p.table.Files))
	if p.where == nil {
		return pruned, nil
	}
	predicate, err := p.predicate()
	if err != nil {
		return nil, err
	}
	stats := make([]filter.Stats, len(p.filterColumns))
	for i := range pruned {
		for j, at := range p.filterColumns {
			stats[j] = p.columns[at].partitionStats(&p.table.Files[i])
		}
		pruned[i] = predicate.Judge(stats) == filter.None
	}
	return pruned, nil
}

// readFooters reads the footers of the files that are not pruned. The table's
// first and last files always have a say in its schema, unless it declares one.
func (p *Plan) readFooters(ctx context.Context, all bool) error {
	pruned, err := p.prunedFiles()
	if err != nil {
		return err
	}
	var files []int
	for i := range pruned {
		if !pruned[i] || p.declared == nil && (all || i == 0 || i == len(pruned)-1) {
			files = append(files, i)
		}
	}
	return p.eachOutline(ctx, files, func(file int, o outline) error {
		f := &p.table.Files[file]
		leaves, err := p.layout(f, o.footer.Schema)
		if err != nil || pruned[file] {
			return err
		}
		p.fileCount++
		p.fileBytes += f.Size
		return p.addGroups(f, o, leaves)
	})
}

func (p *Plan) addGroups(f *table.File, o outline, leaves []*parquet.Leaf) error {
	footer, first := o.footer, int64(0)
	for index := range footer.RowGroups() {
		g := rowGroup{file: f, index: index, rows: footer.Rows(index), chunks: make([]chunk, len(leaves))}
		live := g.takeDeleted(o.deleted, first)
		if first += g.rows; live == 0 {
			continue
		}
		for i, leaf := range leaves {
			c := &g.chunks[i]
			if leaf == nil {
				c.stats = filter.StatsOf(p.columns[i].constant(f))
				continue
			}
			var err error
			if c.Chunk, err = footer.Chunk(index, leaf); err != nil {
				return p.failure(&g, i, err)
			}
			c.stats.Low, c.stats.High, c.stats.Bounded = footer.Bounds(index, leaf)
			c.stats.NoNulls, c.stats.OnlyNulls = c.Nulls == 0, c.Nulls == c.Values
		}
		p.groups = append(p.groups, g)
	}
	return nil
}

// failure says where an error in reading a column arose.
func (p *Plan) failure(g *rowGroup, column int, err error) error {
	return fmt.Errorf("%s: row group %d: column %s: %w", g.file.Name(), g.index, p.columns[column].spelled, err)
}

func (p *Plan) widenStats() {
	for _, g := range p.groups {
		for i, c := range p.columns {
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
}

func (p *Plan) pruneGroups() error {
	if p.where == nil {
		return nil
	}
	predicate, err := p.predicate()
	if err != nil {
		return err
	}
	stats := make([]filter.Stats, len(p.filterColumns))
	kept := p.groups[:0]
	for _, g := range p.groups {
		for i, at := range p.filterColumns {
			stats[i] = g.chunks[at].stats
		}
		if verdict := predicate.Judge(stats); verdict != filter.None {
			g.undecided = verdict == filter.Some
			g.filtered = g.filtered || g.undecided
			kept = append(kept, g)
		}
	}
	p.groups = slices.Clip(kept)
	return nil
}
