//go:build linux && !race

package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
)

const intactFile = intactFiles + "/polars-zstd.parquet" // of 200 rows

// outcome is how a process ended.
type outcome struct {
	code           int
	stdout, stderr string
	peakMiB        int
}

func (o outcome) compact() string { return strings.Join(strings.Fields(o.stdout), "") }

func (o outcome) hasRows(n int) bool {
	return o.code == 0 && strings.Contains(o.compact(), fmt.Sprintf(`"rows":{"estimate":%d,"low":%[1]d,"high":%[1]d}`, n))
}

var peakSyntax = regexp.MustCompile(`VmHWM:\s*(\d+)`)

// shell runs a script that ends by becoming auron. It watches the peak memory
// itself, since the one that wait reports starts from that of the parent.
func shell(t *testing.T, script string, args ...string) (o outcome) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*hangTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "sh", append([]string{"-c", script, "sh"}, args...)...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	must(0, cmd.Start())
	for ; ; time.Sleep(2 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		peak := peakSyntax.FindSubmatch(status)
		if peak == nil {
			break
		}
		o.peakMiB = must(strconv.Atoi(string(peak[1]))) >> 10
	}
	_ = cmd.Wait() // the exit code tells
	o.code, o.stdout, o.stderr = cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()
	return o
}

// linkTable makes a table of many hard links to some bytes.
func linkTable(t *testing.T, data []byte, files int) string {
	dir := t.TempDir()
	first := put(filepath.Join(dir, "0.parquet"), data)
	for i := 1; i < files; i++ {
		must(0, os.Link(first, filepath.Join(dir, fmt.Sprint(i, ".parquet"))))
	}
	return dir
}

func TestFullDisk(t *testing.T) {
	if r := shell(t, `exec auron skew --key s "$1" >/dev/full`, intactFile); r.code != exitFailed || !strings.Contains(r.stderr, "no space left") {
		t.Errorf("to stdout: exit code %d with %q", r.code, r.stderr)
	}
	// A limit on the size of files fails the write part-way, as a full disk does.
	dir := t.TempDir()
	old := put(filepath.Join(dir, "keys.json"), []byte("old"))
	r := shell(t, `ulimit -f 1; exec auron skew --key s "$1" -o "$2"`, intactFile, old)
	if r.code != exitFailed || !strings.Contains(r.stderr, "keys.json") {
		t.Errorf("to a file: exit code %d with %q", r.code, r.stderr)
	}
	if kept, left := must(os.ReadFile(old)), must(os.ReadDir(dir)); string(kept) != "old" || len(left) != 1 {
		t.Errorf("the file now has %q, and the folder %v", kept, left)
	}
}

func TestClosedPipe(t *testing.T) {
	reader, writer, err := os.Pipe()
	must(0, err)
	must(0, reader.Close())
	defer writer.Close()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "auron", "skew", "--key", "s", intactFile)
	cmd.Stdout, cmd.Stderr = writer, &stderr
	err = cmd.Run()
	if cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGPIPE || stderr.Len() > 0 {
		t.Errorf("it ends with %v and %q, and not quietly by SIGPIPE", err, &stderr)
	}
}

func TestSymlinkLoops(t *testing.T) {
	dir := linkTable(t, must(os.ReadFile(intactFile)), 1)
	must(0, os.Mkdir(filepath.Join(dir, "below"), 0o777))
	must(0, os.Symlink("..", filepath.Join(dir, "below", "up")))
	must(0, os.Symlink(".", filepath.Join(dir, "here")))
	const script = `exec auron skew --key s --format json "$1"`
	for _, table := range []string{dir, dir + "/**/*.parquet"} {
		if r := shell(t, script, table); !r.hasRows(200) {
			t.Errorf("%s, with a loop of folders: exit code %d with %q and %.200s", table, r.code, r.stderr, r.compact())
		}
	}
	knot := filepath.Join(dir, "knot.parquet")
	must(0, os.Symlink("knot.parquet", knot))
	for _, table := range []string{dir, knot} {
		if r := shell(t, script, table); r.code != exitFailed || !strings.Contains(r.stderr, "knot.parquet: too many levels") {
			t.Errorf("%s, with a link to itself: exit code %d with %q", table, r.code, r.stderr)
		}
	}
}

func TestFewOpenFiles(t *testing.T) {
	dir := linkTable(t, must(os.ReadFile(intactFile)), 3000)
	for _, command := range []string{`skew --key s --workers 64 "$1"`, `skew --key s --workers 1000 "$1"`, `join --on s --workers 64 "$1" "$1"`} {
		if r := shell(t, `ulimit -n 256; GOMAXPROCS=64 exec auron `+command+` --format json`, dir); !r.hasRows(600_000) {
			t.Errorf("%s: exit code %d with %q", command, r.code, r.stderr)
		}
	}
}

// TestManyWorkers reads long strings in large pages, of which each worker holds one, and more keys than are kept.
func TestManyWorkers(t *testing.T) {
	type row struct {
		K string `parquet:"k,plain"`
	}
	rows := make([]row, 200_000)
	for i := range rows {
		rows[i].K = fmt.Sprintf("%032x", i*i%150_001)
	}
	var file bytes.Buffer
	must(0, parquet.Write(&file, rows, parquet.PageBufferSize(8<<20), parquet.Compression(&parquet.Snappy)))
	dir := linkTable(t, file.Bytes(), 150)
	const script = `GOMAXPROCS=$1 exec auron skew --key k --sample all --format json "$2"`
	few, many := shell(t, script, "2", dir), shell(t, script, "64", dir)
	t.Logf("%d MiB with 2 workers, and %d with 64", few.peakMiB, many.peakMiB)
	if !few.hasRows(30_000_000) || many.stdout != few.stdout || few.peakMiB == 0 || many.peakMiB >= 256 {
		t.Errorf("the reports differ, or it takes too much memory: %s%s", few.stderr, many.stderr)
	}
}
