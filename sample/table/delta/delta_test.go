package delta_test

import (
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/auron/auron/sample"
	"github.com/auron/auron/sample/table"
)

const (
	protocol = `{"protocol":{"minReaderVersion":3,"readerFeatures":["deletionVectors"]}}`
	columns  = `{"name":"k","type":"long"},{"name":"p","type":"string"}`
	// inline deletes rows 3, 4, 7, 11, 18 and 29.
	inline = `{"storageType":"i","pathOrInlineDv":"^Bg9^0rr910000000000iXQKl0rr91000f55c8Xg0@@D72lkbi5=-{L","sizeInBytes":44,"cardinality":6}`
	// stored deletes row 0, given vectorFile.
	stored     = `{"storageType":"u","pathOrInlineDv":"ab^-aqEH.-t@S}K{vb[*k^","offset":1,"sizeInBytes":34,"cardinality":1}`
	vectorPath = "ab/deletion_vector_d2c639aa-8816-431a-aaf6-d3fe2512ff61.bin"
	vectorFile = "0100000022d1d339640100000000000000000000003a3000000100000000000000100000000000f7a6b4b5"
)

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// lake is a table written by hand. Commit n is made n hours after the epoch.
type lake struct {
	*testing.T
	root    string
	commits int
}

func newLake(t *testing.T) *lake {
	l := &lake{T: t, root: filepath.Join(t.TempDir(), "lake")}
	l.commit(protocol, metadata(columns))
	return l
}

func metadata(fields string) string {
	return fmt.Sprintf(`{"metaData":{"schemaString":%q,"partitionColumns":["p"]}}`, `{"type":"struct","fields":[`+fields+`]}`)
}

