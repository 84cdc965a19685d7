package storage

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// A request is tried up to maxTries times, with pauses that add up to about
// seven seconds. No try starts after the deadline.
const (
	maxTries   = 10
	firstPause = 25 * time.Millisecond
	lastPause  = 2 * time.Second
	tryTimeout = 30 * time.Second
	deadline   = time.Minute
)

// request tries a call until it succeeds, fails for good or runs out of time.
func (r *remote) request(ctx context.Context, call func(context.Context, client) error) error {
	select {
	case r.slots <- struct{}{}:
		defer func() { <-r.slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	growStack(0)
	tries := 0
	pauses := &backoff.ExponentialBackOff{InitialInterval: firstPause, MaxInterval: lastPause, Multiplier: 2, RandomizationFactor: 0.5}
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		tries++
		return struct{}{}, r.try(ctx, call)
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(maxTries), backoff.WithMaxElapsedTime(deadline))
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if _, isFinal := errors.AsType[final](err); err == nil || isFinal {
		return err
	}
	return fmt.Errorf("gave up after %d tries: %w", tries, err)
}

func (r *remote) try(ctx context.Context, call func(context.Context, client) error) error {
	ctx, cancel := context.WithTimeout(ctx, tryTimeout)
	defer cancel()
	c, err := r.connected(ctx)
	if err == nil {
		err = call(ctx, c)
	}
	if err == nil {
		return nil
	}
	if _, worded := errors.AsType[final](err); !worded {
		if known := r.explain(err); known != nil {
			err = known
		} else {
			err = rootCause(err)
		}
	}
	if _, isFinal := errors.AsType[final](err); isFinal {
		return backoff.Permanent(err)
	}
	return err
}

// growStack gives a goroutine, while that is cheap, the stack that a cloud
// library needs. To grow it step by step, deep in the library's calls, copies and walks it each time.
//
//go:noinline
func growStack(at int) byte {
	var frame [40 << 10]byte
	return frame[at]
}
