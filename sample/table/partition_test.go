package table

import (
	"strings"
	"testing"
)

func TestPartitionTypes(t *testing.T) {
	for values, want := range map[string]string{
		"007|-1":                             "int 7",
		"1|3000000000":                       "bigint 1",
		"1|12345678901234567890123":          "decimal(23,0) 1",
		"1e3":                                "decimal(4,0) 1000",
		"7d|1":                               "double 7.0",
		"3000000000|1.5":                     "string 3000000000",
		"2026-01-02|" + nullPartition:        "date 2026-01-02",
		"2026-01-02|2026-01-02 03%3A04%3A05": "timestamp 2026-01-02 00:00:00",
		"2026-02-30":                         "string 2026-02-30",
		"true":                               "string true",
		"50%|%zz":                            "string 50%",
		nullPartition + "|x":                 "string NULL",
	} {
		var folders []string
		for value := range strings.SplitSeq(values, "|") {
			folders = append(folders, "p="+value)
		}
		columns, typed := inferFolders(folders...)
		if got := columns[0].Type.String() + " " + columns[0].Type.Format(*typed[0].Values[0]); got != want {
			t.Errorf("folders %s give %q, want %q", values, got, want)
		}
	}
}

// inferFolders types a table that has a file in each of some folders.
func inferFolders(folders ...string) (columns []Partition, typed []File) {
	var p partitioning
	for _, folder := range folders {
		p.add(folder)
	}
	for _, folder := range folders {
		typed = append(typed, File{Values: p.valuesOf(folder)})
	}
	return p.columns, typed
}
