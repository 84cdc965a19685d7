package sample

import (
	"fmt"
	"slices"
	"strings"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/table"
)

// telltaleColumns is how many columns two files must each have for it to mean something that they share none.
const telltaleColumns = 3

// addSchema takes in a file's schema, unless it is plainly that of another table.
func (s *schema) addSchema(f *table.File, file *parquet.Schema) error {
	first, err := s.table.Files.At(0)
	if err != nil {
		return err
	}
	// Neighbouring tables often share an id or two. Naming both folders says that they are one.
	apart := len(s.table.Locations) == 1 && plainFolder(f) != plainFolder(&first)
	related := func(earlier *parquet.Schema) bool {
		common, fewest := 0, min(len(file.Fields), len(earlier.Fields))
		for _, n := range file.Fields {
			if same, err := s.finder.among(earlier.Fields, n.Name); same != nil || err != nil {
				common++
			}
		}
		return fewest < telltaleColumns || common > 0 && !apart || 2*common > fewest
	}
	if len(s.files) > 0 && !slices.ContainsFunc(s.files, related) {
		how := "no column"
		if apart {
			how = "few columns or none"
		}
		return fmt.Errorf("%s holds several tables, so name one: %s and %s have %s in common", s.table.Path, first.Name(), f.Name(), how)
	}
	s.files = append(s.files, file)
	return nil
}

// plainFolder returns a file's folder, less those of partitions.
func plainFolder(f *table.File) string {
	folders := strings.Split(f.Path, "/")
	return strings.Join(slices.DeleteFunc(folders[:len(folders)-1], func(name string) bool { return strings.Contains(name, "=") }), "/")
}
