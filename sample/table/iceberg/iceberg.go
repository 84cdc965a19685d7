// Package iceberg returns the live files of one snapshot of an Iceberg table,
// without a catalog.
//
// It reads manifests with an Avro library: iceberg-go would add from 4 ms to
// over 100 ms, by the packages used, to every start of a program.
package iceberg

import (
	"bufio"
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
	entries, err := s.list(ctx, chosen)
	if err != nil {
		return nil, err
	}
	if result.Files, err = entries.files(); err != nil {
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

// list reads a snapshot's manifests.
func (s *scan) list(ctx context.Context, chosen *version) (*listing, error) {
	if chosen.ManifestList == "" {
		return nil, fmt.Errorf("%s: snapshot %d has no manifest list, which is not supported", s.file.Name(), chosen.ID)
	}
	list, err := s.root.Find(ctx, s.relocate(chosen.ManifestList))
	if err != nil {
		return nil, err
	}
	var manifests []manifest
	err = list.Stream(ctx, func(r *bufio.Reader) (err error) {
		if manifests, err = decodeManifestList(r); err != nil {
			return fmt.Errorf("damaged manifest list: %w", err)
		}
		// Avro has no mark at its end, so a list that was cut short can look whole.
		if total := chosen.Summary.DataFiles; len(manifests) == 0 && total != "" && total != "0" {
			return fmt.Errorf("damaged manifest list: it is empty, and the snapshot has %s files", total)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	l := &listing{scan: s, hasDeletes: slices.ContainsFunc(manifests, func(m manifest) bool { return m.Content != dataContent })}
	return l, snapshot.DoEach(manifests, manifestsAtOnce, func(m manifest) error { return s.readManifest(ctx, m, l.add) })
}

// readManifest visits a manifest's live entries.
func (s *scan) readManifest(ctx context.Context, m manifest, visit func(entry) error) error {
	f, err := s.resolve(m.Path, m.Length)
	if err != nil {
		return err
	}
	if _, known := s.specs[m.Spec]; !known {
		return fmt.Errorf("%s: the table has no partition spec %d, which this manifest needs", f.Name(), m.Spec)
	}
	return f.Stream(ctx, func(r *bufio.Reader) (refusal error) {
		err := m.decode(r, func(e entry) error {
			refusal = visit(e)
			return refusal
		})
		if err != nil && refusal == nil {
			return fmt.Errorf("damaged manifest: %w", err)
		}
		return refusal
	})
}
