package main

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/auron/auron/sample"
)

const (
	// quietTime is how long a run may take without showing progress.
	quietTime = 500 * time.Millisecond
	frameTime = 100 * time.Millisecond
	// unknownTotal makes a spinner of a bar.
	unknownTotal = -1
)

var started = time.Now()

var stageWords = map[sample.Stage]struct{ title, unit string }{
	sample.ReadingFooters: {"Reading footers", "files"},
	sample.ReadingRows:    {"Reading rows", "rows"},
}

// progressLine shows one stage of the work on stderr, and leaves no trace of it.
type progressLine struct {
	bar         *progressbar.ProgressBar
	title, unit string
	began, next time.Time // of the stage, and of its next frame
	stopWatch   func() bool

	mu           sync.Mutex
	shown, ended bool
}

func showsProgress() bool { return term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb" }

// startLine starts a line, which ends at the latest when the run is interrupted.
func startLine(ctx context.Context, title, unit string, total int64) *progressLine {
	l := &progressLine{title: title, unit: unit, began: time.Now()}
	l.bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(l), progressbar.OptionSetDescription(title),
		progressbar.OptionSetWidth(24), progressbar.OptionSetTheme(progressbar.ThemeASCII),
		progressbar.OptionUseANSICodes(true), progressbar.OptionThrottle(frameTime), progressbar.OptionSetRenderBlankState(true))
	l.stopWatch = context.AfterFunc(ctx, l.erase)
	return l
}

// set has no error to report: the work goes on without a bar.
func (l *progressLine) set(done int64) {
	if now := time.Now(); now.After(l.next) && done > 0 {
		l.next = now.Add(frameTime)
		rate, prefix := humanize.ComputeSI(max(1, float64(done)/now.Sub(l.began).Seconds()))
		_ = l.bar.Set64(done)
		l.bar.Describe(fmt.Sprintf("%s, %3.0f%s %s/s", l.title, rate, prefix, l.unit))
	}
}

// Write passes the bar's frames on, once the run is long.
func (l *progressLine) Write(frame []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ended || time.Since(started) < quietTime {
		return len(frame), nil
	}
	l.shown = true
	return os.Stderr.Write(frame)
}

func (l *progressLine) erase() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.shown && !l.ended {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
	l.ended = true
}

func (l *progressLine) end() {
	l.stopWatch()
	l.erase()
	_ = l.bar.Finish() // which stops a spinner
}

// listingProgress returns the callback that shows how a listing goes, or nil; and what to call after it.
func listingProgress(ctx context.Context) (listed func(files int), end func()) {
	if !showsProgress() {
		return nil, func() {}
	}
	l := startLine(ctx, "Listing files", "files", unknownTotal)
	return func(files int) { l.set(int64(files)) }, l.end
}

// scanProgress returns the callback that shows how a scan goes, or nil.
func scanProgress(ctx context.Context) func(sample.Progress) {
	if !showsProgress() {
		return nil
	}
	var l *progressLine
	return func(p sample.Progress) {
		if l == nil {
			l = startLine(ctx, stageWords[p.Stage].title, stageWords[p.Stage].unit, max(p.Total, 1))
		}
		if l.set(p.Done); p.Ended {
			l.end()
			l = nil
		}
	}
}
