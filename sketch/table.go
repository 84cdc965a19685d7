package sketch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/auron/auron/sketch/key"
)

// Table is the profile of a table: what was read, and what was found of each key.
type Table struct {
	Path   string
	Format string
	// Files and Bytes describe the files that a filter's partitions leave.
	Files int
	Bytes int64
	// Layout describes the same files as Files and Bytes.
	Layout Layout
	// RowGroups counts those that were not pruned.
	RowGroups int
	// Columns are the names of the top-level columns.
	Columns []string
	// Where is the filter that the rows passed, if any.
	Where string
	// Survey is set if the keys were chosen from the columns, and not named.
	Survey *Survey

	RowsRead  int64 // in the row groups that were not pruned
	BytesRead int64

	Keys []*Profile

	// Origin and Looks are set in a profile that is made to be saved or merged.
	Origin Origin
	Looks  []Look
}

// Look is the result of a look at the rows of a heavy key, kept for the time
// when the table is no longer at hand.
type Look struct {
	Key  string // the columns, as [Profile.Name] gives them
	Name key.Name
	// RowGroup is the last of the table's that has many rows of the key.
	RowGroup int64
	// Alike is the entry for [Profile.Alike], or negative if the rows were seen to vary.
	Alike float64
}

// Name returns the key's columns, separated by commas.
func (p *Profile) Name() string { return strings.Join(p.Columns, ",") }

// FindKey returns the index of a name among those of some keys, or -1. Case matters only if it tells two apart.
func FindKey(names []string, name string) int {
	if k := slices.Index(names, name); k >= 0 {
		return k
	}
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// Key returns the profile that [FindKey] finds, or nil.
func (t *Table) Key(name string) *Profile {
	if k := FindKey(t.KeyNames(), name); k >= 0 {
		return t.Keys[k]
	}
	return nil
}

// Part returns the table with its k'th key alone. Unlike [Archive.Part], it cannot fail.
func (t *Table) Part(k int) (*Table, error) { return ArchiveOf(t).Part(k) }

// KeyNames returns the name of each profile.
func (t *Table) KeyNames() []string {
	var names []string
	for _, p := range t.Keys {
		names = append(names, p.Name())
	}
	return names
}

// Merge adds the profile of other rows to t: of another shard, or another day.
// The order of merging does not matter.
//
// It fails, and leaves t as it was, if the two differ in their keys or
// settings, or if they share rows.
func (t *Table) Merge(other *Table) error {
	a := ArchiveOf(t)
	err := a.Merge(ArchiveOf(other))
	a.Facts.Keys = t.Keys
	*t = a.Facts
	return err
}

// mergeFacts is Merge for all but the keys, which it only checks.
func (t *Table) mergeFacts(other *Table) error {
	if err := t.checkKeys(other); err != nil {
		return err
	}
	if t.Format != other.Format {
		return fmt.Errorf("one is of a %s table and one of a %s table", t.Format, other.Format)
	}
	if err := t.Origin.merge(&other.Origin); err != nil {
		return err
	}
	t.Path, t.Where, t.Columns = t.Origin.describe()
	t.Files, t.Bytes, t.RowGroups = t.Files+other.Files, t.Bytes+other.Bytes, t.RowGroups+other.RowGroups
	t.RowsRead, t.BytesRead = t.RowsRead+other.RowsRead, t.BytesRead+other.BytesRead
	t.Layout.Merge(other.Layout)
	t.mergeSurvey(other.Survey)
	t.Looks = slices.Concat(t.Looks, other.Looks)
	t.SortLooks()
	return nil
}

// mergeKey is Merge for a key of a table.
func (p *Profile) mergeKey(more *Profile) error {
	if !slices.Equal(p.SaltColumns, more.SaltColumns) { // a salt needs its columns in every file
		p.SaltColumns = slices.DeleteFunc(p.SaltColumns, func(c string) bool { return !slices.Contains(more.SaltColumns, c) })
		slices.Sort(p.SaltColumns)
	}
	return p.Merge(more)
}

func (t *Table) checkKeys(other *Table) error {
	own, others := t.KeyNames(), other.KeyNames()
	lacks := func(a, b []string) bool {
		return slices.ContainsFunc(a, func(name string) bool { return FindKey(b, name) < 0 })
	}
	if lacks(own, others) || lacks(others, own) {
		return fmt.Errorf("their keys differ: %s in one and %s in the other", strings.Join(own, "; "), strings.Join(others, "; "))
	}
	for k, p := range t.Keys {
		switch more := other.Keys[FindKey(others, own[k])]; {
		case !slices.Equal(p.Types, more.Types):
			return fmt.Errorf("the key %s has the types %v in one and %v in the other, which Spark hashes differently: sketch the files as one table",
				p.Name(), p.Types, more.Types)
		case p.partitions != more.partitions:
			return fmt.Errorf("one is for %d partitions and one for %d", p.partitions, more.partitions)
		case p.IsSampled() || more.IsSampled():
			return errSampled
		case p.isAdapted() || more.isAdapted():
			return errAdapted
		case p.rows+more.rows > maxRows:
			return fmt.Errorf("they have over %d rows", int64(maxRows))
		}
	}
	return nil
}

func (t *Table) mergeSurvey(other *Survey) {
	if t.Survey == nil || other == nil {
		t.Survey = nil
		return
	}
	if !slices.Equal(t.Survey.LeftOut, other.LeftOut) {
		all := slices.Concat(t.Survey.LeftOut, other.LeftOut)
		slices.SortFunc(all, func(a, b LeftOut) int {
			return cmp.Or(cmp.Compare(a.Column, b.Column), cmp.Compare(a.Reason, b.Reason))
		})
		t.Survey = &Survey{slices.CompactFunc(all, func(a, b LeftOut) bool { return a.Column == b.Column })}
	}
}

// SortLooks puts the looks in order. Of several at one value, it keeps the one that a pass over all shards would have taken.
func (t *Table) SortLooks() {
	order := func(a, b Look) int { return cmp.Or(cmp.Compare(a.Key, b.Key), slices.Compare(a.Name, b.Name)) }
	slices.SortFunc(t.Looks, func(a, b Look) int {
		return cmp.Or(order(a, b), cmp.Compare(b.RowGroup, a.RowGroup), cmp.Compare(b.Alike, a.Alike))
	})
	t.Looks = slices.CompactFunc(t.Looks, func(a, b Look) bool { return order(a, b) == 0 })
}

// Recall sets a profile's Alike from the look at a value, and reports whether there has been one.
func (t *Table) Recall(p *Profile, name key.Name) bool {
	at := slices.IndexFunc(t.Looks, func(l Look) bool { return strings.EqualFold(l.Key, p.Name()) && slices.Equal(l.Name, name) })
	if at >= 0 && t.Looks[at].Alike >= 0 {
		p.Alike = map[string]float64{string(name): t.Looks[at].Alike}
	}
	return at >= 0
}
