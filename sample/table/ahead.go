package table

import (
	"path"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/auron/auron/sample/storage"
)

// localListings is how many local folders are listed at once. Each takes a thread.
const localListings = 8

type listing struct {
	entries []storage.Entry
	err     error
}

// list returns what a folder holds.
func (l *lister) list(folder string) ([]storage.Entry, error) {
	if made, ok := l.ahead.LoadAndDelete(folder); ok {
		return made.(listing).entries, made.(listing).err
	}
	return l.listNow(folder)
}

func (l *lister) listNow(folder string) ([]storage.Entry, error) {
	entries, err := l.store.List(l.ctx, folder)
	if l.listed != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		for _, e := range entries {
			if !e.IsFolder {
				l.found++
			}
		}
		l.listed(l.found)
	}
	return entries, err
}

// listAhead lists at once the folders that add will ask for one by one. It
// stops at a failure, at what may be a managed table, and at links, which may lead in circles.
func (l *lister) listAhead(root string, g *glob) {
	var (
		all    sync.WaitGroup
		failed atomic.Bool
		visit  func(folder string, g *glob)
	)
	slots := make(chan struct{}, storage.Requests)
	if !l.store.IsRemote() {
		slots = make(chan struct{}, localListings)
	}
	visit = func(folder string, g *glob) {
		var made listing
		slots <- struct{}{}
		if !failed.Load() {
			made.entries, made.err = l.listNow(folder)
			l.ahead.Store(folder, made)
			failed.CompareAndSwap(false, made.err != nil)
		}
		<-slots
		if slices.ContainsFunc(made.entries, isMarker) {
			return
		}
		for _, child := range made.entries {
			if rest, wanted := g.visit(child); wanted && child.IsFolder && child.Target == "" && !isHidden(path.Base(child.Path)) {
				all.Go(func() { visit(child.Path, rest) })
			}
		}
	}
	visit(root, g)
	all.Wait()
}
