package sample

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/column"
)

// Fit makes a saved profile the one that a scan with the options would give,
// as far as it can, and fails if that takes the table. An option that is not
// set keeps what was saved.
func Fit(t *sketch.Table, opts Options) error {
	a := sketch.ArchiveOf(t)
	if err := PickKeys(a, opts); err != nil {
		return err
	}
	picked, _ := a.Whole() // nothing of it is packed
	*t = *picked
	for _, p := range t.Keys {
		if opts.Partitions > 0 {
			p.SetPartitions(opts.Partitions)
		}
		own := Options{Columns: p.Name()}.Carried()
		switch carried := opts.Carried(); {
		case opts.RowBytes > 0:
			p.Record = sketch.Record{Fixed: opts.RowBytes}
		case carried == nil, slices.Equal(carried, t.Origin.Carried):
		case !slices.ContainsFunc(carried, func(c string) bool { return !slices.Contains(own, c) }):
			carryKeyAlone(p)
		default:
			return errors.New("the profile was not made for those columns: give the size of a row, or sketch the table with them")
		}
	}
	return nil
}

// PickKeys is the part of [Fit] that is for a whole archive: it checks the
// filter, and leaves the archive the options' keys, if they have any.
func PickKeys(a *sketch.Archive, opts Options) error {
	r, err := opts.parse()
	if err != nil {
		return err
	}
	if where := strings.TrimSpace(opts.Where); where != "" && where != strings.TrimSpace(a.Facts.Where) {
		return errors.New("a saved profile cannot be filtered: give the table, or sketch it with that filter")
	}
	var picked []int
	names := a.KeyNames()
	for _, paths := range r.keys {
		k := sketch.FindKey(names, joinPaths(paths))
		if k < 0 && len(paths) == 1 { // the dots may be part of a name
			k = sketch.FindKey(names, column.Path{strings.Join(paths[0], ".")}.String())
		}
		if k < 0 {
			return fmt.Errorf("the profile has no key %s: it has %s", joinPaths(paths), strings.Join(names, "; "))
		}
		picked = append(picked, k)
	}
	if picked != nil {
		a.Keep(picked)
		a.Facts.Survey = nil
	}
	return nil
}

// joinPaths returns a key as [Options.Keys] has one.
func joinPaths(paths []column.Path) string {
	var names []string
	for _, path := range paths {
		names = append(names, path.String())
	}
	return strings.Join(names, ",")
}

// carryKeyAlone sizes a profile's record for a shuffle of nothing but the key, from its heaviest values.
func carryKeyAlone(p *sketch.Profile) {
	const values = 4096
	var rows, varying float64
	for _, g := range p.Top(values, p.Rows()) {
		rows += float64(g.Rows.Estimate)
		for i, v := range p.Types.Unpack(g.Name) {
			if !v.Null {
				varying += float64(g.Rows.Estimate * int64(parquet.ValueBytes(p.Types[i], len(v.Bytes))))
			}
		}
	}
	p.Record.Fixed = recordPrefix + parquet.RowBytes(len(p.Types))
	for i := range p.Record.Samples {
		s := &p.Record.Samples[i]
		s.Varying, s.Stored = varying/max(rows, 1), 0
	}
}
