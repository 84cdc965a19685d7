// Package cluster runs a scan on a Spark cluster.
//
// The plan is made here, once, and cut into tasks. A small PySpark program
// ships a binary to the executors, has it run each task, and has it merge the
// results in a tree. Scheduling and retrying are Spark's.
package cluster

import (
	"bufio"
	"cmp"
	"context"
	_ "embed" // for the launcher
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/auron/auron/sample"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
)

//go:embed launch.py
var launcher []byte

const (
	// By default a task has taskRows, which makes its fixed cost small, and there are from fewestTasks to mostTasks.
	taskRows    = 32 << 20
	fewestTasks = 8
	mostTasks   = 10_000
)

// Spark says how to reach a cluster. Executors find their own credentials: none are passed on.
type Spark struct {
	// Submit is the spark-submit program. If it is empty, that in SPARK_HOME is used, or else that on the PATH.
	Submit string
	// Args go to it, before the application.
	Args []string
	// Binary is the auron that executors run. If it is empty, it is the running program.
	Binary string
	// Tasks is how many shards to cut the table into, if not zero. There are never more than row groups.
	Tasks int
	// Log takes what spark-submit prints.
	Log io.Writer
}

// Check fails if no job could be submitted, and fills in the programs that were left empty.
func (s *Spark) Check() (err error) {
	if home := os.Getenv("SPARK_HOME"); s.Submit == "" && home != "" {
		s.Submit = filepath.Join(home, "bin", "spark-submit")
	}
	name := cmp.Or(s.Submit, "spark-submit")
	if s.Submit, err = exec.LookPath(name); err != nil {
		return fmt.Errorf("%s was not found: install Spark, and put spark-submit on the PATH or set SPARK_HOME", name)
	}
	if s.Binary == "" {
		s.Binary, err = os.Executable()
	}
	if err == nil {
		_, err = os.Stat(s.Binary)
	}
	if err != nil {
		return fmt.Errorf("the executors' binary: %w", err)
	}
	args := " " + strings.ReplaceAll(strings.Join(s.Args, " "), "=", " ") + " "
	if strings.Contains(args, " --deploy-mode cluster ") || strings.Contains(args, " spark.submit.deployMode cluster ") {
		return errors.New("the driver must run on this machine, to hand back the profile: use --deploy-mode client")
	}
	return nil
}

// Sketch is [sample.Plan.SketchArchive] of a whole table, with the rows read by
// the cluster. A recount is a second job. It takes no [sample.Plan.Look].
func (s *Spark) Sketch(ctx context.Context, plan *sample.Plan, recount func(*sketch.Table) [][]key.Name) (a *sketch.Archive, err error) {
	err = s.run(ctx, plan, nil, func(result io.Reader, size int64) (err error) {
		if a, err = sketch.ReadArchive(result, size); err != nil {
			return fmt.Errorf("the cluster's result: %w", err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	a.Facts.BytesRead += plan.BytesRead()
	if missing := a.Facts.Origin.Missing(); missing != "" {
		err = fmt.Errorf("the cluster's result lacks %s", missing)
	} else if recount != nil {
		err = s.recount(ctx, plan, a, recount)
	}
	if err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

func (s *Spark) recount(ctx context.Context, plan *sample.Plan, a *sketch.Archive, pick func(*sketch.Table) [][]key.Name) error {
	names := make([][]key.Name, len(a.KeyNames()))
	for k := range names {
		t, err := a.Part(k)
		if err != nil {
			return err
		}
		for _, name := range pick(t)[0] {
			names[k] = append(names[k], slices.Clone(name)) // which lets go of the profile
		}
	}
	if len(slices.Concat(names...)) == 0 {
		return nil
	}
	return s.run(ctx, plan, names, func(result io.Reader, _ int64) error {
		var c counts
		if err := json.NewDecoder(result).Decode(&c); err != nil || c.Tasks != s.tasks(plan) || !sameShape(c.Rows, names) {
			return errors.New("the cluster's counts are incomplete")
		}
		return a.Update(func(k int, p *sketch.Profile) error {
			p.SetRecounted(names[k], c.Rows[k])
			return nil
		})
	})
}

func (s *Spark) tasks(plan *sample.Plan) int {
	rowGroups, rows := plan.Size()
	return max(1, min(rowGroups, cmp.Or(s.Tasks, int(min(max(rows/taskRows, fewestTasks), mostTasks)))))
}

// run submits a job, and has a function read the merged result of its tasks.
func (s *Spark) run(ctx context.Context, plan *sample.Plan, recount [][]key.Name, read func(result io.Reader, size int64) error) error {
	if err := s.Check(); err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "auron-spark-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	// Spark ships a file under its own name, which must need no escaping in a URL.
	binary, application := filepath.Join(folder, "auron-executor"), filepath.Join(folder, "auron_launch.py")
	err = cmp.Or(
		create(application, func(w io.Writer) error { _, err := w.Write(launcher); return err }),
		create(binary, func(w io.Writer) error { return copyFrom(w, s.Binary) }),
		create(filepath.Join(folder, "tasks"), func(w io.Writer) error { return plan.WriteTasks(ctx, w, s.tasks(plan), recount) }),
	)
	if err != nil {
		return err
	}
	failure := s.submit(ctx, application, binary, folder)
	if message, err := os.ReadFile(filepath.Join(folder, "error")); err == nil {
		return fmt.Errorf("on an executor: %s", message)
	}
	// No error repeats the arguments, which may hold credentials.
	path := filepath.Join(folder, "result")
	info, err := os.Stat(path)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && failure != nil:
		return fmt.Errorf("spark-submit failed (%w): its output above says why", failure)
	case err != nil:
		return errors.New("spark-submit gave no result: it must run the driver on this machine, and be given options but no application")
	}
	result, err := os.Open(path)
	if err != nil {
		return err
	}
	defer result.Close()
	return read(bufio.NewReader(result), info.Size())
}

// submit runs spark-submit. If it is cancelled it tells that to stop, and
// neither waits nor kills: Spark takes some seconds to withdraw a job.
func (s *Spark) submit(ctx context.Context, application ...string) error {
	command := exec.Command(s.Submit, slices.Concat(s.Args, application)...)
	command.Stdout, command.Stderr = s.Log, s.Log
	if err := command.Start(); err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { done <- command.Wait() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return command.Process.Signal(syscall.SIGTERM)
	}
}

func create(path string, fill func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(f)
	return cmp.Or(fill(w), w.Flush(), f.Close())
}

func copyFrom(w io.Writer, path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.Copy(w, f)
	return err
}
