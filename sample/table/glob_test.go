package table_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/auron/auron/sample/table"
)

func TestGlobInAFolderNamedLikeOne(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "run [1]")
	if err := os.MkdirAll(folder+"/t", 0o777); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder)
	if err := os.WriteFile("t/0.parquet", []byte("x"), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, pattern := range []string{"t/*.parquet", "*/", "./t/../t/?.parquet"} {
		if found, err := table.Open(t.Context(), pattern); err != nil || found.Files.Len() != 1 {
			t.Errorf("%s: got %+v, %v", pattern, found, err)
		}
	}
}
