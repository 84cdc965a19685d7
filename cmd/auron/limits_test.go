//go:build linux && !race

package main

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// forgery is a Parquet file of one required column, k, that may say anything of itself.
type forgery struct {
	physical format.Type
	codec    format.CompressionCodec
	rows     int64
	pages    []byte
}

func compact(v any) []byte { return must(thrift.Marshal(new(thrift.CompactProtocol), v)) }

func dataPage(encoding format.Encoding, values, expanded int, body []byte) []byte {
	return append(compact(&format.PageHeader{
		Type: format.DataPage, UncompressedPageSize: int32(expanded), CompressedPageSize: int32(len(body)),
		DataPageHeader: thrift.New(format.DataPageHeader{NumValues: int32(values), Encoding: encoding}),
	}), body...)
}

func dictionaryPage(values int, body []byte) []byte {
	return append(compact(&format.PageHeader{
		Type: format.DictionaryPage, UncompressedPageSize: int32(len(body)), CompressedPageSize: int32(len(body)),
		DictionaryPageHeader: thrift.New(format.DictionaryPageHeader{NumValues: int32(values)}),
	}), body...)
}

// stringPage returns a zstd page of one string, which starts with a number.
func stringPage(encoder *zstd.Encoder, number, size int) []byte {
	plain := make([]byte, 4+size)
	binary.LittleEndian.PutUint32(plain, uint32(size))
	copy(plain[4:], fmt.Sprint(number))
	return dataPage(format.Plain, 1, len(plain), encoder.EncodeAll(plain, nil))
}

func withFooter(body, footer []byte) []byte {
	file := append(append([]byte("PAR1"), body...), footer...)
	return append(binary.LittleEndian.AppendUint32(file, uint32(len(footer))), "PAR1"...)
}

func (f forgery) bytes() []byte {
	return withFooter(f.pages, compact(&format.FileMetaData{
		Schema: []format.SchemaElement{
			{Name: "row", NumChildren: thrift.New[int32](1)},
			{Name: "k", Type: thrift.New(f.physical), RepetitionType: thrift.New(format.Required)},
		},
		NumRows: f.rows,
		RowGroups: []format.RowGroup{{NumRows: f.rows, Columns: []format.ColumnChunk{{MetaData: format.ColumnMetaData{
			Type: f.physical, Codec: f.codec, NumValues: f.rows, DataPageOffset: 4,
			TotalCompressedSize: int64(len(f.pages)), TotalUncompressedSize: int64(len(f.pages)),
		}}}}},
	}))
}

func put(path string, data []byte) string {
	must(0, os.MkdirAll(filepath.Dir(path), 0o777))
	must(0, os.WriteFile(path, data, 0o666))
	return path
}

