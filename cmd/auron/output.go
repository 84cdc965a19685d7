package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/spf13/pflag"

	"github.com/auron/auron/report"
	"github.com/auron/auron/report/recipe"
	"github.com/auron/auron/report/render"
	"github.com/auron/auron/sample/table"
	"github.com/auron/auron/sketch"
)

// extensions gives the format that a file's extension stands for, where they differ.
var extensions = map[string]string{"txt": "text", "htm": "html", "yml": "yaml", "py": "pyspark", "conf": "spark-conf"}

// output holds the flags that say where the report goes, and in what form.
type output struct {
	console
	format, path string
	formats      []string
	failOnSkew   bool
	// flags are all those of the command, and recipe is what they say about recipes.
	flags  *pflag.FlagSet
	recipe recipe.Options
}

func (o *output) addFlags(flags *pflag.FlagSet, formats []string) {
	o.formats, o.flags = formats, flags
	flags.Var(choiceFlag[string]{&o.format, formats, extensions}, "format", words(formats)+" (default text, or as -o's extension says)")
	flags.StringVarP(&o.path, "output", "o", "", "write to this `file`, replacing it atomically")
	flags.BoolVar(&o.failOnSkew, "fail-on-skew", false, "exit with 3 if the verdict is skewed")
}

// settle picks the format, once the flags are parsed. It is the fallback if none of them says.
func (o *output) settle(fallback string) error {
	if o.path == "-" {
		o.path = ""
	}
	extension := strings.TrimPrefix(filepath.Ext(o.path), ".")
	switch {
	case o.format != "":
	case extension == "":
		o.format = fallback
	case choiceFlag[string]{&o.format, o.formats, extensions}.Set(extension) != nil:
		return fmt.Errorf("no format goes with the extension of %s: add --format", o.path)
	}
	return nil
}

// addFileFlag adds the -o of a command that writes a file for auron itself to read.
func (o *output) addFileFlag(flags *pflag.FlagSet, what string) {
	o.flags = flags
	flags.StringVarP(&o.path, "output", "o", "", "write the "+what+" to this `file`, replacing it atomically; - is stdout")
}

// settleFile is settle for such a command.
func (o *output) settleFile(example string) error {
	switch {
	case o.path == "":
		return fmt.Errorf("no output given: add -o %s", example)
	case o.path != "-":
	case isTerminal(o.stdout):
		return errors.New("the output is not for a terminal: give -o a file")
	default:
		o.path = ""
	}
	return nil
}

// check refuses an output file that would become part of a table, or replace one's file.
func (o *output) check(t *table.Table, locations []string) error {
	if o.path == "" {
		return nil
	}
	target, err := filepath.EvalSymlinks(o.path)
	if err != nil {
		if target, err = filepath.EvalSymlinks(filepath.Dir(o.path)); err != nil {
			return fmt.Errorf("cannot write %s: %w", o.path, err)
		}
		target = filepath.Join(target, filepath.Base(o.path))
	}
	if target, err = filepath.Abs(target); err != nil {
		return err
	}
	covered, err := covers(t, locations, target)
	if covered {
		return failure{fmt.Errorf("%s is inside the table, which auron never writes to", o.path), exitUsage}
	}
	return err
}

// write renders the report in full, and only then puts it where it belongs.
func (o *output) write(fill func(io.Writer) error) error {
	var buf bytes.Buffer
	if err := fill(&buf); err != nil {
		return err
	}
	data := buf.Bytes()
	if o.path == "" {
		data = o.forStdout(data)
	}
	return o.stream(func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// save writes a profile, which may be too large to hold.
func (o *output) save(ctx context.Context, a *sketch.Archive) error {
	return o.stream(func(w io.Writer) error { return a.Save(ctx, w) })
}

// stream has a function write the output. A file is replaced only if that succeeds.
func (o *output) stream(fill func(io.Writer) error) error {
	if o.path == "" {
		return fill(o.stdout)
	}
	path := o.path
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // a device or a pipe must not be replaced
		f, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return cmp.Or(fill(f), f.Close())
	} else if err == nil {
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	if err := replace(path, fill); err != nil {
		return fmt.Errorf("cannot write %s: %w", o.path, err)
	}
	o.confirm("wrote " + o.path)
	return nil
}

func replace(path string, fill func(io.Writer) error) error {
	replacing.Lock()
	defer replacing.Unlock()
	f, err := renameio.NewPendingFile(path, renameio.WithPermissions(0o666), renameio.WithExistingPermissions(), renameio.WithTempDir(filepath.Dir(path)))
	if err != nil {
		return err
	}
	defer func() { _ = f.Cleanup() }() // the error that matters is the one before
	if err := fill(f); err != nil {
		return err
	}
	return f.CloseAtomicallyReplace()
}

func (o *output) html() render.HTML {
	return render.HTML{Command: o.command(), Version: release}
}

// skew writes a table's report in the chosen format.
func (o *output) skew(w io.Writer, r *report.Skew) error {
	return renderReport(o, w, r, render.Terminal.Skew, render.HTML.Skew, render.CSV)
}

// join writes a join's report in the chosen format.
func (o *output) join(w io.Writer, r *report.Join) error {
	return renderReport(o, w, r, render.Terminal.Join, render.HTML.Join, render.JoinCSV)
}

// renderReport writes a report in the chosen format, given its own ways to write text, HTML and CSV.
func renderReport[R any](o *output, w io.Writer, r R,
	text func(render.Terminal, io.Writer, R) error, html func(render.HTML, io.Writer, R) error, csv func(io.Writer, R) error,
) error {
	switch o.format {
	case "json":
		return render.JSON(w, r)
	case "yaml":
		return render.YAML(w, r)
	case "html":
		return html(o.html(), w, r)
	case "csv":
		return csv(w, r)
	}
	return text(o.terminal(), w, r)
}

// gate fails if the verdict is skewed and the user asked for that.
func (o *output) gate(skewed bool) error {
	if o.failOnSkew && skewed {
		return failure{errors.New("the verdict is skewed"), exitGate}
	}
	return nil
}
