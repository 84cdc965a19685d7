package main

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// interruptGrace is how long work that cannot be cancelled may hold up an exit.
const interruptGrace = 700 * time.Millisecond

// replacing is held while an output file has its temporary name. An interrupt
// takes it for good, so a file is either replaced whole or not begun.
var replacing sync.Mutex

// interruptible returns a context that Ctrl-C cancels. The process then ends soon, whatever it is doing.
func interruptible() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() {
		grace := time.After(interruptGrace)
		replacing.Lock()
		stop() // a second Ctrl-C ends it at once
		<-grace
		os.Exit(exitInterrupted)
	})
	return ctx
}
