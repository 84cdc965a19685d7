package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

const (
	intactFiles  = "../../testdata/damage/files"
	intactTables = "../../testdata/damage/tables"
	// hangTimeout is a thousand times what a run over these takes.
	hangTimeout = time.Minute
	// mostAllocated is what a run may allocate in all, garbage included.
	mostAllocated = 128 << 20
)

var damageSeed = flag.Uint64("damage.seed", 1, "seeds the truncations and bit flips")

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// survive runs auron skew on input that may be damaged. It returns the report,
// or else the error, having checked what must hold whatever the input.
func survive(t *testing.T, what string, args ...string) (report, failure string) {
	t.Helper()
	heapPrepared.Do(func() { paceCollector(largeGarbage) }) // or collecting takes half of the time
	hang := time.AfterFunc(hangTimeout, func() { panic("hung on " + what) })
	defer hang.Stop()
	var stdout, stderr bytes.Buffer
	before := allocated()
	code := run(context.Background(), append([]string{"skew", "--format", "json", "--sample", "all"}, args...), &stdout, &stderr)
	if size := allocated() - before; size > mostAllocated {
		t.Errorf("%s: %d MiB were allocated: %s", what, size>>20, &stderr)
	}
	if code != 0 {
		if stdout.Len() > 0 || strings.Count(stderr.String(), "\n") != 1 {
			t.Errorf("%s: exit code %d, with the report %q and the error %q", what, code, &stdout, &stderr)
		}
		return "", stderr.String()
	}
	var r struct {
		Table struct{ Rows struct{ Estimate int64 } }
		Keys  []struct{ Shuffle struct{ Rows []int64 } }
	}
	if err := json.Unmarshal(stdout.Bytes(), &r); err != nil || len(r.Keys) == 0 {
		t.Fatalf("%s: %v in the report %s", what, err, &stdout)
	}
	for _, k := range r.Keys {
		left := r.Table.Rows.Estimate
		for _, rows := range k.Shuffle.Rows {
			left -= rows
		}
		if left != 0 {
			t.Errorf("%s: %d rows go to no reducer", what, left)
		}
	}
	return stdout.String(), ""
}

// damage truncates a copy of some bytes, or flips one of its bits. It returns the first byte affected.
func damage(rng *rand.Rand, intact []byte) (data []byte, at int, what string) {
	at = rng.IntN(len(intact))
	if rng.IntN(10) == 0 {
		return intact[:at], at, fmt.Sprintf("cut at %d", at)
	}
	data, bit := slices.Clone(intact), rng.IntN(8)
	data[at] ^= 1 << bit
	return data, at, fmt.Sprintf("with bit %d of byte %d flipped", bit, at)
}

// place is what a byte of a Parquet file belongs to.
type place struct {
	column      string
	checksummed bool
}

// survey returns the place of each byte of an intact file, as parquet-go reads it.
func survey(file []byte) []place {
	places, end := make([]place, len(file)), len(file)-8
	var meta format.FileMetaData
	must(0, thrift.Unmarshal(new(thrift.CompactProtocol), file[end-int(binary.LittleEndian.Uint32(file[end:])):end], &meta))
	for _, group := range meta.RowGroups {
		for _, chunk := range group.Columns {
			m := chunk.MetaData
			start := int(m.DataPageOffset)
			if m.DictionaryPageOffset > 0 {
				start = int(m.DictionaryPageOffset)
			}
			for at := start; at < start+int(m.TotalCompressedSize); {
				var header format.PageHeader
				r := new(thrift.CompactProtocol).NewReaderFromBytes(file[at:])
				must(0, thrift.NewDecoder(r).Decode(&header))
				for i := range r.BytesRead() + int(header.CompressedPageSize) {
					places[at] = place{m.PathInSchema[0], i >= r.BytesRead() && header.CRC != 0}
					at++
				}
			}
		}
	}
	return places
}

var damageKeys = []string{"i", "l", "s", "f", "b", "d", "t"}

// damageArgs returns one of the ways to read a column: alone, in a composite key, or in a filter.
func damageArgs(column string, way int) []string {
	return [][]string{
		{"--key", column},
		{"--key", column + ",b"},
		{"--key", "s", "--where", column + " IS NOT NULL AND l >= 5000000 AND d < 0"},
	}[way%3]
}

