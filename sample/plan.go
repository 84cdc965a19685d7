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
	"github.com/auron/auron/sketch"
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

	survey *survey // nil if the keys were given
	isPart bool    // whether it is a part of another plan
	// What the parts of a plan would each have to find out:
	names []string // of the top-level columns
	salts saltChoices
	sizes *sizes // nil until measured
	masks *masks // or nil

	footers    footers
	fileLayout sketch.Layout
	groupsMet  int // the row groups with live rows, before any are pruned
	fileCount  int // of those that the filter's partitions leave
	fileBytes  int64
	groups     []rowGroup
	remote     bool // whether any file is

	// A plan shares these with its parts.
	bytesRead *atomic.Int64
	lastTail  *atomic.Int64 // the size of a remote footer, as a guess at the next
}

// rowGroup is a row group, with what the scan needs of each column.
type rowGroup struct {
	file   *table.File
	index  int // in the file
	number int // in the table, from 1
	rows   int64
	chunks []chunk
	// filtered is set if some rows may not count: they are deleted, or undecided.
	filtered  bool
	undecided bool // whether statistics leave it open which rows pass the filter
	deleted   deletedRows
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
	if p.declare(); len(r.keys) == 0 {
		p.survey = p.newSurvey()
	}
	if err := p.addColumns(); err != nil {
		return nil, err
	}
	p.settleColumns()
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
	p.widenStats(0)
	p.settleLayout()
	p.names = p.topLevel()
	p.salts, p.finder = p.findSalts(), nil
	if err := p.pruneGroups(); err != nil || p.survey == nil {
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
		var form *fileForm
		if p.survey != nil {
			form = p.survey.form(&p.schema, f, o.footer.Schema)
		}
		if err != nil || pruned[file] {
			return err
		}
		p.noteLayout(f, o)
		if p.RowBytes == 0 {
			p.footers.offer(f, o.footer)
		}
		p.fileCount++
		p.fileBytes += f.Size
		return p.addGroups(f, o, leaves, form)
	})
}

func (p *Plan) addGroups(f *table.File, o outline, leaves []*parquet.Leaf, form *fileForm) error {
	footer, first := o.footer, int64(0)
	for index := range footer.RowGroups() {
		g := rowGroup{file: f, index: index, rows: footer.Rows(index), chunks: make([]chunk, len(leaves))}
		live := g.takeDeleted(o.deleted, first)
		if first += g.rows; live == 0 {
			continue
		}
		p.groupsMet++
		g.number = p.groupsMet
		for i, leaf := range leaves {
			c := &g.chunks[i]
			if leaf == nil {
				c.stats = filter.StatsOf(p.columns[i].constant(f))
				continue
			}
			var err error
			if *c, err = readChunk(footer, index, leaf); err != nil {
				return p.failure(&g, i, err)
			}
		}
		if form != nil {
			if err := p.survey.addGroup(&g, footer, form); err != nil {
				return err
			}
		}
		p.groups = append(p.groups, g)
	}
	return nil
}

// failure says where an error in reading a column arose.
func (p *Plan) failure(g *rowGroup, column int, err error) error {
	return chunkFailure(g, p.columns[column].spelled, err)
}

// widenStats brings the bounds of the columns, from the given one on, to the columns' types.
func (p *Plan) widenStats(first int) {
	for _, g := range p.groups {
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
