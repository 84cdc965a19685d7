package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
)

// local is this machine's file system. It displays paths as relative to the
// working folder, if one is set.
type local struct{ workingFolder string }

func locateLocal(location string) (Store, string, error) {
	if filepath.IsAbs(location) {
		return local{}, filepath.Clean(location), nil
	}
	folder, err := os.Getwd()
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder) // so that ".." means what it does to the system
	}
	return local{folder}, filepath.Join(folder, location), err
}

func (l local) IsRemote() bool { return false }

func (l local) Display(path string) string {
	if relative, err := filepath.Rel(l.workingFolder, path); err == nil {
		return relative
	}
	return path
}

// failure words an error of package os as "path: cause".
func (l local) failure(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", l.Display(path), err)
}

func describe(path string, info fs.FileInfo) Entry {
	return Entry{
		Path: path, IsFolder: info.IsDir(), Size: info.Size(),
		Modified: info.ModTime(), Version: strconv.FormatInt(info.ModTime().UnixNano(), 36),
	}
}

func (l local) Stat(_ context.Context, path string) (Entry, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Entry{}, l.failure(path, err)
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return Entry{}, l.failure(path, errors.New("not a regular file"))
	}
	entry := describe(path, info)
	if entry.Target, err = filepath.EvalSymlinks(path); err != nil {
		return Entry{}, l.failure(path, err)
	}
	return entry, nil
}

// localPage is how many entries of a folder are read at a time.
const localPage = 1024

func (l local) Pages(ctx context.Context, folder string, visit func([]Entry) error) error {
	dir, err := openFile(folder + "/") // with the slash, a pipe is refused and not waited for
	if err != nil {
		return l.failure(folder, err)
	}
	defer func() { _ = dir.Close() }() // nothing was written
	target, err := filepath.EvalSymlinks(folder)
	for err == nil {
		var children []fs.DirEntry
		if children, err = dir.ReadDir(localPage); err == nil {
			if err := cmp.Or(ctx.Err(), visit(l.examine(ctx, folder, target, children))); err != nil {
				return err
			}
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return l.failure(folder, err)
}

// examine gives an entry that cannot be examined a Size of -1. It may be one
// that nobody will read, and if not, Open will report it.
func (l local) examine(ctx context.Context, folder, target string, children []fs.DirEntry) []Entry {
	entries := make([]Entry, len(children))
	for i, child := range children {
		at := path.Join(folder, child.Name())
		info, err := child.Info()
		if err == nil && (info.IsDir() || info.Mode().IsRegular()) {
			if entries[i] = describe(at, info); target != folder {
				entries[i].Target = path.Join(target, child.Name())
			}
		} else if entries[i], err = l.Stat(ctx, at); err != nil {
			entries[i] = Entry{Path: at, Size: -1}
		}
	}
	return entries
}

func (l local) Open(ctx context.Context, file Entry) (Reader, error) {
	if file.Size < 0 {
		if _, err := l.Stat(ctx, file.Path); err != nil {
			return nil, err
		}
	}
	f, err := openFile(file.Path)
	if err != nil {
		return nil, l.failure(file.Path, err)
	}
	info, err := f.Stat()
	if err == nil {
		err = file.compare(describe(file.Path, info))
	}
	if err != nil {
		return nil, errors.Join(l.failure(file.Path, err), f.Close())
	}
	return fileReader(f), nil
}
