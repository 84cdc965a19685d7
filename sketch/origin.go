package sketch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	// MaxShards is the most shards that a table can be cut into.
	MaxShards = 1 << 20
	// keptMarks is the most row groups that a profile knows by their marks.
	keptMarks = 1 << 17
)

// ErrCountedTwice marks the failure to merge profiles that share rows.
var ErrCountedTwice = errors.New("their data would be counted twice")

// Origin says which rows a profile holds, so that none is merged twice or left out unnoticed.
type Origin struct {
	// Sources are in the order of their locations.
	Sources []Source
	// Carried and RowBytes are the settings by which records were sized.
	Carried  []string
	RowBytes int
	// Merged is set in the result of a merge.
	Merged bool

	// marks has a hash for each row group, ascending. Of more than keptMarks, it has the least.
	marks []uint64
}

// Source is one table, as one scan or its shards saw it.
type Source struct {
	// ID is a hash of the row groups that the scan planned, and of its filter.
	ID uint64
	// Path is as the user wrote it, and Locations are absolute.
	Path      string
	Locations []string
	Where     string
	Columns   []string
	// Shards are those that the profile holds, in order. It is nil if that is all of them.
	Shards []Shard
}

// Shard is one of Count shares of a table, numbered from 0. It has the row
// groups that start from Index/Count of the table's rows up to the next share,
// so shards of different counts can fit together.
type Shard struct{ Index, Count int }

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// IsValid reports whether there is such a shard.
func (s Shard) IsValid() bool { return s.Index >= 0 && s.Index < s.Count && s.Count <= MaxShards }

func (s Shard) next() Shard { return Shard{s.Index + 1, s.Count} }

// compare orders shards by where they start.
func (s Shard) compare(other Shard) int {
	return cmp.Compare(int64(s.Index)*int64(other.Count), int64(other.Index)*int64(s.Count))
}

// Mark notes the identities of the profile's row groups.
func (o *Origin) Mark(marks []uint64) {
	o.marks, _ = mergeMarks(o.marks, slices.Compact(slices.Sorted(slices.Values(marks))))
}

// mergeMarks returns the least marks of two lists, and whether they share any.
func mergeMarks(a, b []uint64) (all []uint64, shared bool) {
	all = make([]uint64, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		least := min(a[0], b[0])
		shared = shared || a[0] == b[0]
		all, a, b = append(all, least), a[bit(a[0] == least):], b[bit(b[0] == least):]
	}
	all = append(append(all, a...), b...)
	return all[:min(len(all), keptMarks)], shared
}

// Locations returns the files, folders and globs that the rows came from.
func (o *Origin) Locations() []string {
	return distinct(o.Sources, func(s Source) []string { return s.Locations }, strings.Clone)
}

// distinct returns the first of each kind among the texts of some sources.
func distinct(sources []Source, texts func(Source) []string, kind func(string) string) (all []string) {
	seen := map[string]bool{}
	var last []string
	for _, s := range sources {
		if slices.Equal(texts(s), last) {
			continue
		}
		last = texts(s)
		for _, text := range last {
			if k := kind(text); !seen[k] {
				seen[k], all = true, append(all, text)
			}
		}
	}
	return all
}

// describe returns the path, filter and columns of all the sources as one table.
func (o *Origin) describe() (path, where string, columns []string) {
	paths := distinct(o.Sources, func(s Source) []string { return []string{s.Path} }, strings.Clone)
	filters := distinct(o.Sources, func(s Source) []string { return []string{s.Where} }, strings.Clone)
	if where = strings.Join(filters, ") OR ("); len(filters) > 1 {
		where = "(" + where + ")"
	}
	return strings.Join(paths, " "), where, distinct(o.Sources, func(s Source) []string { return s.Columns }, strings.ToLower)
}

// Missing says which shards the profile lacks, as in "shards 2/8 and 5/8 of orders/". It is empty if none.
func (o *Origin) Missing() string {
	var parts []string
	for _, s := range o.Sources {
		if gaps := s.gaps(); gaps != nil {
			const most = 5
			if len(gaps) > most {
				gaps = append(gaps[:most], "more")
			}
			parts = append(parts, fmt.Sprintf("%s of %s", strings.Join(gaps, ", "), s.Path))
		}
	}
	return strings.Join(parts, "; ")
}

