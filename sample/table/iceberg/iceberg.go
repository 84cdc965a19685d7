// Package iceberg returns the live files of one snapshot of an Iceberg table,
// without a catalog.
//
// It reads manifests with an Avro library: iceberg-go would add from 4 ms to
// over 100 ms, by the packages used, to every start of a program.
package iceberg

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sample/table/snapshot"
)

const manifestsAtOnce = 16

// Read returns a snapshot of the table at a root, given what its MetadataFolder holds.
func Read(ctx context.Context, root snapshot.Root, entries []storage.Entry, choice snapshot.Choice) (*snapshot.Snapshot, error) {
	m, note, err := findCurrent(ctx, root, entries)
	if err != nil {
		return nil, err
	}
	s, err := m.read(ctx, root.Locator, choice)
	if err == nil {
		s.Note = note
	}
	return s, err
}

// ReadFile is Read for a root that is one metadata file.
func ReadFile(ctx context.Context, root snapshot.Root, _ []storage.Entry, choice snapshot.Choice) (*snapshot.Snapshot, error) {
	m, err := readMetadata(ctx, root.File)
	if err != nil {
		return nil, err
	}
	return m.read(ctx, root.Locator, choice)
}

// scan reads one snapshot.
type scan struct {
	*metadata
	*schema
	root snapshot.Root
	// moved is the table's location when it was written, if its files have come along to root.
	moved string
}

func (m *metadata) read(ctx context.Context, locator *storage.Locator, choice snapshot.Choice) (*snapshot.Snapshot, error) {
	chosen, schemaID, err := m.choose(choice)
	s := scan{metadata: m, root: snapshot.Root{File: m.file, Locator: locator}}
	if err == nil {
		s.schema, err = m.newSchema(schemaID)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.file.Name(), err)
	}
	result := &snapshot.Snapshot{Fields: s.fields, Partitions: s.partitions}
	if chosen == nil {
		return result, nil
	}
	folder, location := path.Dir(m.file.Path), strings.TrimSuffix(m.Location, "/")+"/"
	s.root.Path = path.Dir(folder)
	if path.Base(folder) == MetadataFolder && strings.HasPrefix(chosen.ManifestList, location+MetadataFolder+"/") {
		s.moved = location
	}
	entries, err := s.entries(ctx, chosen)
	if err != nil {
		return nil, err
	}
	if result.Files, err = s.files(entries); err != nil {
		return nil, fmt.Errorf("%s: %w", m.file.Name(), err)
	}
	return result, nil
}

// relocate makes a stored path follow a table that has been copied or moved.
func (s *scan) relocate(location string) string {
	if rest, ok := strings.CutPrefix(location, s.moved); ok && s.moved != "" {
		return path.Join(s.root.Path, rest)
	}
	return location
}

func (s *scan) resolve(location string, size int64) (storage.File, error) {
	return s.root.Resolve(s.relocate(location), size)
}

// entries reads a snapshot's manifests.
func (s *scan) entries(ctx context.Context, chosen *version) ([]entry, error) {
	if chosen.ManifestList == "" {
		return nil, fmt.Errorf("%s: snapshot %d has no manifest list, which is not supported", s.file.Name(), chosen.ID)
	}
	list, err := s.root.Find(ctx, s.relocate(chosen.ManifestList))
	if err != nil {
		return nil, err
	}
	data, err := list.ReadAll(ctx)
	if err != nil {
		return nil, err
	}
	manifests, err := decodeManifestList(data)
	if err != nil {
		return nil, fmt.Errorf("%s: damaged manifest list: %w", list.Name(), err)
	}
	var all []entry
	err = snapshot.ReadEach(manifests, manifestsAtOnce, func(m manifest) ([]entry, error) {
		return s.readManifest(ctx, m)
	}, func(entries []entry) error {
		all = append(all, entries...)
		return nil
	})
	// Avro has no mark at its end, so a list that was cut short can look whole.
	if total := chosen.Summary.DataFiles; err == nil && len(manifests) == 0 && total != "" && total != "0" {
		err = fmt.Errorf("%s: damaged manifest list: it is empty, and the snapshot has %s files", list.Name(), total)
	}
	return all, err
}

func (s *scan) readManifest(ctx context.Context, m manifest) ([]entry, error) {
	f, err := s.resolve(m.Path, m.Length)
	if err != nil {
		return nil, err
	}
	if _, known := s.specs[m.Spec]; !known {
		return nil, fmt.Errorf("%s: the table has no partition spec %d, which this manifest needs", f.Name(), m.Spec)
	}
	data, err := f.ReadAll(ctx)
	if err != nil {
		return nil, err
	}
	entries, err := m.decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: damaged manifest: %w", f.Name(), err)
	}
	return entries, nil
}

// files returns the data files among some entries, each with the deletes that apply to it.
func (s *scan) files(entries []entry) ([]snapshot.File, error) {
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.Path, b.Path) })
	deletes := newDeleteIndex(s)
	for _, e := range entries {
		if e.Format != "PARQUET" && e.Format != "PUFFIN" {
			return nil, fmt.Errorf("%s is an %s file: only Parquet is supported", e.Path, e.Format)
		}
		if e.Content != dataContent {
			if err := deletes.add(e); err != nil {
				return nil, err
			}
		}
	}
	var files []snapshot.File
	for _, e := range entries {
		if e.Content != dataContent {
			continue
		}
		f := snapshot.File{Deletes: deletes.of(e)}
		var err error
		if f.File, err = s.resolve(e.Path, e.Size); err != nil {
			return nil, err
		}
		f.Values, f.Ranges = s.partitionOf(e)
		files = append(files, f)
	}
	return files, nil
}
