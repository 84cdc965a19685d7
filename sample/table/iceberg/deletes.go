package iceberg

import (
	"fmt"
	"slices"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/table/snapshot"
	"github.com/auron/auron/sketch/spill"
)

// everywhere stands for the partition of an equality delete that has none.
const everywhere = ""

// deleteIndex finds, by partition, the delete files that may apply to many data files.
type deleteIndex struct {
	*scan
	positions  map[string]*positionSet
	equalities map[string][]*equalitySet
	shelf      *shelf
}

func newDeleteIndex(s *scan) *deleteIndex {
	return &deleteIndex{s, map[string]*positionSet{}, map[string][]*equalitySet{}, &shelf{File: spill.File{Room: snapshot.ShelfRoom}}}
}

func (x *deleteIndex) add(e entry) error {
	f, err := x.resolve(e.Path, e.Size)
	if err != nil {
		return err
	}
	partition := x.partitionKey(e)
	if e.Content == positionDeletes {
		if x.positions[partition] == nil {
			x.positions[partition] = &positionSet{shelf: x.shelf}
		}
		x.positions[partition].add(deleteFile{f, e.sequence})
		return nil
	}
	if x.isUnpartitioned(e.spec) {
		partition = everywhere
	}
	set, err := x.equalitySet(partition, e)
	if err == nil {
		set.add(deleteFile{f, e.sequence})
	}
	return err
}

// equalitySet returns the set of a partition that has an entry's fields, adding it if it is new.
func (x *deleteIndex) equalitySet(partition string, e entry) (*equalitySet, error) {
	var fields []*snapshot.Field
	for _, id := range slices.Sorted(slices.Values(e.EqualityIDs)) {
		f := x.byID[id]
		if f == nil || f.Shape != parquet.Scalar || f.Refusal != "" {
			return nil, fmt.Errorf("%s deletes rows by field %d, which is not supported: it is not a scalar column", e.Path, id)
		}
		fields = append(fields, f)
	}
	if len(fields) == 0 {
		return nil, fmt.Errorf("%s: damaged manifest: an equality delete names no fields", e.Path)
	}
	for _, set := range x.equalities[partition] {
		if slices.Equal(set.Fields, fields) {
			return set, nil
		}
	}
	set := new(equalitySet)
	set.Fields, set.Load = fields, set.load
	x.equalities[partition] = append(x.equalities[partition], set)
	return set, nil
}

// of returns a data file's deletes, or nil, given those that are its alone.
func (x *deleteIndex) of(data *listed, own []*listed) *snapshot.Deletes {
	d := snapshot.Deletes{Sequence: data.sequence}
	if set := x.positions[data.partition]; set != nil && set.newest >= data.sequence {
		d.Positions = append(d.Positions, snapshot.Positions{Source: set, Place: setPlace(data)})
	}
	for _, one := range own {
		if one.sequence < data.sequence {
			continue
		}
		if one.kind == vectorKind { // it replaces all position deletes
			d.Positions = []snapshot.Positions{{Source: vectors{x.scan}, Place: one.place}}
			break
		}
		d.Positions = append(d.Positions, snapshot.Positions{Source: ownPositions{x.scan}, Place: one.place})
	}
	for _, set := range slices.Concat(x.equalities[everywhere], x.equalities[data.partition]) {
		if set.newest > data.sequence {
			d.ByValue = append(d.ByValue, &set.ValueDeletes)
		}
	}
	if d.Positions == nil && d.ByValue == nil {
		return nil
	}
	return new(d)
}