// gaps words each run of shards that is missing.
func (s *Source) gaps() (gaps []string) {
	if s.Shards == nil {
		return nil
	}
	from := Shard{0, s.Shards[0].Count}
	last := s.Shards[len(s.Shards)-1].Count
	for _, held := range append(slices.Clip(s.Shards), Shard{last, last}) {
		switch to := (Shard{held.Index - 1, held.Count}); {
		case from.compare(held) == 0:
		case from == to:
			gaps = append(gaps, "shard "+from.String())
		case from.Count == to.Count:
			gaps = append(gaps, fmt.Sprintf("shards %s to %s", from, to))
		default:
			gaps = append(gaps, fmt.Sprintf("the rows from %s to %s", from, held))
		}
		from = held.next()
	}
	return gaps
}

// checkShards fails if two of a source's shards overlap or are out of order.
func (s *Source) checkShards() error {
	for i := 1; i < len(s.Shards); i++ {
		if a, b := s.Shards[i-1], s.Shards[i]; a == b {
			return fmt.Errorf("both hold shard %s of %s, so %w", a, s.Path, ErrCountedTwice)
		} else if a.next().compare(b) > 0 {
			return fmt.Errorf("shards %s and %s of %s overlap, so %w", a, b, s.Path, ErrCountedTwice)
		}
	}
	return nil
}

func compareSources(a, b Source) int {
	return cmp.Or(slices.Compare(a.Locations, b.Locations), cmp.Compare(a.Where, b.Where), cmp.Compare(a.Path, b.Path), cmp.Compare(a.ID, b.ID))
}

// join returns the source that has the shards of two with one ID.
func (s Source) join(other Source) (Source, error) {
	if s.Shards == nil || other.Shards == nil {
		name := s.Path
		if other.Path != name {
			name += ", which " + other.Path + " is too"
		}
		return s, fmt.Errorf("both hold rows of %s, so %w", name, ErrCountedTwice)
	}
	joined := slices.MinFunc([]Source{s, other}, compareSources) // the table may have been reached in two ways
	joined.Shards = slices.Concat(s.Shards, other.Shards)
	slices.SortFunc(joined.Shards, Shard.compare)
	err := joined.checkShards()
	if joined.gaps() == nil {
		joined.Shards = nil
	}
	return joined, err
}

// merge adds the origin of other rows, or fails and changes nothing.
func (o *Origin) merge(other *Origin) (err error) {
	if err := o.checkSettings(other); err != nil {
		return err
	}
	sources := slices.Clone(o.Sources)
	for _, s := range other.Sources {
		if i := slices.IndexFunc(sources, func(own Source) bool { return own.ID == s.ID }); i < 0 {
			sources = append(sources, s)
		} else if sources[i], err = sources[i].join(s); err != nil {
			return err
		}
	}
	slices.SortFunc(sources, compareSources)
	marks, shared := mergeMarks(o.marks, other.marks)
	// Shards of one scan are told apart by their numbers: a table may well hold a file twice.
	if shared && len(sources) > 1 {
		return fmt.Errorf("both have read the same rows of a file, or of a copy of it, so %w; "+
			"if they are shards, the table or the filter changed between them", ErrCountedTwice)
	}
	if err := checkFilters(sources); err != nil {
		return err
	}
	o.Sources, o.marks, o.Merged = sources, marks, true
	return nil
}

func (o *Origin) checkSettings(other *Origin) error {
	columns := func(o *Origin) string { return cmp.Or(strings.Join(o.Carried, ","), "all") }
	switch {
	case len(o.Sources) == 0 || len(other.Sources) == 0:
		return errors.New("one does not say where its rows came from")
	case o.RowBytes != other.RowBytes:
		return errors.New("they differ in the size that was given for a row")
	case !slices.Equal(o.Carried, other.Carried):
		return fmt.Errorf("they differ in the columns that the job carries: %s in one and %s in the other", columns(o), columns(other))
	}
	return nil
}

// checkFilters fails unless one filter describes the rows of all sources.
// Several do so together if each picks its own part of one table, such as a day.
func checkFilters(sources []Source) error {
	first := sources[0]
	at := slices.IndexFunc(sources, func(s Source) bool { return s.Where != first.Where })
	if at >= 0 && slices.ContainsFunc(sources, func(s Source) bool { return s.Where == "" || !slices.Equal(s.Locations, first.Locations) }) {
		return fmt.Errorf("their filters differ: %s for %s, and %s for %s",
			cmp.Or(first.Where, "none"), first.Path, cmp.Or(sources[at].Where, "none"), sources[at].Path)
	}
	return nil
}
