package iceberg

import (
	"context"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/table/snapshot"
)

// everywhere stands for the partition of an equality delete that has none.
const everywhere = ""

// deleteIndex finds the delete files that apply to a data file.
type deleteIndex struct {
	*scan
	vectors map[string]entry // by the path of their data file
	// Position deletes are found by their one data file if they name it, and else by their partition.
	byFile, byPartition map[string][]*positionFile
	equalities          map[string][]*equalitySet // by partition
}

func newDeleteIndex(s *scan) *deleteIndex {
	return &deleteIndex{s, map[string]entry{}, map[string][]*positionFile{}, map[string][]*positionFile{}, map[string][]*equalitySet{}}
}

func (x *deleteIndex) add(e entry) error {
	f, err := x.resolve(e.Path, e.Size)
	if err != nil {
		return err
	}
	partition, target := x.partitionKey(e), e.Target
	switch {
	case e.Content == equalityDeletes:
		if x.isUnpartitioned(e.spec) {
			partition = everywhere
		}
		set, err := x.equalitySet(partition, e)
		if err != nil {
			return err
		}
		set.files, set.newest = append(set.files, deleteFile{f, e.sequence}), max(set.newest, e.sequence)
	case e.Format == "PUFFIN":
		if target == nil || e.VectorOffset == nil || e.VectorSize == nil || x.vectors[*target].dataFile != nil {
			return fmt.Errorf("%s: damaged manifest: a deletion vector is incomplete, or its file's second", f.Name())
		}
		x.vectors[*target] = e
	case target != nil:
		x.byFile[*target] = append(x.byFile[*target], &positionFile{deleteFile: deleteFile{f, e.sequence}})
	default:
		x.byPartition[partition] = append(x.byPartition[partition], &positionFile{deleteFile: deleteFile{f, e.sequence}})
	}
	return nil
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
		if slices.Equal(set.fields, fields) {
			return set, nil
		}
	}
	set := &equalitySet{fields: fields}
	x.equalities[partition] = append(x.equalities[partition], set)
	return set, nil
}

// of returns a data file's deletes, or nil.
func (x *deleteIndex) of(e entry) *snapshot.Deletes {
	if len(x.vectors)+len(x.byFile)+len(x.byPartition)+len(x.equalities) == 0 {
		return nil
	}
	d := &snapshot.Deletes{Sequence: e.sequence}
	path, partition := e.Path, x.partitionKey(e)
	if vector, ok := x.vectors[path]; ok && vector.sequence >= e.sequence { // it replaces all position deletes
		d.Positions = append(d.Positions, x.vectorRows(vector))
	} else {
		for _, f := range slices.Concat(x.byFile[path], x.byPartition[partition]) {
			if f.sequence >= e.sequence {
				d.Positions = append(d.Positions, f.rowsOf(path))
			}
		}
	}
	for _, set := range slices.Concat(x.equalities[everywhere], x.equalities[partition]) {
		if set.newest > e.sequence {
			d.ByValue = append(d.ByValue, snapshot.ValueDeletes{Fields: set.fields, Load: set.load})
		}
	}
	if d.Positions == nil && d.ByValue == nil {
		return nil
	}
	return d
}

func (s *scan) vectorRows(e entry) snapshot.Positions {
	return func(ctx context.Context) (*roaring64.Bitmap, error) {
		f, err := s.resolve(e.Path, e.Size)
		if err != nil {
			return nil, err
		}
		return snapshot.ReadVector(ctx, f, *e.VectorOffset, *e.VectorSize, e.Rows)
	}
}
