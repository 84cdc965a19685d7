// Package delta reads the log of a Delta Lake table, and returns the live files of one version.
package delta

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sample/table/snapshot"
	"github.com/auron/auron/sketch/key"
)

const (
	// LogFolder is the folder in a table's root that holds its log.
	LogFolder = "_delta_log"

	// Commits are mostly small, and checkpoints large.
	commitsAtOnce = 32
	partsAtOnce   = 4
)

// Read returns a version of the table at a root, given what its LogFolder holds.
func Read(ctx context.Context, root snapshot.Root, entries []storage.Entry, choice snapshot.Choice) (*snapshot.Snapshot, error) {
	l := newLog(root, entries)
	version, err := l.choose(ctx, choice)
	if err != nil {
		return nil, err
	}
	s, err := l.replay(ctx, version)
	if err != nil {
		return nil, err
	}
	result, err := s.snapshot()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", root.Name(), err)
	}
	return result, nil
}

// fileKey identifies a file in the log. One commit may remove a file and add
// it again with another vector, in either order.
type fileKey struct{ address, vector string }

func (a fileKey) compare(b fileKey) int {
	return cmp.Or(cmp.Compare(a.address, b.address), cmp.Compare(a.vector, b.vector))
}

// state is what the actions so far add up to.
type state struct {
	root     snapshot.Root
	protocol *protocol
	metadata *metadata
	files    map[fileKey]*dataFile
	sidecars []*dataFile // that are yet to be read
}

// replay returns the state of the table at a version.
func (l *log) replay(ctx context.Context, version int64) (*state, error) {
	checkpoint, commits, err := l.segment(version)
	if err != nil {
		return nil, err
	}
	s := &state{root: l.root, files: map[fileKey]*dataFile{}}
	read := func(f storage.File) ([]action, error) { return readActions(ctx, f) }
	if err := snapshot.ReadEach(checkpoint, partsAtOnce, read, s.restore); err != nil {
		return nil, err
	}
	err = snapshot.ReadEach(s.sidecars, partsAtOnce, func(sidecar *dataFile) ([]action, error) {
		folder := l.root
		folder.Path += "/" + LogFolder + "/_sidecars"
		f, err := resolve(folder, sidecar.Path, sidecar.SizeInBytes)
		if err != nil {
			return nil, err
		}
		return readCheckpoint(ctx, f)
	}, s.restore)
	if err != nil {
		return nil, err
	}
	if err := snapshot.ReadEach(commits, commitsAtOnce, read, s.apply); err != nil {
		return nil, err
	}
	if s.protocol == nil || s.metadata == nil {
		return nil, fmt.Errorf("%s: the Delta log has no protocol or no metadata at version %d", l.root.Name(), version)
	}
	return s, nil
}

// restore applies a checkpoint's actions, whose removes are only tombstones.
func (s *state) restore(actions []action) error {
	return s.apply(slices.DeleteFunc(actions, func(a action) bool { return a.Remove != nil }))
}

func (s *state) apply(actions []action) error {
	for _, a := range actions {
		var err error
		switch {
		case a.Protocol != nil:
			s.protocol = a.Protocol
		case a.Metadata != nil:
			s.metadata = a.Metadata
		case a.Sidecar != nil:
			s.sidecars = append(s.sidecars, a.Sidecar)
		case a.Add != nil:
			var k fileKey
			k, err = s.keyOf(a.Add)
			s.files[k] = a.Add
		case a.Remove != nil:
			var k fileKey
			k, err = s.keyOf(a.Remove)
			delete(s.files, k)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", s.root.Name(), err)
		}
	}
	return nil
}

func (s *state) keyOf(d *dataFile) (fileKey, error) {
	f, err := resolve(s.root, d.Path, d.Size)
	if err != nil {
		return fileKey{}, err
	}
	return fileKey{f.Address(), d.DeletionVector.id()}, nil
}

func (s *state) snapshot() (*snapshot.Snapshot, error) {
	if err := s.protocol.check(); err != nil {
		return nil, err
	}
	fields, err := s.metadata.fields(s.protocol)
	if err != nil {
		return nil, err
	}
	result := &snapshot.Snapshot{Fields: fields}
	partitions, err := s.metadata.partitions(fields)
	if err != nil {
		return nil, err
	}
	for _, p := range partitions {
		result.Partitions = append(result.Partitions, snapshot.Partition{Name: p.Name, Type: p.Type})
	}
	for _, k := range slices.SortedFunc(maps.Keys(s.files), fileKey.compare) {
		d := s.files[k]
		f := snapshot.File{Values: make([]*key.Value, len(partitions))}
		if f.File, err = resolve(s.root, d.Path, d.Size); err != nil {
			return nil, err
		}
		for i, p := range partitions {
			if f.Values[i], err = p.value(d.PartitionValues); err != nil {
				return nil, fmt.Errorf("%s: partition column %s: %w", d.Path, p.Name, err)
			}
		}
		if d.DeletionVector != nil {
			f.Deletes = d.DeletionVector.deletes(s.root)
		}
		result.Files = append(result.Files, f)
	}
	return result, nil
}
