// Package column reads the names by which people refer to columns, and matches
// them to the names that a table has.
package column

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// Path names a column: a top-level name, then the fields of any structs.
type Path []string

// ParseList reads paths separated by commas, as in "a, s.f, `odd, name`".
// Inside backticks, two backticks stand for one.
func ParseList(text string) ([]Path, error) {
	var paths []Path
	var path Path
	for rest := text; ; rest = rest[1:] {
		var name string
		if rest = strings.TrimSpace(rest); strings.HasPrefix(rest, "`") {
			var closed bool
			if name, rest, closed = CutQuoted(rest); !closed {
				return nil, fmt.Errorf("%q has a backtick that is not closed", text)
			}
			rest = strings.TrimSpace(rest)
		} else {
			end := strings.IndexAny(rest+",", ".,")
			if name, rest = strings.TrimSpace(rest[:end]), rest[end:]; name == "" {
				return nil, fmt.Errorf("%q has an empty column name", text)
			}
		}
		switch path = append(path, name); {
		case rest == "":
			return append(paths, path), nil
		case rest[0] == ',':
			paths, path = append(paths, path), nil
		case rest[0] != '.':
			return nil, fmt.Errorf("%q needs a comma or a dot before %q", text, rest)
		}
	}
}

// CutQuoted splits the name in backticks at the start of text from the rest.
func CutQuoted(text string) (name, rest string, closed bool) {
	for i := 1; i < len(text); i++ {
		if text[i] == '`' {
			if i++; i == len(text) || text[i] != '`' {
				return strings.ReplaceAll(text[1:i-1], "``", "`"), text[i:], true
			}
		}
	}
	return "", "", false
}

// String returns the path as ParseList and Spark read it.
func (p Path) String() string {
	parts := make([]string, len(p))
	for i, name := range p {
		odd := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
		if parts[i] = name; name == "" || strings.ContainsFunc(name, odd) {
			parts[i] = "`" + strings.ReplaceAll(name, "`", "``") + "`"
		}
	}
	return strings.Join(parts, ".")
}

// Match returns the index of the item that has a name, or -1. Case is ignored,
// but an exact match wins; failing that, two matches are an error.
func Match[T any](items []T, nameOf func(T) string, name string) (int, error) {
	var exact, loose []int
	for i, item := range items {
		if n := nameOf(item); n == name {
			exact = append(exact, i)
		} else if strings.EqualFold(n, name) {
			loose = append(loose, i)
		}
	}
	if len(exact) == 0 {
		exact = loose
	}
	switch len(exact) {
	case 0:
		return -1, nil
	case 1:
		return exact[0], nil
	}
	return -1, fmt.Errorf("%q could mean %q or %q", name, nameOf(items[exact[0]]), nameOf(items[exact[1]]))
}

// UnknownError reports a name that no column has.
type UnknownError struct {
	Name    string
	Nearest []string
}

// Unknown returns the error for a name that is not among the known ones.
func Unknown(name string, known []string) *UnknownError {
	const suggestions = 5
	distances := map[string]int{}
	for _, k := range known {
		a, b := strings.ToLower(name), strings.ToLower(k)
		if distances[k] = levenshtein.ComputeDistance(a, b); strings.Contains(b, a) {
			distances[k] = min(distances[k], 2)
		}
	}
	known = slices.Clone(known)
	slices.SortFunc(known, func(a, b string) int { return cmp.Or(distances[a]-distances[b], strings.Compare(a, b)) })
	known = slices.Compact(known)
	return &UnknownError{name, known[:min(len(known), suggestions)]}
}

func (e *UnknownError) Error() string {
	if len(e.Nearest) == 0 {
		return "no column " + e.Name
	}
	return fmt.Sprintf("no column %s; the nearest are %s", e.Name, strings.Join(e.Nearest, ", "))
}