// TestLimits gives input past each limit in docs/limits.md to a process that cannot allocate more than a cap.
func TestLimits(t *testing.T) {
	encoder, dir := must(zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))), t.TempDir()
	file := func(name string, data []byte) []string { return []string{put(filepath.Join(dir, name), data)} }
	forge := func(name string, f forgery) []string { return file(name, f.bytes()) }
	one := forgery{physical: format.Int32, rows: 1, pages: dataPage(format.Plain, 1, 4, make([]byte, 4))}
	valid := forge("valid", one)

	sparse := must(os.Create(filepath.Join(dir, "footer")))
	must(sparse.WriteAt(append(binary.LittleEndian.AppendUint32(nil, 128<<20+1), "PAR1"...), 130<<20))
	must(0, sparse.Close())

	var longKeys []byte
	for i := range 600 {
		longKeys = append(longKeys, stringPage(encoder, i, 1<<20)...)
	}
	deep := []format.SchemaElement{}
	for range 202 {
		deep = append(deep, format.SchemaElement{Name: "nested", NumChildren: thrift.New[int32](1)})
	}
	var bomb bytes.Buffer
	member := gzip.NewWriter(&bomb)
	must(member.Write(bytes.Repeat([]byte(" "), 1<<20)))
	must(0, member.Close())
	deepType := strings.Repeat(`{"type":"struct","fields":[{"name":"k","type":`, 3000) + `"long"` + strings.Repeat("}]}", 3000)
	file("deep/_delta_log/00000000000000000000.json", fmt.Appendf(nil, `{"protocol":{}} {"metaData":{"schemaString":%q}}`, deepType))

	for _, c := range []struct {
		want string
		args []string
		cap  int // in MiB
	}{
		{"footer exceeds the limit of 128 MiB", []string{sparse.Name()}, 128},
		{"limit of 8388608 parts", file("parts", withFooter(nil, append([]byte("\x29\xfc\x81\x80\x80\x04"), make([]byte, 9<<20)...))), 128},
		{"damaged footer", file("list", withFooter(nil, append([]byte("\x29\xfc\x80\x80\x80\x02"), make([]byte, 5<<20)...))), 128},
		{"nest as Parquet's do not", file("structs", withFooter(nil, bytes.Repeat([]byte{0xfc}, 20<<20))), 128},
		{"nest as Parquet's do not", file("lists", withFooter(nil, bytes.Repeat([]byte{0x19}, 20<<20))), 128},
		{"nests more than 200 deep", file("schema", withFooter(nil, compact(&format.FileMetaData{Schema: deep}))), 128},
		{"declares 1125899906842624 rows, over the limit", forge("rows", forgery{format.Int32, 0, 1 << 50, one.pages}), 128},
		{"a page over 256 MiB", forge("page", forgery{format.Int32, format.Zstd, 1, dataPage(format.Plain, 1, 256<<20+1, make([]byte, 1<<14))}), 128},
		{"cannot expand to the size", forge("ratio", forgery{format.Int32, format.Snappy, 1, dataPage(format.Plain, 1, 250<<20, make([]byte, 30))}), 128},
		{"a dictionary of over 33554432", forge("dictionary", forgery{format.Int32, 0, 1, dictionaryPage(1<<25+1, nil)}), 128},
		{"a dictionary follows", forge("late", forgery{format.Int32, 0, 2, append(one.pages, dictionaryPage(1, make([]byte, 4))...)}), 128},
		{"a value over 16 MiB", forge("value", forgery{format.ByteArray, format.Zstd, 1, stringPage(encoder, 0, 16<<20+1)}), 256},
		{"those to keep exceed 256 MiB", forge("keys", forgery{format.ByteArray, format.Zstd, 600, longKeys}), 2048},
		{"at most 200 levels of nesting", append(valid, "--where", strings.Repeat("(", 100_000)), 128},
		{"partitions must be from 1 to 1048576", append(valid, "--partitions", "1048577"), 128},
		{"nests more than 600 deep", []string{filepath.Join(dir, "deep")}, 128},
		{"nests more than 600 deep", file("v1.metadata.json", []byte(`{"schema":`+deepType+`}`)), 128},
		{"expands past the limit of 256 MiB", file("v2.gz.metadata.json", bytes.Repeat(bomb.Bytes(), 4096)), 1024},
	} {
		r := shell(t, capped(c.cap)+`exec auron skew --key k "$@"`, c.args...)
		if r.code != exitFailed && r.code != exitUsage || r.stdout != "" || strings.Count(r.stderr, "\n") != 1 || !strings.Contains(r.stderr, c.want) {
			t.Errorf("%s: exit code %d with %.400q, want an error with %q", filepath.Base(c.args[0]), r.code, r.stderr, c.want)
		}
	}
}

// capped starts a script that may have so many MiB. A test binary may be linked
// with C, whose thread stacks and heaps would count against that, so it keeps them small.
func capped(mib int) string {
	return fmt.Sprintf("ulimit -d %d; ulimit -s 256; export MALLOC_ARENA_MAX=1 GOMAXPROCS=2; ", mib<<10)
}

