package recipe

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/auron/auron/report"
)

func locations(t report.Table) []string {
	if t.Locations == nil {
		return []string{t.Path}
	}
	return t.Locations
}

func sameTable(a, b report.Table) bool {
	return slices.Equal(each(locations(a), filepath.Clean), each(locations(b), filepath.Clean))
}

// beforeGlob returns a location up to the folder in which its pattern starts, if it has one.
func beforeGlob(location string) string {
	if at := strings.IndexAny(location, "*?[{"); at >= 0 {
		return cmp.Or(location[:strings.LastIndex(location[:at], "/")+1], ".")
	}
	return location
}

// viewName returns the last element of a table's path, without any extension, quoted as Spark reads it.
func viewName(t report.Table) string {
	location, _ := filepath.Abs(beforeGlob(locations(t)[0])) // for the name of "."
	name := filepath.Base(location)
	if stem, _, _ := strings.Cut(name, "."); stem != "" {
		name = stem
	}
	return quote(name)
}

// sparkPath returns a location as Hadoop knows it.
func sparkPath(location string) string {
	if rest, ok := strings.CutPrefix(location, "s3://"); ok {
		return "s3a://" + rest
	}
	return location
}
