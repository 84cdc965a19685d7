package table_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/auron/auron/sample/table"
)

// Links lead anywhere in the table, and so change neither its files nor their names.
func TestTangledLinks(t *testing.T) {
	for seed, size := range []int{3, 10, 30, 100, 1500} {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		root, err := filepath.EvalSymlinks(t.TempDir())
		must := func(more error) {
			if err != nil || more != nil {
				t.Fatal(err, more)
			}
		}
		folders, files := []string{root}, []string(nil)
		for i := range size {
			folders = append(folders, filepath.Join(folders[random.IntN(1+len(folders)/20)], fmt.Sprint("p", i%3, "=", i)))
			must(os.Mkdir(folders[i+1], 0o777))
			files = append(files, filepath.Join(folders[random.IntN(len(folders))], fmt.Sprint(i, ".parquet")))
			must(os.WriteFile(files[i], []byte("PAR1"), 0o666))
		}
		for i := range size / 2 {
			targets := [][]string{folders, files}[i%2]
			link := filepath.Join(folders[random.IntN(len(folders))], fmt.Sprint("0-link-", i))
			must(os.Symlink(targets[random.IntN(len(targets))], link))
		}
		slices.Sort(files)
		for _, locations := range [][]string{{root}, {root, folders[1], files[0], root + "/*"}} {
			found, err := table.Open(t.Context(), locations...)
			must(err)
			var got []string
			must(found.Files.Each(func(f *table.File) error { got = append(got, f.Path); return nil }))
			if !slices.Equal(got, files) {
				t.Errorf("%d files at %d locations: the %d listed differ", size, len(locations), len(got))
			}
		}
	}
}
