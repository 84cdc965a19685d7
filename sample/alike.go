package sample

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/table"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/column"
	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
)

const (
	// Of a key, alikeRows are compared in each of up to alikeGroups row groups,
	// if they lie within alikeWindow rows of the first.
	alikeRows   = 512
	alikeGroups = 4
	alikeWindow = 1 << 16
	// Rows vary enough once under alikeEnough of them agree.
	alikeEnough = 0.01
	// firstSalts is how many columns are tried before all are.
	firstSalts = 8
)

// MeasureAlike sets [sketch.Profile.Alike] for a heavy key of the k'th profile,
// from a few of its rows. It stops as soon as they are seen to differ, which
// usually takes one page of one column. It ignores the filter.
func (p *Plan) MeasureAlike(ctx context.Context, t *sketch.Table, k int, name key.Name) error {
	profile, paths := t.Keys[k], p.saltColumns(k)
	seenIn := int(profile.LastRowGroup(name)) - 1
	if seenIn < 0 {
		return nil
	}
	groups := []int{seenIn}
	for i := range alikeGroups - 1 {
		if g := i * p.groups.Len() / (alikeGroups - 1); !slices.Contains(groups, g) {
			groups = append(groups, g)
		}
	}
	for tried := min(firstSalts, len(paths)); ; tried = len(paths) {
		names, keys := finder{}, []string{profile.Name()}
		for _, path := range paths[:tried] {
			if p.isScalar(names, path) {
				keys = append(keys, path.String())
			}
		}
		share, varies, err := p.compareRows(ctx, groups, keys, profile.Types, name)
		switch {
		case errors.Is(err, parquet.ErrUnsupported):
			return nil
		case err != nil || varies:
			return err
		case tried < len(paths):
			continue
		case len(paths) > 0 && len(keys) > len(paths): // else a nested column may still tell the rows apart
			profile.Alike = map[string]float64{string(name): share}
		}
		return nil
	}
}

// compareRows returns the share of a key's rows, in some row groups, that agree in
// the other keys, unless it finds that they vary enough.
func (p *Plan) compareRows(ctx context.Context, groups []int, keys []string, types key.Types, name key.Name) (share float64, varies bool, err error) {
	var hashes []uint64
	plans := map[int]*Plan{} // so that no footer is read twice
	for i := 0; i < len(groups) && len(keys) > 1; i++ {
		g, err := p.groups.At(groups[i])
		if err != nil {
			return 0, false, err
		}
		more, err := p.hashSalts(ctx, plans, &g, keys, types, name)
		if hashes = append(hashes, more...); err != nil || len(hashes) > 1 && commonest(hashes) < alikeEnough {
			return 0, true, err
		}
	}
	return commonest(hashes), false, nil
}

func (s *schema) isScalar(names finder, path column.Path) bool {
	return !slices.ContainsFunc(s.files, func(file *parquet.Schema) bool {
		node, _, _ := names.find(file, path)
		return node != nil && (node.Leaf == nil || node.Repeated || node.Leaf.Collation != "")
	})
}

// commonest returns the share of the commonest hash, or zero if none repeats.
func commonest(hashes []uint64) float64 {
	counts := map[uint64]int{}
	for _, hash := range hashes {
		counts[hash]++
	}
	if len(counts) == len(hashes) {
		return 0
	}
	return float64(slices.Max(slices.Collect(maps.Values(counts)))) / float64(len(hashes))
}

// hashSalts finds rows of a row group in which the first of keys has the given
// name, and hashes the others there until the hashes differ enough.
func (p *Plan) hashSalts(ctx context.Context, plans map[int]*Plan, g *rowGroup, keys []string, types key.Types, name key.Name) ([]uint64, error) {
	plan := plans[g.inFile]
	if plan == nil {
		one := *p.table
		one.Files = table.Files{}
		one.Files.Append(*g.file)
		r, err := Options{Keys: keys, Workers: 1}.parse()
		if r.known = p.footers.byFile[g.inFile]; err == nil {
			plan, err = newPlan(ctx, &one, r, false)
		}
		if _, absent := errors.AsType[*column.UnknownError](err); absent {
			return nil, nil // the file predates the key
		} else if err != nil {
			return nil, err
		}
		plans[g.inFile] = plan
	}
	file, err := p.open(ctx, g.file)
	if err != nil {
		return nil, err
	}
	defer file.close()
	var at *rowGroup // g, with the chunks of that plan
	err = plan.groups.Each(func(other *rowGroup) error {
		if other.index == g.index {
			at = other
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var columns lockstep
	var rows []int64
	wanted, ansi := types.Hash(name), p.join != nil && p.join.ANSI
	err = columns.eachHash(plan, file, piece{group: at, rows: int(g.rows)}, 0, newCasts(plan.storedTypes(0), types, ansi), types, func(row int64, hash uint64) bool {
		if hash == wanted {
			rows = append(rows, row)
		}
		return len(rows) < alikeRows && (len(rows) == 0 || row < rows[0]+alikeWindow)
	})
	if err != nil {
		return nil, err
	}
	hashes := make([]uint64, len(rows))
	for k := 1; k < len(keys) && commonest(hashes) >= alikeEnough; k++ {
		salts, err := columns.hashesAt(plan, file, at, k, rows)
		if err != nil {
			return nil, err
		}
		kernel.LinkAll(hashes, salts)
	}
	return hashes, nil
}
