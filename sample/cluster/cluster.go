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

// Sketch is [sample.Plan.Sketch] of a whole table, with the rows read by the cluster.
func (s *Spark) Sketch(ctx context.Context, plan *sample.Plan) (*sketch.Table, error) {
	result, err := s.run(ctx, plan, nil)
	if err != nil {
		return nil, err
	}
	t := new(sketch.Table)
	if err := t.UnmarshalBinary(result); err != nil {
		return nil, fmt.Errorf("the cluster's result: %w", err)
	}
	if missing := t.Origin.Missing(); missing != "" {
		return nil, fmt.Errorf("the cluster's result lacks %s", missing)
	}
	t.BytesRead += plan.BytesRead()
	return t, nil
}

// Recount is [sample.Plan.Recount], as a second job.
func (s *Spark) Recount(ctx context.Context, plan *sample.Plan, t *sketch.Table, names [][]key.Name) error {
	if len(slices.Concat(names...)) == 0 {
		return nil
	}
	result, err := s.run(ctx, plan, names)
	if err != nil {
		return err
	}
	var c counts
	if err := json.Unmarshal(result, &c); err != nil || c.Tasks != s.tasks(plan) || !sameShape(c.Rows, names) {
		return errors.New("the cluster's counts are incomplete")
	}
	for k, p := range t.Keys {
		p.SetRecounted(names[k], c.Rows[k])
	}
	return nil
}

func (s *Spark) tasks(plan *sample.Plan) int {
	rowGroups, rows := plan.Size()
	return max(1, min(rowGroups, cmp.Or(s.Tasks, int(min(max(rows/taskRows, fewestTasks), mostTasks)))))
}

// run submits a job, and returns the merged result of its tasks.
func (s *Spark) run(ctx context.Context, plan *sample.Plan, recount [][]key.Name) ([]byte, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "auron-spark-")
	if err != nil {
		return nil, err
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
		return nil, err
	}
	failure := s.submit(ctx, application, binary, folder)
	if message, err := os.ReadFile(filepath.Join(folder, "error")); err == nil {
		return nil, fmt.Errorf("on an executor: %s", message)
	}
	// No error repeats the arguments, which may hold credentials.
	result, err := os.ReadFile(filepath.Join(folder, "result"))
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err == nil:
		return result, nil
	case failure != nil:
		return nil, fmt.Errorf("spark-submit failed (%w): its output above says why", failure)
	}
	return nil, errors.New("spark-submit gave no result: it must run the driver on this machine, and be given options but no application")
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
