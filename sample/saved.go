package sample

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sketch"
)

// ProfileExtension is that of a saved profile's file.
const ProfileExtension = ".auron"

// IsProfile reports whether a location names a saved profile, by its extension or by how a local file starts.
func IsProfile(location string) bool {
	info, err := os.Stat(location)
	if named := strings.HasSuffix(location, ProfileExtension); named || err != nil || !info.Mode().IsRegular() {
		return named && (err != nil || !info.IsDir())
	}
	f, err := os.Open(location)
	if err != nil {
		return false // reading it as a table will say why
	}
	defer f.Close()
	start := make([]byte, len(sketch.Magic))
	_, err = io.ReadFull(f, start)
	return err == nil && string(start) == sketch.Magic
}

// FindProfiles returns the saved profiles that some locations name: each is a
// file, a local glob, or a folder of files that have the [ProfileExtension].
func FindProfiles(ctx context.Context, locator *storage.Locator, locations ...string) (files []storage.File, err error) {
	for _, location := range locations {
		matches, _ := filepath.Glob(location) // a name that is no pattern may still be a file
		if _, err := os.Stat(location); err == nil || len(matches) == 0 {
			matches = []string{location}
		}
		for _, match := range matches {
			more, err := profilesAt(ctx, locator, match)
			if err != nil {
				return nil, err
			}
			files = append(files, more...)
		}
	}
	return files, nil
}

func profilesAt(ctx context.Context, locator *storage.Locator, location string) (files []storage.File, err error) {
	store, at, err := locator.Locate(location)
	if err != nil {
		return nil, err
	}
	entry, err := store.Stat(ctx, at)
	if err != nil || !entry.IsFolder {
		return []storage.File{{Entry: entry, Store: store}}, err
	}
	entries, err := storage.List(ctx, store, at)
	for _, e := range entries {
		if !e.IsFolder && strings.HasSuffix(e.Path, ProfileExtension) {
			files = append(files, storage.File{Entry: e, Store: store})
		}
	}
	if err == nil && files == nil {
		err = fmt.Errorf("%s: no %s files", location, ProfileExtension)
	}
	return files, err
}

// Load reads one or more saved profiles, and merges them. Its memory does not
// grow with their number, but it does with their keys: see [LoadArchive].
func Load(ctx context.Context, files ...storage.File) (*sketch.Table, error) {
	return whole(LoadArchive(ctx, files...))
}

// LoadArchive is [Load] for any number of keys.
func LoadArchive(ctx context.Context, files ...storage.File) (*sketch.Archive, error) {
	if len(files) == 0 {
		return nil, errors.New("no profile given")
	}
	all, err := loadProfile(ctx, files[0])
	if err != nil {
		return nil, err
	}
	// One profile is read while the one before it is merged, which takes about as long.
	var last *sketch.Archive
	for i := 1; i <= len(files) && err == nil; i++ {
		var next *sketch.Archive
		var reading errgroup.Group
		if i < len(files) {
			reading.Go(func() (err error) {
				next, err = loadProfile(ctx, files[i])
				return err
			})
		}
		if last != nil {
			if err = all.Merge(last); err != nil {
				err = fmt.Errorf("cannot merge %s with %s: %w", files[i-1].Name(), nameAll(files[:i-1]), err)
			}
			last.Close()
		}
		err = cmp.Or(err, reading.Wait(), ctx.Err())
		last = next
	}
	if err != nil {
		all.Close()
		return nil, err
	}
	return all, nil
}

func nameAll(files []storage.File) string {
	if len(files) == 1 {
		return files[0].Name()
	}
	return fmt.Sprintf("the %d profiles before it", len(files))
}

func loadProfile(ctx context.Context, f storage.File) (*sketch.Archive, error) {
	const request = 4 << 20 // of a remote store
	file, err := f.Store.Open(ctx, f.Entry)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	a, err := sketch.ReadArchive(bufio.NewReaderSize(io.NewSectionReader(file, 0, f.Size), int(min(f.Size, request))), f.Size)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name(), err)
	}
	return a, nil
}