func (l *lake) must(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

func (l *lake) write(name string, data []byte) string {
	path := filepath.Join(l.root, name)
	l.must(os.MkdirAll(filepath.Dir(path), 0o777))
	l.must(os.WriteFile(path, data, 0o666))
	return path
}

func (l *lake) commit(actions ...string) {
	path := l.write(fmt.Sprintf("_delta_log/%020d.json", l.commits), []byte(strings.Join(actions, "\n")))
	l.must(os.Chtimes(path, epoch, epoch.Add(time.Duration(l.commits)*time.Hour)))
	l.commits++
}

// add returns the action for a file of partition p whose k is the row's number, four rows to a row group.
func (l *lake) add(p string, rows int32, vector string) string {
	type row struct {
		K int32 `parquet:"k"`
	}
	var data strings.Builder
	w := parquet.NewGenericWriter[row](&data, parquet.MaxRowsPerRowGroup(4))
	for k := range rows {
		_, err := w.Write([]row{{k}})
		l.must(err)
	}
	l.must(w.Close())
	l.write("p="+p+"/a b.parquet", []byte(data.String()))
	return fmt.Sprintf(`{"add":{"path":"p=%s/a%%20b.parquet","size":%d,"partitionValues":{"p":%[1]q},"deletionVector":%[3]s}}`,
		p, data.Len(), vector)
}

func remove(add string) string { return strings.Replace(add, `"add"`, `"remove"`, 1) }

// keys returns the live values of k in order, one for each row.
func (l *lake) keys(o table.Options, where string, parts ...string) ([]int64, error) {
	locations := []string{l.root}
	if parts != nil {
		locations = nil
	}
	for _, part := range parts {
		locations = append(locations, filepath.Join(l.root, part))
	}
	t, err := o.Open(l.Context(), locations...)
	if err != nil {
		return nil, err
	}
	plan, err := sample.NewPlan(l.Context(), t, sample.Options{Keys: []string{"k"}, Where: where})
	if err != nil {
		return nil, err
	}
	result, err := plan.Scan(l.Context())
	if err != nil {
		return nil, err
	}
	var keys []int64
	p := result.Keys[0]
	for _, g := range p.Top(1000, p.Rows()) {
		keys = append(keys, slices.Repeat([]int64{p.Types.Unpack(g.Name)[0].Word}, int(g.Rows.Estimate))...)
	}
	slices.Sort(keys)
	return keys, nil
}

// expect returns a check of what keys returned.
func (l *lake) expect(want ...int64) func([]int64, error) {
	return func(got []int64, err error) {
		l.Helper()
		if err != nil || !slices.Equal(got, want) {
			l.Errorf("got %v, %v; want %v", got, err, want)
		}
	}
}

func (l *lake) refuse(cause string) func([]int64, error) {
	return func(got []int64, err error) {
		l.Helper()
		if err == nil || !strings.Contains(err.Error(), cause) {
			l.Errorf("got %v, %v; want an error with %q", got, err, cause)
		}
	}
}

var current table.Options

func TestEmptyTable(t *testing.T) {
	l := newLake(t)
	l.expect()(l.keys(current, "p = 'a'"))
	l.refuse("no column q")(l.keys(current, "q = 1"))
}

func TestDeletionVectors(t *testing.T) {
	l := newLake(t)
	whole := l.add("a", 30, "null")
	l.commit(whole)
	l.commit(l.add("a", 30, inline), remove(whole))
	l.expect(0, 1, 2, 5, 6, 8, 9, 10)(l.keys(current, "k < 12")) // statistics pass whole row groups
	l.expect(17, 19, 28)(l.keys(current, "k in (3, 17, 18, 19, 28, 29)"))

	vector, _ := hex.DecodeString(vectorFile)
	l.write(vectorPath, vector)
	l.commit(l.add("b", 3, stored), l.add("c", 1, stored))
	l.expect(1, 2)(l.keys(current, "p > 'a'"))

	vector[len(vector)-5]++
	l.write(vectorPath, vector)
	l.refuse("fails its checksum")(l.keys(current, ""))
	l.expect(0)(l.keys(current, "p = 'a' and k = 0")) // a pruned file's vector is not read
}

func TestTimeTravel(t *testing.T) {
	l := newLake(t)
	first := l.add("a", 1, "null")
	l.commit(first)
	l.commit(remove(first), l.add("b", 2, "null"))
	l.expect(0)(l.keys(table.Options{Version: "1"}, ""))
	l.expect(0)(l.keys(table.Options{AsOf: epoch.Add(2*time.Hour - time.Millisecond)}, ""))
	l.expect(0, 1)(l.keys(table.Options{AsOf: epoch.Add(2 * time.Hour)}, ""))
	l.refuse("the newest is 2")(l.keys(table.Options{Version: "3"}, ""))
	l.refuse("before the oldest")(l.keys(table.Options{AsOf: epoch.Add(-time.Second)}, ""))
	l.refuse("after the newest")(l.keys(table.Options{AsOf: epoch.Add(3 * time.Hour)}, ""))
	l.must(os.RemoveAll(filepath.Join(l.root, "p=a")))
	l.refuse("a b.parquet: no such file")(l.keys(table.Options{Version: "1"}, ""))
}

func TestPartsAndParents(t *testing.T) {
	l := newLake(t)
	gone := l.add("gone", 4, "null")
	l.commit(l.add("a", 1, "null"), l.add("ab", 2, "null"), l.add("c", 3, "null"), gone)
	l.commit(remove(gone))
	l.expect(0)(l.keys(current, "", "p=a"))
	l.expect(0, 0, 1, 2)(l.keys(current, "", "p=a", "p=c", "p=a"))
	l.expect(0, 0, 1)(l.keys(current, "", "p=[ag]*"))
	for _, whole := range []string{"..", "../*", "../*/*/*.parquet", "_delta_log"} {
		l.expect(0, 0, 0, 1, 1, 2)(l.keys(current, "", whole))
	}
	l.refuse("none of the live files")(l.keys(current, "", "p=gone"))
	l.write("../other/0.parquet", []byte("PAR1"))
	l.refuse("cannot be read as one table")(l.keys(current, "", ".."))
}

func TestRefusals(t *testing.T) {
	for cause, action := range map[string]func(*lake) string{
		`"catalogManaged"`:            func(*lake) string { return strings.Replace(protocol, "deletionVectors", "catalogManaged", 1) },
		"reader version 4":            func(*lake) string { return strings.Replace(protocol, "3", "4", 1) },
		"damaged Delta log":           func(*lake) string { return `{"add":{"path":` },
		"action 1: EOF":               func(*lake) string { return "" },
		"bytes, and the table says 9": func(l *lake) string { return strings.Replace(l.add("b", 1, "null"), `"size":`, `"size":9`, 1) },
		"lacks commit 2": func(l *lake) string {
			l.commits++
			return ""
		},
		"k is string in the table, but int in the file": func(*lake) string { return metadata(strings.Replace(columns, "long", "string", 1)) },
		`k has the type "variant"`:                      func(*lake) string { return metadata(strings.Replace(columns, "long", "variant", 1)) },
		`"a" is not a valid date`:                       func(*lake) string { return metadata(strings.Replace(columns, "string", "date", 1)) },
		"collation UTF8_LCASE": func(*lake) string {
			return metadata(strings.Replace(columns, `"long"`, `"string","metadata":{"__COLLATIONS":{"k":"spark.UTF8_LCASE"}}`, 1))
		},
		"beyond the file's last row": func(l *lake) string { return l.add("b", 29, inline) },
		"the table says 5":           func(l *lake) string { return l.add("b", 30, strings.Replace(inline, ":6}", ":5}", 1)) },
		`storage type "r"`:           func(l *lake) string { return l.add("b", 30, strings.Replace(inline, `"i"`, `"r"`, 1)) },
	} {
		t.Run(cause, func(t *testing.T) {
			l := newLake(t)
			l.commit(l.add("a", 1, "null"))
			l.commit(action(l))
			l.refuse(cause)(l.keys(current, ""))
		})
	}
}

func TestIncompleteCheckpointIsIgnored(t *testing.T) {
	l := newLake(t)
	l.commit(l.add("a", 1, "null"))
	l.write(fmt.Sprintf("_delta_log/%020d.checkpoint.%010d.%010d.parquet", 1, 1, 2), []byte("half"))
	l.expect(0)(l.keys(current, ""))
}

// A salt's columns go to Spark's xxhash64, which takes no map or variant, and are read to see that they vary.
func TestSaltColumnsCanBeHashed(t *testing.T) {
	l := newLake(t)
	l.commit(metadata(columns+`,{"name":"v","type":"variant"}`+
		`,{"name":"c","type":"string","metadata":{"__COLLATIONS":{"c":"spark.UTF8_LCASE"}}}`+
		`,{"name":"a","type":{"type":"array","elementType":{"type":"map","keyType":"long","valueType":"long"}}}`), l.add("x", 4, "null"))
	opened, err := table.Open(t.Context(), l.root)
	l.must(err)
	plan, err := sample.NewPlan(t.Context(), opened, sample.Options{Keys: []string{"p"}})
	l.must(err)
	profile, err := plan.Scan(t.Context())
	l.must(err)
	l.must(plan.MeasureAlike(t.Context(), profile, 0, profile.Keys[0].Top(1, 4)[0].Name))
	if got := profile.Keys[0].SaltColumns; !slices.Equal(got, []string{"k"}) {
		t.Errorf("the salt columns are %v, want k alone", got)
	}
}
