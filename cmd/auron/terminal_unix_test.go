//go:build unix

package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/parquet-go/parquet-go"
)

const eraseLine = "\r\x1b[K"

var rowsBar = regexp.MustCompile(`Reading rows, +\d+[kMG]? rows/s +\d+% \[[=> .]+\] +\[\w+:\w+\]`)

func failOn(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// linkedTable returns a folder with many links to one file of a quarter of a million keys.
func linkedTable(t *testing.T, files int) string {
	type row struct {
		K int64 `parquet:"k,plain"`
	}
	rows, folder := make([]row, 1<<18), t.TempDir()
	for i := range rows {
		rows[i].K = int64(i)
	}
	first := filepath.Join(folder, "0.parquet")
	failOn(t, parquet.WriteFile(first, rows))
	for i := 1; i < files; i++ {
		failOn(t, os.Link(first, filepath.Join(folder, fmt.Sprint(i, ".parquet"))))
	}
	return folder
}

// screen is a run of auron on a real terminal.
type screen struct {
	*exec.Cmd
	keyboard io.Writer
	closed   chan struct{}
	mu       sync.Mutex
	shown    bytes.Buffer
}

func (s *screen) Write(text []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.shown.Write(text)
}

func (s *screen) text() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.shown.String()
}

// onTerminal starts a command. Its stderr is the terminal too, unless one is given.
func onTerminal(t *testing.T, stderr io.Writer, args ...string) *screen {
	s := &screen{Cmd: exec.CommandContext(t.Context(), "auron", args...), closed: make(chan struct{})}
	s.Env, s.Stderr = append(os.Environ(), "TERM=xterm", "NO_COLOR=1"), stderr
	terminal, err := pty.StartWithSize(s.Cmd, &pty.Winsize{Rows: 24, Cols: 80})
	failOn(t, err)
	s.keyboard = terminal
	go func() {
		defer close(s.closed)
		defer terminal.Close()
		_, _ = io.Copy(s, terminal) // it ends in an error when the process does
	}()
	return s
}

// dawdle lets the process run only in short bursts, which makes any run a long one, until a condition holds.
func (s *screen) dawdle(t *testing.T, until func() bool) {
	for !until() {
		select {
		case <-s.closed:
			if until() {
				return
			}
			t.Fatalf("the run ended first, with:\n%q", s.text())
		case <-time.After(2 * time.Millisecond):
		}
		_ = s.Process.Signal(syscall.SIGSTOP) // it may just have ended
		time.Sleep(2 * frameTime)             // so that a frame is due in each burst
		_ = s.Process.Signal(syscall.SIGCONT)
	}
}

func (s *screen) showsBar() bool { return rowsBar.MatchString(s.text()) }

// finish returns the exit code, and what was written after the last bar was erased.
func (s *screen) finish() (code int, rest string) {
	_ = s.Wait()
	<-s.closed
	text := s.text()
	if at := strings.LastIndex(text, eraseLine); at >= 0 && !strings.Contains(text[:at], "\n") {
		text = text[at+len(eraseLine):]
	}
	return s.ProcessState.ExitCode(), strings.ReplaceAll(text, "\r\n", "\n")
}

func TestProgressIsErasedBeforeTheReport(t *testing.T) {
	folder := linkedTable(t, 240)
	for _, args := range [][]string{{"skew", folder}, {"skew", "--key", "k", folder}, {"join", folder, folder, "--on", "k"}} {
		want, err := exec.Command("auron", args...).CombinedOutput()
		failOn(t, err)
		s := onTerminal(t, nil, args...)
		s.dawdle(t, s.showsBar)
		if code, rest := s.finish(); code != 0 || rest != string(want) {
			t.Errorf("%v: exit code %d, and the screen has:\n%q", args, code, s.text())
		}
	}
}

func TestProgressIsErasedBeforeAnError(t *testing.T) {
	folder := linkedTable(t, 240)
	data, err := os.ReadFile(filepath.Join(folder, "0.parquet"))
	failOn(t, err)
	clear(data[4:64])
	failOn(t, os.WriteFile(filepath.Join(folder, "last.parquet"), data, 0o666))
	s := onTerminal(t, nil, "skew", "--row-bytes", "20", folder)
	s.dawdle(t, s.showsBar)
	if code, rest := s.finish(); code != exitFailed || !regexp.MustCompile(`^auron: .*last.parquet.*\n$`).MatchString(rest) {
		t.Errorf("exit code %d, and the screen has:\n%q", code, s.text())
	}
}

func TestNoProgressUnlessStderrIsATerminal(t *testing.T) {
	var stderr bytes.Buffer
	s, start := onTerminal(t, &stderr, "skew", linkedTable(t, 200)), time.Now()
	s.dawdle(t, func() bool { return time.Since(start) > 2*quietTime })
	if code, _ := s.finish(); code != 0 || stderr.Len() > 0 || strings.Contains(s.text(), "\x1b") {
		t.Errorf("exit code %d, stderr %q, and the screen has:\n%q", code, &stderr, s.text())
	}
}

func TestNoProgressInAShortRun(t *testing.T) {
	folder, start := linkedTable(t, 1), time.Now()
	s := onTerminal(t, nil, "skew", folder)
	if s.finish(); time.Since(start) >= quietTime {
		t.Skip("the machine is too busy for a short run")
	}
	if strings.Contains(s.text(), "\x1b") {
		t.Errorf("the screen has:\n%q", s.text())
	}
}

func TestCtrlCLeavesTheOutputAsItWas(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "report.json")
	failOn(t, os.WriteFile(path, []byte("before"), 0o666))
	s := onTerminal(t, nil, "skew", "--sample", "all", linkedTable(t, 5000), "-o", path)
	s.dawdle(t, s.showsBar)
	_, err := s.keyboard.Write([]byte{'C' - '@'})
	failOn(t, err)
	if code, rest := s.finish(); code != exitInterrupted || strings.Contains(rest, "Reading") {
		t.Errorf("exit code %d, and the screen has:\n%q", code, s.text())
	}
	files, err := os.ReadDir(folder)
	failOn(t, err)
	if data, _ := os.ReadFile(path); len(files) != 1 || string(data) != "before" {
		t.Errorf("the folder has %v, and the file %q", files, data)
	}
}
