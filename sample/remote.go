package sample

import (
	"context"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/prefetch"
)

// fetchBudget is the most bytes of remote files that are fetched before a reader wants them.
const fetchBudget = prefetch.Budget

// prefetcher opens the files of some pieces, and fetches ahead for those that are remote.
type prefetcher struct {
	plan    *Plan
	fetcher *prefetch.Fetcher // nil if none is
	turns   map[*rowGroup]int // of the remote groups
}

// fetchAhead starts on some pieces. Call stop when they have been read.
func (p *Plan) fetchAhead(ctx context.Context, pieces []piece) *prefetcher {
	a := &prefetcher{plan: p, turns: map[*rowGroup]int{}}
	var runs [][]piece
	for p.remote && len(pieces) > 0 {
		n := 1
		for n < len(pieces) && pieces[n].group == pieces[0].group {
			n++
		}
		if pieces[0].group.file.Store.IsRemote() {
			a.turns[pieces[0].group], runs = len(runs), append(runs, pieces[:n])
		}
		pieces = pieces[n:]
	}
	if len(runs) > 0 {
		a.fetcher = prefetch.Start(ctx, len(runs), func(i int) prefetch.Group { return p.wanted(runs[i]) })
	}
	return a
}

// wanted returns what a reader will read for some pieces of one row group.
func (p *Plan) wanted(pieces []piece) prefetch.Group {
	g := pieces[0].group
	wanted := prefetch.Group{File: g.file.File, Rows: g.rows}
	for _, pc := range pieces {
		wanted.Pieces = append(wanted.Pieces, prefetch.Piece{First: pc.first, Rows: pc.rows})
	}
	var passes [][]int
	if g.undecided {
		passes = append(passes, p.filterColumns)
	}
	for _, d := range valueDeletes(g.file) {
		passes = append(passes, p.deleteColumns(d))
	}
	for _, columns := range append(passes, p.keyColumns...) {
		var chunks []parquet.Chunk
		for _, i := range columns {
			if g.chunks[i].Leaf != nil {
				chunks = append(chunks, g.chunks[i].Chunk)
			}
		}
		wanted.Passes = append(wanted.Passes, chunks)
	}
	return wanted
}

func (a *prefetcher) stop() {
	if a.fetcher != nil {
		a.fetcher.Stop()
	}
}

// open opens the file of a piece. Closing it frees what was fetched for the piece.
func (a *prefetcher) open(ctx context.Context, pc piece) (*openFile, error) {
	f := pc.group.file
	turn, isRemote := a.turns[pc.group]
	if !isRemote {
		return a.plan.open(ctx, f)
	}
	reader, err := a.fetcher.Open(ctx, turn)
	return &openFile{f, ctx, reader, a.plan}, err
}
