// Package delta reads the log of a Delta Lake table, and returns the live files of one version.
package delta

import (
	"cmp"
	"context"
	"fmt"
	"strings"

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

// summary is what some actions say besides their changes.
type summary struct {
	protocol *protocol
	metadata *metadata
	sidecars []*dataFile
}

func (s *summary) add(later summary) error {
	*s = summary{cmp.Or(later.protocol, s.protocol), cmp.Or(later.metadata, s.metadata), append(s.sidecars, later.sidecars...)}
	return nil
}

// state is what the actions so far add up to.
type state struct {
	summary
	changes changes
}

// replay returns the state of the table at a version.
func (l *log) replay(ctx context.Context, version int64) (*state, error) {
	checkpoint, commits, err := l.segment(version)
	if err != nil {
		return nil, err
	}
	s := &state{changes: changes{root: l.root}}
	err = snapshot.ReadEach(checkpoint, partsAtOnce, func(f storage.File) (summary, error) { return s.read(ctx, f, restored) }, s.add)
	if err != nil {
		return nil, err
	}
	err = snapshot.ReadEach(s.sidecars, partsAtOnce, func(sidecar *dataFile) (summary, error) {
		folder := l.root
		folder.Path += "/" + LogFolder + "/_sidecars"
		f, err := resolve(folder, sidecar.Path, sidecar.SizeInBytes)
		if err != nil {
			return summary{}, err
		}
		return s.read(ctx, f, restored)
	}, s.add)
	if err != nil {
		return nil, err
	}
	err = snapshot.ReadEach(commits, commitsAtOnce, func(v int64) (summary, error) { return s.read(ctx, l.commits[v], v) }, s.add)
	if err != nil {
		return nil, err
	}
	if s.protocol == nil || s.metadata == nil {
		return nil, fmt.Errorf("%s: the Delta log has no protocol or no metadata at version %d", l.root.Name(), version)
	}
	return s, nil
}

// read takes in the changes of one of the log's files, and returns the rest of it.
func (s *state) read(ctx context.Context, f storage.File, version int64) (rest summary, err error) {
	err = eachAction(ctx, f, func(a action) error {
		switch {
		case a.Protocol != nil:
			rest.protocol = a.Protocol
		case a.Metadata != nil:
			rest.metadata = a.Metadata
		case a.Sidecar != nil:
			rest.sidecars = append(rest.sidecars, a.Sidecar)
		case a.Add != nil:
			return s.changes.add(a.Add, version, true)
		case a.Remove != nil && version != restored: // a checkpoint's are only tombstones
			return s.changes.add(a.Remove, version, false)
		}
		return nil
	})
	return rest, err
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
	return result, s.changes.eachLive(func(c *change) (err error) {
		f := c.file
		f.Values = make([]*key.Value, len(partitions))
		for i, p := range partitions {
			if f.Values[i], err = p.value(c.partition); err != nil {
				return fmt.Errorf("%s: partition column %s: %w", strings.TrimPrefix(f.Path, s.changes.root.Path+"/"), p.Name, err)
			}
		}
		result.Files.Append(f)
		return nil
	})
}
