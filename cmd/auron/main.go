// Auron finds the hot keys of Parquet tables before a Spark job meets them,
// and recommends the fix. Run "auron --help" for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/auron/auron/report"
)

const (
	exitFailed      = 1
	exitUsage       = 2
	exitGate        = 3
	exitInterrupted = 130
)

// failure is an error that arose after the command line was accepted.
type failure struct {
	error
	code int
}

func (f failure) Unwrap() error { return f.error }

// failed gives an error from a command's work the exit code 1, unless it has one.
func failed(err error) error {
	if _, coded := errors.AsType[failure](err); err == nil || coded {
		return err
	}
	return failure{err, exitFailed}
}

func main() {
	os.Exit(run(interruptible(), os.Args[1:], os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "auron",
		Short:         "Find the hot keys of a Parquet table before Spark does",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	con := console{args, stdout, stderr}
	root.AddCommand(newSkewCommand(con), newJoinCommand(con), newSketchCommand(con), newDiffCommand(con), newMergeCommand(con),
		newPlanCommand(con), newSparkCommand(con), newSparkTaskCommand())
	finishCommands(root)
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	f, started := errors.AsType[failure](err)
	switch {
	case ctx.Err() != nil:
		f = failure{errors.New("interrupted"), exitInterrupted}
	case !started:
		f = failure{fmt.Errorf("%s (see %s --help)", strings.Join(strings.Fields(err.Error()), " "), cmd.CommandPath()), exitUsage}
	}
	_, _ = fmt.Fprintln(stderr, "auron:", report.Printable(f.Error()))
	return f.code
}
