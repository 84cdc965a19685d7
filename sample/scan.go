package sample

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
)

// pieceRows is the most rows in one task. Larger row groups are shared among workers.
const pieceRows = 1 << 21

// piece is a run of rows in a row group.
type piece struct {
	group  int // in Plan.groups
	first  int64
	rows   int
	window int64 // the number of the sample's window that it is part of, or zero
}

// pieces cuts every row group into equal pieces.
func (p *Plan) pieces() []piece {
	var pieces []piece
	for i, g := range p.groups {
		n := (g.rows + pieceRows - 1) / pieceRows
		size := (g.rows + n - 1) / n
		for first := int64(0); first < g.rows; first += size {
			pieces = append(pieces, piece{group: i, first: first, rows: int(min(size, g.rows-first))})
		}
	}
	return pieces
}

// Scan reads the planned rows and returns the table's profile.
func (p *Plan) Scan(ctx context.Context) (*sketch.Table, error) {
	if p.isWhole() {
		return p.scanWhole(ctx)
	}
	return p.scanParts(ctx)
}

// scanWhole is Scan for a plan whose keys are all read at once.
func (p *Plan) scanWhole(ctx context.Context) (*sketch.Table, error) {
	t := p.newTable()
	if err := p.measure(ctx, t.Keys); err != nil {
		return nil, err
	}
	if err := p.fillOrSample(ctx, t); err != nil {
		return nil, err
	}
	t.BytesRead = p.bytesRead.Load()
	return t, nil
}

// newTable returns what the footers say of the table, with an empty profile for each key.
func (p *Plan) newTable() *sketch.Table {
	t := &sketch.Table{Path: p.table.Path, Format: p.table.Format, Files: p.fileCount, Bytes: p.fileBytes, Where: p.Where}
	t.Columns, t.RowGroups, t.Layout = p.names, len(p.groups), p.fileLayout
	for k := range p.keyColumns {
		t.Keys = append(t.Keys, p.newProfile(k))
	}
	return t
}

// newProfile returns the empty profile of the k'th key.
func (p *Plan) newProfile(k int) *sketch.Profile {
	var names []string
	for _, i := range p.keyColumns[k] {
		names = append(names, p.columns[i].spelled.String())
	}
	types := p.storedTypes(k)
	if p.join != nil {
		types = p.join.types
	}
	profile := sketch.New(names, types, p.Partitions)
	for _, path := range p.saltColumns(k) {
		profile.SaltColumns = append(profile.SaltColumns, path.String())
	}
	return profile
}

// fill reads some pieces into the table's profiles.
func (p *Plan) fill(ctx context.Context, t *sketch.Table, pieces []piece) error {
	newBuilder := func(k int) *sketch.Builder { return t.Keys[k].NewBuilder() }
	take := func(builders []*sketch.Builder) (heavy []*sketch.Heavy) {
		for _, b := range builders {
			heavy = append(heavy, b.TakeHeavy())
		}
		return heavy
	}
	return readPieces(ctx, p, pieces, newBuilder, take, func(task int, heavy []*sketch.Heavy) error {
		t.RowsRead += int64(pieces[task].rows)
		for k, profile := range t.Keys {
			if err := profile.AddHeavy(heavy[k], int64(pieces[task].group)+1); err != nil {
				return keyFailure(t, profile, err)
			}
		}
		return nil
	})
}

// keyFailure says for which key an error arose, if any did.
func keyFailure(t *sketch.Table, profile *sketch.Profile, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: key %s: %w", t.Path, profile.Name(), err)
}

// Recount reads the rows again to count some keys exactly. It takes the
// result of Scan, and for each of its profiles the keys to count. It leaves
// a sampled profile as it is.
func (p *Plan) Recount(ctx context.Context, t *sketch.Table, names [][]key.Name) error {
	var wanted []int
	for k := range names {
		if len(names[k]) > 0 && !t.Keys[k].IsSampled() {
			wanted = append(wanted, k)
		}
	}
	for keys := range slices.Chunk(wanted, keysAtOnce) {
		part, err := p.load(keys)
		if err != nil {
			return err
		}
		err = readPieces(ctx, part, part.pieces(),
			func(k int) *sketch.Recounter { return t.Keys[keys[k]].NewRecounter(names[keys[k]]) },
			func([]*sketch.Recounter) struct{} { return struct{}{} },
			func(int, struct{}) error { return nil })
		if err != nil {
			return err
		}
		t.BytesRead = p.bytesRead.Load()
	}
	return nil
}

// readPieces feeds each piece's keys to sinks, of which each worker has one
// per key. After each piece it takes a result from them, and commits it in order.
func readPieces[S sketch.Sink, T any](ctx context.Context, p *Plan, pieces []piece,
	newSink func(key int) S, take func([]S) T, commit func(piece int, result T) error,
) error {
	var rows int64
	for _, pc := range pieces {
		rows += int64(pc.rows)
	}
	m := p.startMeter(ReadingRows, rows, 1)
	defer m.end()
	ahead := p.fetchAhead(ctx, pieces)
	defer ahead.stop()
	starts := p.tasks(pieces)
	n := len(starts) - 1
	workers := make([]scanWorker[S], min(p.Workers, n))
	defer func() {
		for _, w := range workers {
			w.close()
		}
	}()
	within := scanBudget[S, []T](p, func(task int) *rowGroup { return &p.groups[pieces[starts[task]].group] }, workers)
	return inOrderWithin(ctx, p.Workers, n, within, func(ctx context.Context, id, task int) (results []T, err error) {
		w := &workers[id]
		if w.reader == nil {
			w.reader = &reader{plan: p, ahead: ahead}
			for k := range p.keyColumns {
				w.sinks = append(w.sinks, newSink(k))
				w.fed = append(w.fed, p.adapt(w.sinks[k]))
			}
		}
		w.columns.forget()
		w.tested.forget()
		for _, pc := range pieces[starts[task]:starts[task+1]] {
			if err := cmp.Or(w.read(ctx, pc, func(k int) sketch.Sink { return w.fed[k] }), w.failure()); err != nil {
				return nil, err
			}
			m.add(int64(pc.rows))
			results = append(results, take(w.sinks))
		}
		return results, nil
	}, func(task int, results []T) error {
		for i, result := range results {
			if err := commit(starts[task]+i, result); err != nil {
				return err
			}
		}
		return nil
	})
}
