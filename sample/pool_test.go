package sample

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/auron/auron/sketch"
)

// TestWorkersFitTheirBudget has workers hold little, then much, then little again.
func TestWorkersFitTheirBudget(t *testing.T) {
	const tasks, heavyFrom, lightAgain = 3000, 1000, 2000
	var holding [64]bool
	var together sync.WaitGroup
	together.Add(len(holding))
	sizeOf := func(task int) int {
		if task >= heavyFrom && task < lightAgain {
			return 25
		}
		return 1
	}
	b := budget[int]{
		total: 100, guess: 20,
		weight:  func(task int) int64 { return int64(sizeOf(task)) },
		held:    func(_, task int) sketch.Footprint { return sketch.Footprint{Own: sizeOf(task)} },
		release: func(worker int) { holding[worker] = false },
	}
	var overdrawn atomic.Int64
	committed := 0
	err := inOrderWithin(t.Context(), len(holding), tasks, b, func(_ context.Context, worker, task int) (int, error) {
		holding[worker] = true
		if task >= 500 && task < 500+len(holding) {
			together.Done()
			together.Wait() // which hangs unless all workers run
		}
		if (task == 0 || task >= heavyFrom && task < heavyFrom+10) && worker >= 5 {
			overdrawn.Add(1)
		}
		return task, nil
	}, func(task, result int) error {
		if committed++; task != committed-1 || result != task {
			return fmt.Errorf("task %d is committed out of turn", task)
		}
		return nil
	})
	if err != nil || committed != tasks || overdrawn.Load() > 0 || holding != [64]bool{} {
		t.Errorf("%d tasks are committed, %d ran beyond the budget, and %v are not released: %v", committed, overdrawn.Load(), holding, err)
	}
}

func TestFirstErrorInOrderWins(t *testing.T) {
	first, laterFailed := errors.New("first"), make(chan struct{})
	err := inOrder(t.Context(), 8, 100, func(_ context.Context, _, task int) (int, error) {
		switch task {
		case 10:
			<-laterFailed
			return 0, first
		case 11:
			close(laterFailed)
			return 0, errors.New("later")
		}
		return 0, nil
	}, func(int, int) error { return nil })
	if !errors.Is(err, first) {
		t.Errorf("got %v", err)
	}
}
