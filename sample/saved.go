package sample

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/column"
)

// ProfileExtension is that of a saved profile's file.
const ProfileExtension = ".auron"

// IsProfile reports whether a location names a saved profile, by its extension or by how a local file starts.
func IsProfile(location string) bool {
	info, err := os.Stat(location)
	if named := strings.HasSuffix(location, ProfileExtension); named || err != nil || !info.Mode().IsRegular() {
		return named && (err != nil || !info.IsDir())
	}
	f, err := os.Open(location)
	if err != nil {
		return false // reading it as a table will say why
	}
	defer f.Close()
	start := make([]byte, len(sketch.Magic))
	_, err = io.ReadFull(f, start)
	return err == nil && string(start) == sketch.Magic
}

// FindProfiles returns the saved profiles that some locations name: each is a
// file, a local glob, or a folder of files that have the [ProfileExtension].
func FindProfiles(ctx context.Context, locator *storage.Locator, locations ...string) (files []storage.File, err error) {
	for _, location := range locations {
		matches, _ := filepath.Glob(location) // a name that is no pattern may still be a file
		if _, err := os.Stat(location); err == nil || len(matches) == 0 {
			matches = []string{location}
		}
		for _, match := range matches {
			more, err := profilesAt(ctx, locator, match)
			if err != nil {
				return nil, err
			}
			files = append(files, more...)
		}
	}
	return files, nil
}

func profilesAt(ctx context.Context, locator *storage.Locator, location string) (files []storage.File, err error) {
	store, at, err := locator.Locate(location)
	if err != nil {
		return nil, err
	}
	entry, err := store.Stat(ctx, at)
	if err != nil || !entry.IsFolder {
		return []storage.File{{Entry: entry, Store: store}}, err
	}
	entries, err := store.List(ctx, at)
	for _, e := range entries {
		if !e.IsFolder && strings.HasSuffix(e.Path, ProfileExtension) {
			files = append(files, storage.File{Entry: e, Store: store})
		}
	}
	if err == nil && files == nil {
		err = fmt.Errorf("%s: no %s files", location, ProfileExtension)
	}
	return files, err
}

// Load reads one or more saved profiles, and merges them. Its memory does not grow with their number.
func Load(ctx context.Context, files ...storage.File) (all *sketch.Table, err error) {
	if len(files) == 0 {
		return nil, errors.New("no profile given")
	}
	// One profile is read while the one before it is merged, which takes about as long.
	var last *sketch.Table
	for i := 0; i <= len(files) && err == nil; i++ {
		var next *sketch.Table
		var reading errgroup.Group
		if i < len(files) {
			reading.Go(func() (err error) {
				next, err = loadProfile(ctx, files[i])
				return err
			})
		}
		if all == nil {
			all = last
		} else if err = all.Merge(last); err != nil {
			err = fmt.Errorf("cannot merge %s with %s: %w", files[i-1].Name(), nameAll(files[:i-1]), err)
		}
		err = cmp.Or(err, reading.Wait(), ctx.Err())
		last = next
	}
	if err != nil {
		return nil, err
	}
	return all, nil
}

func nameAll(files []storage.File) string {
	if len(files) == 1 {
		return files[0].Name()
	}
	return fmt.Sprintf("the %d profiles before it", len(files))
}

func loadProfile(ctx context.Context, f storage.File) (*sketch.Table, error) {
	// What is too large to be a profile is refused by its start.
	size := f.Size
	if size > sketch.MaxFileSize {
		size = 1 << 10
	}
	data, err := f.ReadRange(ctx, 0, size)
	if err != nil {
		return nil, err
	}
	t := new(sketch.Table)
	if err := t.UnmarshalBinary(data); err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name(), err)
	}
	return t, nil
}

// Fit makes a saved profile the one that a scan with the options would give,
// as far as it can, and fails if that takes the table. An option that is not
// set keeps what was saved.
func Fit(t *sketch.Table, opts Options) error {
	r, err := opts.parse()
	if err != nil {
		return err
	}
	if where := strings.TrimSpace(opts.Where); where != "" && where != strings.TrimSpace(t.Where) {
		return errors.New("a saved profile cannot be filtered: give the table, or sketch it with that filter")
	}
	if err := pickKeys(t, r.keys); err != nil {
		return err
	}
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

// pickKeys leaves a table the given keys, if any are given.
func pickKeys(t *sketch.Table, keys [][]column.Path) error {
	var picked []*sketch.Profile
	for _, paths := range keys {
		p := t.Key(joinPaths(paths))
		if p == nil && len(paths) == 1 { // the dots may be part of a name
			p = t.Key(column.Path{strings.Join(paths[0], ".")}.String())
		}
		if p == nil {
			return fmt.Errorf("the profile has no key %s: it has %s", joinPaths(paths), strings.Join(t.KeyNames(), "; "))
		}
		picked = append(picked, p)
	}
	if picked != nil {
		t.Keys, t.Survey = picked, nil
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
