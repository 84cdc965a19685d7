package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestPipelines runs the scripts in the manual, each under the name that its usage gives.
func TestPipelines(t *testing.T) {
	page, err := os.ReadFile("../../docs/pipelines.md")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Files: []string{"../../testdata/profiles/pipeline.txtar"}, RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"parquet": writeParquet, "exits": exits, "json": jsonHas},
		Setup: func(env *testscript.Env) error {
			for _, script := range regexp.MustCompile("(?s)```sh\n(.*?# Usage: (\\S+).*?)```").FindAllSubmatch(page, -1) {
				if err := os.WriteFile(filepath.Join(env.WorkDir, string(script[2])), script[1], 0o666); err != nil {
					return err
				}
			}
			return nil
		},
	})
}