// TestWithinLimits reads input that is far from usual, under the same cap.
func TestWithinLimits(t *testing.T) {
	dir, encoder := t.TempDir(), must(zstd.NewWriter(nil))
	// One miniblock of no bits holds fifty million values, which all equal the first.
	deltas := append(binary.AppendUvarint(append(binary.AppendUvarint(nil, 1<<26), 1), 50_000_000), 14, 0, 0)
	long := bytes.Repeat(stringPage(encoder, 7, 1<<20), 3)
	for name, c := range map[string]struct {
		forgery
		args []string
		want string
	}{
		"deltas":     {forgery{format.Int64, 0, 50_000_000, dataPage(format.DeltaBinaryPacked, 50_000_000, len(deltas), deltas)}, nil, `{"value":["7"]`},
		"long":       {forgery{format.ByteArray, format.Zstd, 4, append(long, stringPage(encoder, 8, 1)...)}, nil, `{"value":["0x37` + strings.Repeat("00", 1<<20-1) + `"]`},
		"partitions": {forgery{format.ByteArray, format.Zstd, 1, stringPage(encoder, 8, 1)}, []string{"--partitions", "1048576"}, `"partitions":1048576`},
		"filter":     {forgery{format.ByteArray, format.Zstd, 1, stringPage(encoder, 8, 1)}, []string{"--where", strings.Repeat("(", 199) + "k = '8'" + strings.Repeat(")", 199)}, `{"value":["0x38"]`},
	} {
		r := shell(t, capped(256)+`exec auron skew --key k --sample all --format json "$@"`, append(c.args, put(filepath.Join(dir, name), c.bytes()))...)
		if r.code != 0 || !strings.Contains(r.compact(), c.want) {
			t.Errorf("%s: exit code %d with %.400q and the report %.400s", name, r.code, r.stderr, r.compact())
		}
	}
	if r := shell(t, `exec auron skew --key k "$1"`, filepath.Join(dir, "long")); r.code != 0 || len(r.stdout) > 1<<13 {
		t.Errorf("a long key gives exit code %d, and %d bytes of text", r.code, len(r.stdout))
	}
}

// TestManyKeys saves, merges and compares more keys than would fit in memory together.
func TestManyKeys(t *testing.T) {
	const keys, rows = 300, 600
	group, dir := parquet.Group{}, t.TempDir()
	for k := range keys {
		group[fmt.Sprint("k", k)] = parquet.Int(64)
	}
	var file bytes.Buffer
	w := parquet.NewWriter(&file, parquet.NewSchema("row", group), parquet.MaxRowsPerRowGroup(rows/2))
	for i := range rows {
		row := make(parquet.Row, keys)
		for k := range row {
			row[k] = parquet.Int64Value(int64(i*keys+k)).Level(0, 0, k)
		}
		must(w.WriteRows([]parquet.Row{row}))
	}
	must(0, w.Close())
	put(filepath.Join(dir, "t/part.parquet"), file.Bytes())
	// This stands in for Spark: it runs each task, and merges their results.
	submit := put(filepath.Join(dir, "submit"), []byte(`#!/bin/sh
set -e
while read -r task; do n=$((n + 1)); echo "$task" | auron spark-task run >"$3/$n.out"; done <"$3/tasks"
auron spark-task merge "$3"/*.out >"$3/result"`))
	must(0, os.Chmod(submit, 0o755))

	auron := func(args string) string {
		r := shell(t, `cd "$1" && GOMAXPROCS=2 exec auron `+args, dir)
		if r.code != 0 || r.peakMiB >= 256 {
			t.Fatalf("auron %s: %d MiB, and exit code %d with %.400q", args, r.peakMiB, r.code, r.stderr)
		}
		return r.stdout
	}
	want := auron("skew t --format csv")
	auron("sketch t --shard 0/2 -o a.auron")
	auron("plan t --shards 2 -o t.plan")
	auron("sketch --plan t.plan --shard 1/2 -o b.auron")
	auron("merge a.auron b.auron -o all.auron")
	for _, args := range []string{"skew all.auron", "spark t --spark-submit ./submit"} {
		if auron(args+" --format csv") != want {
			t.Errorf("auron %s lists other keys than the table has", args)
		}
	}
	unchanged := fmt.Sprintf(",distinct,,,%[1]d,%[1]d,%[1]d,%[1]d,%[1]d,%[1]d,0,", rows)
	if n := strings.Count(auron("diff all.auron t --format csv"), unchanged); n != keys {
		t.Errorf("the diff has %d keys that are unchanged, want %d", n, keys)
	}
	r := shell(t, `cd "$1" && TMPDIR=absent exec auron sketch t -o c.auron`, dir)
	if _, err := os.Stat(filepath.Join(dir, "c.auron")); r.code != exitFailed || !strings.Contains(r.stderr, "TMPDIR") || err == nil {
		t.Errorf("without a temporary folder: exit code %d with %q", r.code, r.stderr)
	}
}
