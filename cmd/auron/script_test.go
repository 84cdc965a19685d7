package main

import (
	"encoding/json"
	"errors"
	"flag"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts")

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"auron": main}) }

// TestScripts runs testdata/script. Besides testscript's own commands there are:
//
//	parquet [-group=ROWS] FILE COLUMNS ROWS...   see writeParquet
//	exits CODE COMMAND...                        exec, which must exit with CODE
//	json PATH VALUE...                           what the JSON on stdout has at each path
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "../../testdata/script", UpdateScripts: *update, RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"parquet": writeParquet, "exits": exits, "json": jsonHas, "terminal": shellOnTerminal,
		},
	})
}

// shellOnTerminal runs a shell command on a terminal, and takes all that it shows
// as stdout. The library's ttyout may close the terminal before it has read that.
func shellOnTerminal(ts *testscript.TestScript, _ bool, args []string) {
	cmd := exec.Command("sh", "-c", args[0])
	cmd.Dir, cmd.Env = ts.MkAbs("."), []string{"PATH=" + ts.Getenv("PATH")}
	terminal, err := pty.Start(cmd)
	ts.Check(err)
	_, _ = io.Copy(ts.Stdout(), terminal) // on Linux, the end is an error
	ts.Check(errors.Join(cmd.Wait(), terminal.Close()))
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// jsonHas compares compact JSON, in which a lone string needs no quotes. A
// path is fields and indexes joined by dots, and "*" is every element of a list.
func jsonHas(ts *testscript.TestScript, negated bool, args []string) {
	var root any
	d := json.NewDecoder(strings.NewReader(ts.ReadFile("stdout")))
	d.UseNumber()
	ts.Check(d.Decode(&root))
	if len(args) == 0 || len(args)%2 != 0 {
		ts.Fatalf("usage: json PATH VALUE...")
	}
	for ; len(args) > 0; args = args[2:] {
		found := jsonAt(root, strings.Split(args[0], "."))
		got, isString := found.(string)
		if !isString {
			encoded, err := json.Marshal(found)
			ts.Check(err)
			got = string(encoded)
		}
		if (got == args[1]) == negated {
			ts.Fatalf("%s is %s, tested against %s", args[0], got, args[1])
		}
	}
}

func jsonAt(v any, path []string) any {
	if len(path) == 0 {
		return v
	}
	list, isList := v.([]any)
	if !isList {
		object, _ := v.(map[string]any)
		return jsonAt(object[path[0]], path[1:])
	}
	if i, err := strconv.Atoi(path[0]); err == nil && i < len(list) {
		return jsonAt(list[i], path[1:])
	} else if path[0] != "*" {
		return nil
	}
	all := []any{}
	for _, element := range list {
		all = append(all, jsonAt(element, path[1:]))
	}
	return all
}
