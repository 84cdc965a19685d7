package sample

import (
	"context"
	"fmt"
	"slices"

	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
)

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
	t.Columns, t.RowGroups, t.Layout = p.names, p.groups.Len(), p.fileLayout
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

// fill reads every row into the table's profiles.
func (p *Plan) fill(ctx context.Context, t *sketch.Table) error {
	newBuilder := func(k int) *sketch.Builder { return t.Keys[k].NewBuilder() }
	take := func(builders []*sketch.Builder) (heavy []*sketch.Heavy) {
		for _, b := range builders {
			heavy = append(heavy, b.TakeHeavy())
		}
		return heavy
	}
	commit := func(pc piece, heavy []*sketch.Heavy) error {
		t.RowsRead += int64(pc.rows)
		for k, profile := range t.Keys {
			if err := profile.AddHeavy(heavy[k], int64(pc.group.place)+1); err != nil {
				return keyFailure(t, profile, err)
			}
		}
		return nil
	}
	return pass[*sketch.Builder, []*sketch.Heavy]{newBuilder, take, commit}.read(ctx, p, p.everyRow())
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
		err = pass[*sketch.Recounter, struct{}]{
			newSink: func(k int) *sketch.Recounter { return t.Keys[keys[k]].NewRecounter(names[keys[k]]) },
			take:    func([]*sketch.Recounter) struct{} { return struct{}{} },
			commit:  func(piece, struct{}) error { return nil },
		}.read(ctx, part, part.everyRow())
		if err != nil {
			return err
		}
		t.BytesRead = p.bytesRead.Load()
	}
	return nil
}
