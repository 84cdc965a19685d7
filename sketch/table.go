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

// Key returns the profile that has a name, or nil. Case matters only if it tells two apart.
func (t *Table) Key(name string) *Profile {
	var found *Profile
	for _, p := range t.Keys {
		if p.Name() == name {
			return p
		} else if found == nil && strings.EqualFold(p.Name(), name) {
			found = p
		}
	}
	return found
}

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
	for _, p := range t.Keys {
		more := other.Key(p.Name())
		if err := p.Merge(more); err != nil {
			return err
		}
		if !slices.Equal(p.SaltColumns, more.SaltColumns) { // a salt needs its columns in every file
			p.SaltColumns = slices.DeleteFunc(p.SaltColumns, func(c string) bool { return !slices.Contains(more.SaltColumns, c) })
			slices.Sort(p.SaltColumns)
		}
	}
	return nil
}

func (t *Table) checkKeys(other *Table) error {
	lacks := func(a, b *Table) bool {
		return slices.ContainsFunc(a.Keys, func(p *Profile) bool { return b.Key(p.Name()) == nil })
	}
	if lacks(t, other) || lacks(other, t) {
		return fmt.Errorf("their keys differ: %s in one and %s in the other", strings.Join(t.KeyNames(), "; "), strings.Join(other.KeyNames(), "; "))
	}
	for _, p := range t.Keys {
		switch more := other.Key(p.Name()); {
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
