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
	entries, err := l.store.List(l.ctx, folder)
	l.count(entries)
	return entries, err
}

// count reports the files among some entries.
func (l *lister) count(entries []storage.Entry) {
	if l.listed == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range entries {
		if !e.IsFolder {
			l.found++
		}
	}
	l.listed(l.found)
}

// scout lists at once the folders that add will ask for one by one. It stops at a
// failure, at what may be a managed table, and at links, which may lead in circles.
type scout struct {
	*lister
	slots  chan struct{} // one for each listing under way
	visits sync.WaitGroup
	failed atomic.Bool
}

func (l *lister) listAhead(root string, g *glob) {
	s := &scout{lister: l, slots: make(chan struct{}, localListings)}
	if l.store.IsRemote() {
		s.slots = make(chan struct{}, storage.Requests)
	}
	s.visit(root, g, nil)
	s.visits.Wait()
}

// visit lists a folder, unless it is among those that are known, and starts on those below it.
func (s *scout) visit(folder string, g *glob, known map[string][]storage.Entry) {
	entries, isKnown := known[folder]
	var err error
	if !isKnown {
		s.slots <- struct{}{}
		defer func() { <-s.slots }()
		if s.failed.Load() {
			return
		}
		entries, err = s.store.List(s.ctx, folder)
		s.failed.CompareAndSwap(false, err != nil)
	}
	s.count(entries)
	s.ahead.Store(folder, listing{entries, err})
	if slices.ContainsFunc(entries, isMarker) {
		return
	}
	var folders []string
	var globs []*glob
	for _, child := range entries {
		if rest, wanted := g.visit(child); wanted && child.IsFolder && child.Target == "" && !isHidden(path.Base(child.Path)) {
			folders, globs = append(folders, child.Path), append(globs, rest)
		}
	}
	if !isKnown {
		known = storage.ListSiblings(s.ctx, s.store, folders)
	}
	for i := range folders {
		s.visits.Go(func() { s.visit(folders[i], globs[i], known) })
	}
}
