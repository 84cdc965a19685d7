package table

import (
	"cmp"
	"context"
	"maps"
	"path"
	"strings"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sketch/spill"
)

const (
	// foldersAtOnce are listed before any folder below them.
	foldersAtOnce = 512
	// localListings is how many local folders are being listed at any time. Each takes a thread.
	localListings = 8
)

// listings has what some folders hold, by their paths.
type listings = map[string][]storage.Entry

// visit is the listing of one folder.
type visit struct {
	listed
	number  int64
	markers []string // the names of its children that may make it a managed table
	root    *managed // or nil
	err     error
}

// walk adds the files below a folder. It follows links only once all real
// folders have been listed, so that each is known by its own name.
func (l *lister) walk(root listed) error {
	folders := new(spill.List[listed])
	for folders.Append(root); folders.Len() > 0; {
		links := new(spill.List[listed])
		if err := l.descend(folders, links, nil); err != nil {
			return err
		}
		folders = links
	}
	return nil
}

// descend lists some folders and those below them, but for links to folders, which it only gathers.
func (l *lister) descend(folders, links *spill.List[listed], known listings) error {
	var visits []*visit
	err := folders.Sorted(func(a, b *listed) int { return cmp.Compare(a.Path, b.Path) }, func(folder *listed) (err error) {
		if !l.isNew(folder) {
			return nil
		}
		l.visits++
		if visits = append(visits, &visit{listed: *folder, number: l.visits}); len(visits) == foldersAtOnce {
			err, visits = l.visitAll(visits, links, known), nil
		}
		return err
	})
	if err != nil || len(visits) == 0 {
		return err
	}
	return l.visitAll(visits, links, known)
}

// isNew reports whether a folder is yet to be listed, and takes it that it will be.
func (l *lister) isNew(folder *listed) bool {
	identity := folder.identity()
	switch hash := xxh3.HashString128(identity); {
	case l.roots[folder.parent], strings.Contains(folder.above, "\x00"+identity+"\x00"):
		return false
	case folder.glob != nil: // another name or location may want another part of it
		return true
	case l.seen[hash]:
		return false
	default:
		l.seen[hash] = true
		return true
	}
}

// visitAll is descend for folders that are few enough to list at once.
func (l *lister) visitAll(visits []*visit, links *spill.List[listed], known listings) error {
	var unknown []string
	for _, v := range visits {
		if _, isKnown := known[v.Path]; !isKnown {
			unknown = append(unknown, v.Path)
		}
	}
	more := storage.ListSiblings(l.ctx, l.store, unknown)
	maps.Copy(more, known)

	// A failure stops the visits that have not started. Those come later, so the first failure is always the same.
	group, stopped := errgroup.WithContext(context.Background())
	if group.SetLimit(localListings); l.store.IsRemote() {
		group.SetLimit(storage.Requests)
	}
	below := new(spill.List[listed])
	for i := 0; i < len(visits) && stopped.Err() == nil; i++ {
		group.Go(func() error {
			v := visits[i]
			if v.err = l.list(v, below, links, more); v.err == nil {
				v.root, v.err = l.rootOf(&v.listed, v.markers)
			}
			return v.err
		})
	}
	_ = group.Wait()
	for _, v := range visits {
		if v.err != nil {
			return v.err
		}
		if v.root != nil {
			l.managed, l.roots[v.number] = append(l.managed, v.root), true
		}
	}
	return l.descend(below, links, more)
}

// list adds each wanted child of a folder to the files, to the folders below, or to the links to folders.
func (l *lister) list(v *visit, below, links *spill.List[listed], known listings) error {
	take := func(entries []storage.Entry) error {
		l.mu.Lock()
		defer l.mu.Unlock()
		for _, entry := range entries {
			if isMarker(entry) {
				v.markers = append(v.markers, path.Base(entry.Path))
			}
			switch child, wanted := v.child(entry); {
			case !wanted:
			case child.IsFolder && child.isLink:
				links.Append(child)
			case child.IsFolder:
				below.Append(child)
			case child.Size != 0:
				l.files.Append(child)
			}
		}
		if l.listed != nil {
			l.listed(l.files.Len())
		}
		return nil
	}
	if entries, isKnown := known[v.Path]; isKnown {
		return take(entries)
	}
	return l.store.Pages(l.ctx, v.Path, take)
}

// child returns one of the folder's entries, and whether it is wanted.
func (v *visit) child(entry storage.Entry) (child listed, wanted bool) {
	name := path.Base(entry.Path)
	child = listed{File: storage.File{Entry: entry, Store: v.Store}, folders: v.folders, location: v.location, parent: v.number}
	child.isLink = entry.Target != "" && entry.Target != path.Join(cmp.Or(v.Target, v.Path), name)
	if child.glob, wanted = v.glob.visit(entry); entry.IsFolder && v.glob != nil {
		child.above = v.above + "\x00" + v.identity() + "\x00"
	}
	if entry.IsFolder && strings.Index(name, "=") > 0 {
		child.folders += "/" + name
	}
	return child, wanted && !isHidden(name)
}
