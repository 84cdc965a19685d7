package sketch_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/auron/auron/report"
	"github.com/auron/auron/report/advice"
	"github.com/auron/auron/report/render"
	"github.com/auron/auron/sketch"
)

func fixture(t testing.TB, name string) []byte {
	file, err := os.ReadFile(filepath.Join("../testdata/profiles", name))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func bodyOf(t testing.TB, file []byte) []byte {
	body, err := sketch.Unseal(file)
	if err != nil {
		t.Fatal(err)
	}
	return body
}

func sealed(t testing.TB, body []byte) []byte {
	file, err := sketch.Seal(body)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestAProfileSurvivesItsFile(t *testing.T) {
	for _, name := range []string{"v1.auron", "v1-large.auron", "v1-sampled.auron"} {
		file := save(t, open(t, fixture(t, name)))
		if !bytes.Equal(save(t, open(t, file)), file) {
			t.Errorf("%s changes when it is read and written", name)
		}
	}
}

func TestDamageIsNoticed(t *testing.T) {
	file := fixture(t, "v1.auron")
	for at := range file {
		flipped := slices.Clone(file)
		flipped[at] ^= 1 << (at % 8)
		if new(sketch.Table).UnmarshalBinary(flipped) == nil {
			t.Fatalf("a flipped bit in byte %d goes unnoticed", at)
		}
		if err := new(sketch.Table).UnmarshalBinary(file[:at]); !errors.Is(err, sketch.ErrDamaged) {
			t.Fatalf("cut to %d bytes: %v", at, err)
		}
	}
}

func TestLaterFormats(t *testing.T) {
	file := fixture(t, "v1.auron")
	newer := slices.Clone(file)
	newer[len(sketch.Magic)]++
	for want, files := range map[error][][]byte{
		sketch.ErrNewer: {newer, sealed(t, append(bodyOf(t, file), "NEXT\x02ab"...))},
		nil:             {sealed(t, append(bodyOf(t, file), "next\x02ab"...))},
	} {
		for i, file := range files {
			if err := new(sketch.Table).UnmarshalBinary(file); !errors.Is(err, want) {
				t.Errorf("file %d: got %v, want %v", i, err, want)
			}
		}
	}
}

func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestASmallFileAllocatesLittle(t *testing.T) {
	le, file := binary.LittleEndian, fixture(t, "v1.auron")
	boastful := slices.Clone(file[:len(file)-4])
	le.PutUint32(boastful[len(sketch.Magic)+4:], sketch.MaxFileSize)
	body := bodyOf(t, file)
	sizes := bytes.Index(body, []byte("SIZE"))
	for name, file := range map[string][]byte{
		"a body of 1 GiB":     le.AppendUint32(boastful, crc32.ChecksumIEEE(boastful)),
		"a list of a billion": sealed(t, slices.Concat(body[:sizes], []byte("SIZE\x05\x80\x94\xeb\xdc\x03"))),
		"a billion in CBOR":   sealed(t, []byte("TABL\x0e\xa1\x67Columns\x9a\x3b\x9a\xca\x00")),
	} {
		var err error
		if size := allocated(func() { err = new(sketch.Table).UnmarshalBinary(file) }); !errors.Is(err, sketch.ErrDamaged) || size > 4<<20 {
			t.Errorf("%s: %d bytes allocated, and the error %v", name, size, err)
		}
	}
}

// A seed is a body with its long runs of zeros packed, so that mutations land on what matters.
const zeroRun = "\xfe\xfe0"

var zeros = make([]byte, 512)

// checkBody requires that a body be refused, or else be advised on, merged,
// joined and saved without a panic. It reports whether it was accepted.
func checkBody(t *testing.T, body []byte) bool {
	var table, again sketch.Table
	if table.UnmarshalBinary(sealed(t, body)) != nil {
		return false
	}
	job := report.DefaultJob()
	job.TargetSize, table.Survey = 64, new(sketch.Survey)
	r := advice.Skew(&table, job)
	if err := errors.Join(render.Text(io.Discard, r), render.JSON(io.Discard, r), again.UnmarshalBinary(save(t, &table))); err != nil {
		t.Fatal(err)
	}
	for i := range again.Origin.Sources {
		again.Origin.Sources[i].ID++
	}
	again.Origin.Missing()
	if side, err := again.JoinSide(sketch.Cast{Types: again.Keys[0].Types}); err == nil {
		advice.Join(sketch.NewJoin(side, side, false), report.JoinSpec{How: report.LeftOuter}, job)
	}
	_ = table.Merge(&again)
	table.Keys[0].SetPartitions(11)
	advice.Skew(&table, job)
	return true
}

// Run it with -fuzzminimizetime=0, since the inputs are large.
func FuzzProfile(f *testing.F) {
	small := tableOf(profile(f, [][]int64{{1, 1, 1, 2}, {3, 1}}, 1), 1, sketch.Shard{Index: 1, Count: 3})
	for _, file := range [][]byte{save(f, small), fixture(f, "v1.auron")} {
		f.Add(bytes.ReplaceAll(bodyOf(f, file), zeros, []byte(zeroRun)))
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_ = new(sketch.Table).UnmarshalBinary(data)
		checkBody(t, bytes.ReplaceAll(data, []byte(zeroRun), zeros))
	})
}

// This is a seeded stretch of what the fuzzer does, for every run of the tests.
func TestChangedBodies(t *testing.T) {
	body, rng, accepted := bodyOf(t, fixture(t, "v1.auron")), rand.New(rand.NewPCG(8, 8)), 0
	var places []int
	for at, b := range body {
		if b != 0 {
			places = append(places, at)
		}
	}
	const tries = 600
	for range tries {
		changed := slices.Clone(body)
		at := places[rng.IntN(len(places))]
		changed[at] = []byte{0, 0xff, 0x7f, changed[at] + 1, changed[at] - 1, changed[at] ^ 0x20, byte(rng.Uint32())}[rng.IntN(7)]
		if checkBody(t, changed) {
			accepted++
		}
	}
	if accepted < tries/10 || accepted > tries*9/10 {
		t.Errorf("%d of %d changes were accepted, which tests too little of one outcome", accepted, tries)
	}
}

// The figures are those of the tables in testdata/profiles/generate.py.
func TestVersion1Opens(t *testing.T) {
	job := report.DefaultJob()
	orders := open(t, fixture(t, "v1.auron"))
	r := advice.Skew(orders, job)
	user, composite := r.Keys[0], r.Keys[1]
	got := fmt.Sprintln(r.Table.Path, r.Table.Files, r.Table.Rows, orders.Origin.Locations(), orders.Layout.FileSizes[1] > 0, len(orders.Looks), ";",
		user.Types, user.Top[0].Label(), user.Top[0].Rows, user.Top[0].Partition, user.Shuffle.Rows[5], user.Nulls, user.Distinct, user.RecordBytes, ";",
		composite.Types, composite.Top[0].Label(), composite.Top[0].Rows, composite.SaltColumns)
	const want = "orders/dt=1 orders/dt=2 2 {200 200 200} [/tmp/auron-fixture/orders/dt=1 /tmp/auron-fixture/orders/dt=2] true 8 ; " +
		"[bigint] 0 {120 120 120} 5 120 {20 20 20} {31 31 31} 68 ; " +
		`[string date decimal(30,2)] ("US", 2026-12-01, 0.25) {50 50 50} [user_id]` + "\n"
	if got != want {
		t.Errorf("v1.auron:\n got %s\nwant %s", got, want)
	}
	holds := func(e sketch.Estimate, n int64) bool { return e.Low <= n && n <= e.High }
	for name, sampled := range map[string]bool{"v1-large.auron": false, "v1-sampled.auron": true} {
		p := open(t, fixture(t, name)).Keys[0]
		top := p.Top(1, p.Rows())[0]
		if p.IsSampled() != sampled || p.Pruned() == sampled || top.Rows.IsExact() == sampled ||
			!bytes.Equal(top.Name, nameOf(-1)) || !holds(top.Rows, 9000) || !holds(p.RowsEstimate(), 149_000) || !holds(p.Distinct(), 140_001) {
			t.Errorf("%s: %v rows, %v keys, and the heaviest is %v", name, p.RowsEstimate(), p.Distinct(), top)
		}
	}
}
