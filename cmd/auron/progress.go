package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"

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
	sample.SizingRows:     {"Sizing a row", "columns"},
	sample.ReadingRows:    {"Reading rows", "rows"},
}

// progressLine shows one stage of the work on stderr, and leaves no trace of it.
type progressLine struct {
	stderr io.Writer
	done   atomic.Int64
	stop   context.CancelFunc

	mu           sync.Mutex
	shown, ended bool
}

// startLine starts a line, which ends at the latest when the run is interrupted.
func (c console) startLine(ctx context.Context, title, unit string, total int64) *progressLine {
	l, began := &progressLine{stderr: c.stderr}, time.Now()
	ctx, l.stop = context.WithCancel(ctx)
	bar := progressbar.NewOptions64(total, progressbar.OptionSetWriter(l), progressbar.OptionSetWidth(24),
		progressbar.OptionSetTheme(progressbar.ThemeASCII), progressbar.OptionUseANSICodes(true),
		progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionSetRenderBlankState(true))
	go func() {
		defer l.end()
		for frames := time.Tick(frameTime); ; {
			select {
			case <-ctx.Done():
				return
			case now := <-frames:
				done := l.done.Load()
				rate, prefix := humanize.ComputeSI(math.Round(float64(done) / now.Sub(began).Seconds()))
				bar.Describe(fmt.Sprintf("%s, %3.0f%s %s/s", title, rate, prefix, unit))
				_ = bar.Set64(done) // the work goes on without a bar
			}
		}
	}()
	return l
}

// Write passes the bar's frames on, once the run is long.
func (l *progressLine) Write(frame []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ended || time.Since(started) < quietTime {
		return len(frame), nil
	}
	l.shown = true
	return l.stderr.Write(frame)
}

func (l *progressLine) end() {
	l.stop()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.shown && !l.ended {
		_, _ = fmt.Fprint(l.stderr, "\r\x1b[K")
	}
	l.ended = true
}

// listingProgress returns the callback that shows how a listing goes, or nil; and what to call after it.
func (c console) listingProgress(ctx context.Context) (listed func(files int), end func()) {
	if !takesEscapes(c.stderr) {
		return nil, func() {}
	}
	l := c.startLine(ctx, "Listing files", "files", unknownTotal)
	return func(files int) { l.done.Store(int64(files)) }, l.end
}

// scanProgress returns the callback that shows how a scan goes, or nil.
func (c console) scanProgress(ctx context.Context) func(sample.Progress) {
	if !takesEscapes(c.stderr) {
		return nil
	}
	var l *progressLine
	return func(p sample.Progress) {
		if l == nil {
			l = c.startLine(ctx, stageWords[p.Stage].title, stageWords[p.Stage].unit, max(p.Total, 1))
		}
		if l.done.Store(p.Done); p.Ended {
			l.end()
			l = nil
		}
	}
}
