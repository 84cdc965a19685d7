package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/auron/auron/sample/table"
)

// covers reports whether a local path, absolute and free of links, is one of a
// table's files or lies in a folder that was read as the table, or in the root
// of the Delta Lake or Iceberg table that it is a part of.
func covers(t *table.Table, locations []string, path string) (covered bool, err error) {
	holds := func(location string) bool {
		if location == "" {
			return false
		}
		matches, _ := filepath.Glob(strings.TrimPrefix(location, "file://"))
		return slices.ContainsFunc(append(matches, strings.TrimPrefix(location, "file://")), func(folder string) bool {
			folder, _ = filepath.Abs(folder)
			folder, err := filepath.EvalSymlinks(folder)
			return err == nil && strings.HasPrefix(path, folder+string(filepath.Separator))
		})
	}
	covered = slices.ContainsFunc(locations, holds) || holds(t.Root)
	if existing, _ := os.Stat(path); existing != nil && !covered {
		err = t.Files.Each(func(f *table.File) error {
			if existing.Size() == f.Size {
				info, _ := os.Stat(f.Path)
				covered = covered || info != nil && os.SameFile(info, existing)
			}
			return nil
		})
	}
	return covered, err
}
