package sample

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/auron/auron/sample/filter"
	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sample/table"
)

// outline is what a plan needs of a file.
type outline struct {
	*table.File
	number  int  // its index in the table
	pruned  bool // whether its partition values fail the filter
	footer  *parquet.Footer
	deleted *roaring64.Bitmap // or nil
}

// readFooters reads the footers of the files that are not pruned. The table's
// first and last files always have a say in its schema, unless it declares one.
func (p *Plan) readFooters(ctx context.Context, all bool) error {
	judge, err := p.judge()
	if err != nil {
		return err
	}
	files := &p.table.Files
	eachBatch := func(visit func([]outline) error) error {
		number := 0
		return files.Runs(func(run []table.File) error {
			wanted := make([]outline, 0, len(run))
			for i := range run {
				pruned := judge(func(column int) filter.Stats { return p.columns[column].partitionStats(&run[i]) }) == filter.None
				if !pruned || p.declared == nil && (all || number == 0 || number == files.Len()-1) {
					wanted = append(wanted, outline{File: &run[i], number: number, pruned: pruned})
				}
				number++
			}
			return visit(wanted)
		})
	}
	total := files.Len()
	if p.where != nil && p.Progress != nil {
		total = 0
		if err := eachBatch(func(wanted []outline) error { total += len(wanted); return nil }); err != nil {
			return err
		}
	}
	m := p.startMeter(ReadingFooters, int64(total), 1)
	defer m.end()
	return eachBatch(func(wanted []outline) error { return p.addFiles(ctx, wanted, m) })
}

// addFiles completes some outlines, and adds them to the plan in order.
func (p *Plan) addFiles(ctx context.Context, files []outline, m *meter) error {
	run := func(files []outline, workers int) error {
		return inOrderWithin(ctx, workers, len(files), p.outlineBudget(files), func(ctx context.Context, _, task int) (outline, error) {
			o := files[task]
			file, err := p.open(ctx, o.File)
			if err != nil {
				return o, err
			}
			defer file.close()
			defer m.add(1)
			if o.footer = p.known; o.footer == nil {
				o.footer, err = file.footer()
			}
			if err == nil {
				o.deleted, err = readDeleted(ctx, o.File, o.footer)
			}
			return o, err
		}, func(_ int, o outline) error { return p.addFile(o) })
	}
	if !p.remote || len(files) == 0 {
		return run(files, p.Workers)
	}
	// The first footer tells how much to ask for, and how many fit in memory.
	if err := run(files[:1], 1); err != nil {
		return err
	}
	fit := fetchBudget / (backlog * footerGrowth * max(1, p.lastTail.Load()))
	return run(files[1:], max(p.Workers, min(int(fit), storage.Requests)))
}

func (p *Plan) addFile(o outline) error {
	leaves, err := p.layout(o.File, o.footer.Schema)
	var form *fileForm
	if p.survey != nil {
		form = p.survey.form(&p.schema, o.File, o.footer.Schema)
	}
	if err != nil || o.pruned {
		return err
	}
	p.noteLayout(o)
	if p.RowBytes == 0 {
		p.footers.offer(o.number, o.footer)
	}
	p.fileCount++
	p.fileBytes += o.Size
	var first int64
	for index := 0; index < o.footer.RowGroups() && err == nil; index++ {
		g := rowGroup{file: o.File, inFile: o.number, index: index, rows: o.footer.Rows(index)}
		if err = g.takeDeleted(p.deleted, o.deleted, first); err == nil && g.deleted.count < g.rows {
			err = p.addGroup(g, o.footer, leaves, form)
		}
		first += g.rows
	}
	return err
}

func (p *Plan) addGroup(g rowGroup, footer *parquet.Footer, leaves []*parquet.Leaf, form *fileForm) (err error) {
	p.groupsMet++
	g.number, g.chunks = p.groupsMet, make([]chunk, len(leaves))
	for i, leaf := range leaves {
		if leaf == nil {
			g.chunks[i].stats = filter.StatsOf(p.columns[i].constant(g.file))
		} else if g.chunks[i], err = readChunk(footer, g.index, leaf); err != nil {
			return p.failure(&g, i, err)
		}
	}
	if p.groups.add(g); form != nil {
		return p.survey.addGroup(&g, footer, form)
	}
	return nil
}