// TestDamagedFiles reads 11,200 truncations and bit flips of files from four writers.
func TestDamagedFiles(t *testing.T) {
	paths := must(filepath.Glob(intactFiles + "/*.parquet"))
	path, runs, covered, refused := filepath.Join(t.TempDir(), "damaged.parquet"), 0, 0, 0
	for i, source := range paths {
		intact, rng := must(os.ReadFile(source)), rand.New(rand.NewPCG(*damageSeed, uint64(i)))
		places := survey(intact)
		for range 800 {
			data, at, what := damage(rng, intact)
			column, isKey := places[at].column, slices.Contains(damageKeys, places[at].column)
			if !isKey {
				column = damageKeys[rng.IntN(len(damageKeys))]
			}
			way := rng.IntN(3)
			args := append(damageArgs(column, way), path)
			what = fmt.Sprintf("%s %s, read with %q", filepath.Base(source), what, args)
			must(0, os.WriteFile(path, data, 0o666))
			report, failure := survive(t, what, args...)
			switch runs++; {
			case failure != "":
				if refused++; !strings.Contains(failure, "damaged.parquet") && !namesOption(failure) {
					t.Errorf("%s: the error does not name the file: %s", what, failure)
				}
			case len(data) < len(intact), places[at].checksummed && isKey && way != 2:
				t.Errorf("%s: it was not refused", what)
			case places[at].checksummed: // in a page that need not be read
				must(0, os.WriteFile(path, intact, 0o666))
				if want, _ := survive(t, what, args...); report != want {
					t.Errorf("%s: the report has changed", what)
				}
			}
			if places[at].checksummed {
				covered++
			}
		}
	}
	t.Logf("%d runs, %d refused; a checksum covered the damage in %d", runs, refused, covered)
	if runs < 10_000 || covered < 1000 || refused > runs*3/4 {
		t.Error("the files do not test enough")
	}
}

// namesOption reports whether an error is about a key or a filter, as when damage has renamed or retyped a column.
func namesOption(failure string) bool {
	return strings.Contains(failure, "no column") || strings.HasPrefix(failure, "auron: filter:")
}

// copyTables copies the intact tables. It returns their folder, and the files in it that are not data.
func copyTables(t testing.TB) (root string, files []string) {
	root = t.TempDir()
	must(0, os.CopyFS(root, os.DirFS(intactTables)))
	must(0, fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if !entry.IsDir() && (!strings.Contains(path, "p=") || strings.Contains(path, "deletes")) {
			files = append(files, path)
		}
		return err
	}))
	return root, files
}

func tableOf(root, file string) string { return filepath.Join(root, strings.Split(file, "/")[0]) }

// TestDamagedTables does the same to the logs, manifests and deletes of Delta and Iceberg tables.
func TestDamagedTables(t *testing.T) {
	root, files := copyTables(t)
	for i, file := range files {
		path, args := filepath.Join(root, file), []string{"--key", "k,p", tableOf(root, file)}
		intact, rng := must(os.ReadFile(path)), rand.New(rand.NewPCG(*damageSeed, uint64(i)))
		want, failure := survive(t, file, args...)
		if !strings.Contains(strings.Join(strings.Fields(want), ""), `"rows":{"estimate":57,`) {
			t.Fatalf("%s, intact: %s%s", file, want, failure)
		}
		for range 100 {
			data, _, what := damage(rng, intact)
			must(0, os.WriteFile(path, data, 0o666))
			checksummed := strings.HasSuffix(file, ".bin") || strings.HasSuffix(file, ".puffin")
			if report, _ := survive(t, file+" "+what, args...); checksummed && report != "" && report != want {
				t.Errorf("%s %s: the report has changed", file, what)
			}
		}
		must(0, os.WriteFile(path, intact, 0o666))
	}
}

// FuzzFile runs any bytes through the footer, the pages, the sketches and the report.
func FuzzFile(f *testing.F) {
	for i, path := range must(filepath.Glob(intactFiles + "/*.parquet")) {
		f.Add(must(os.ReadFile(path)), uint8(i))
	}
	path := filepath.Join(f.TempDir(), "fuzzed.parquet")
	f.Fuzz(func(t *testing.T, data []byte, choice uint8) {
		must(0, os.WriteFile(path, data, 0o666))
		args := append(damageArgs(damageKeys[int(choice)%len(damageKeys)], int(choice)), path)
		alone, failure := survive(t, "the file", append(args, "--workers", "1")...)
		if together, again := survive(t, "the file", append(args, "--workers", "3")...); alone != together || failure != again {
			t.Errorf("one worker gives %s%s, and three give %s%s", alone, failure, together, again)
		}
	})
}

// fuzzTable overwrites some bytes, anywhere in one of a table's files.
func fuzzTable(f *testing.F, prefix string) {
	root, files := copyTables(f)
	files = slices.DeleteFunc(files, func(file string) bool { return !strings.HasPrefix(file, prefix) })
	for i := range files {
		f.Add(uint8(i), uint16(200*i), []byte("null"))
	}
	f.Fuzz(func(t *testing.T, choice uint8, at uint16, patch []byte) {
		file := files[int(choice)%len(files)]
		data := must(os.ReadFile(filepath.Join(intactTables, file)))
		defer os.WriteFile(filepath.Join(root, file), slices.Clone(data), 0o666) //nolint:errcheck // the next write would fail too
		copy(data[int(at)%len(data):], patch)
		must(0, os.WriteFile(filepath.Join(root, file), data, 0o666))
		survive(t, file, "--key", "k,p", "--where", "p < 5", tableOf(root, file))
	})
}

// FuzzDeltaTable covers commits, checkpoints and deletion vectors.
func FuzzDeltaTable(f *testing.F) { fuzzTable(f, "delta") }

// FuzzIcebergTable covers metadata, manifests, position deletes and deletion vectors.
func FuzzIcebergTable(f *testing.F) { fuzzTable(f, "iceberg") }
