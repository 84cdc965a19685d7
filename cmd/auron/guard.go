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
func covers(t *table.Table, locations []string, path string) bool {
	existing, _ := os.Stat(path)
	isFile := func(f table.File) bool {
		if existing == nil || existing.Size() != f.Size {
			return false
		}
		info, err := os.Stat(f.Path)
		return err == nil && os.SameFile(info, existing)
	}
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
	return slices.ContainsFunc(t.Files, isFile) || slices.ContainsFunc(locations, holds) || holds(t.Root)
}
