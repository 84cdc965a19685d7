// Floor reads, decompresses and decodes some columns of a folder of Parquet
// files, on every processor, and does nothing with the values. Its time is
// what a scan would take if sketching were free. It prints the rows.
//
// Usage: floor FOLDER COLUMN...
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/auron/auron/sample/parquet"
)

const batchRows = 2048

// task is one column of one row group.
type task struct {
	file  *os.File
	chunk parquet.Chunk
}

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: floor FOLDER COLUMN...")
	}
	columns := os.Args[2:]
	paths, err := filepath.Glob(filepath.Join(os.Args[1], "*.parquet"))
	var tasks []task
	for _, path := range paths {
		more, failure := plan(path, columns)
		tasks, err = append(tasks, more...), errors.Join(err, failure)
	}
	if err != nil {
		log.Fatal(err)
	}
	var workers errgroup.Group
	var taken, values atomic.Int64
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() (err error) {
			var cursor parquet.Cursor
			for i := taken.Add(1); int(i) <= len(tasks) && err == nil; i = taken.Add(1) {
				err = tasks[i-1].decode(&cursor)
				values.Add(tasks[i-1].chunk.Values)
			}
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(values.Load() / int64(len(columns)))
}

// plan opens a file, and leaves it open.
func plan(path string, columns []string) (tasks []task, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	footer, err := parquet.ReadFooter(file, info.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, name := range columns {
		i := slices.IndexFunc(footer.Schema.Fields, func(n *parquet.Node) bool { return n.Name == name && n.Leaf != nil })
		if i < 0 {
			return nil, fmt.Errorf("%s has no column %s", path, name)
		}
		for group := range footer.RowGroups() {
			chunk, err := footer.Chunk(group, footer.Schema.Fields[i].Leaf)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			tasks = append(tasks, task{file, chunk})
		}
	}
	return tasks, nil
}

// decode gets the values that are not NULL, or their dictionary codes.
func (t task) decode(cursor *parquet.Cursor) error {
	cursor.Open(t.file, t.chunk, t.chunk.Leaf.Type)
	for cursor.Position() < t.chunk.Values {
		n, err := cursor.Ready()
		if err == nil {
			_, err = cursor.ReadPresent(min(n, batchRows))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", t.file.Name(), err)
		}
	}
	return nil
}
