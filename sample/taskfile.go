package sample

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"strings"

	"github.com/fxamacker/cbor/v2"

	"github.com/auron/auron/sketch"
)

// TaskMagic starts a task's text. It changes whenever their form does.
const TaskMagic = "auron-task-1"

var errNoPlan = errors.New("not a plan, or one from another release of auron")

// encodedTask is a Task without its way of encoding itself.
type encodedTask Task

// MarshalText returns the task as one line of ASCII: the magic, the shard, a checksum and the data.
func (t *Task) MarshalText() ([]byte, error) {
	data, err := cbor.Marshal((*encodedTask)(t))
	return base64.StdEncoding.AppendEncode(fmt.Appendf(nil, "%s %s %08x ", TaskMagic, t.Shard, crc32.ChecksumIEEE(data)), data), err
}

// UnmarshalText reads what MarshalText wrote.
func (t *Task) UnmarshalText(line []byte) error {
	fields := strings.Fields(string(line))
	if len(fields) != 4 || fields[0] != TaskMagic {
		return errNoPlan
	}
	data, err := base64.StdEncoding.DecodeString(fields[3])
	if err != nil || fmt.Sprintf("%08x", crc32.ChecksumIEEE(data)) != fields[2] {
		return errors.New("the plan is truncated or corrupt")
	}
	mode, err := cbor.DecOptions{MaxArrayElements: math.MaxInt32, MaxMapPairs: math.MaxInt32, UTF8: cbor.UTF8DecodeInvalid}.DecMode()
	if err == nil {
		err = mode.Unmarshal(data, (*encodedTask)(t))
	}
	if err != nil {
		return fmt.Errorf("the plan is damaged: %w", err)
	}
	return nil
}

// FindTask returns a shard's task from what [Plan.WriteTasks] wrote. If that is
// for another number of shards it returns the first task, whose Shard tells so.
func FindTask(plan io.Reader, shard sketch.Shard) (*Task, error) {
	lines, task := bufio.NewReader(plan), new(Task)
	if start, _ := lines.Peek(len(TaskMagic) + 1); string(start) != TaskMagic+" " {
		return nil, errNoPlan
	}
	for i := 0; ; i++ {
		line, err := lines.ReadBytes('\n')
		if i == 0 || i == shard.Index && len(bytes.TrimSpace(line)) > 0 {
			task = new(Task)
			if err := task.UnmarshalText(line); err != nil {
				return nil, err
			}
		}
		switch {
		case task.Shard == shard, task.Shard.Count != shard.Count:
			return task, nil
		case errors.Is(err, io.EOF):
			return nil, fmt.Errorf("the plan is truncated: it lacks shard %s", shard)
		case err != nil:
			return nil, err
		}
	}
}
