package main

import "runtime"

// ballast is never touched, so it takes no memory. Counting as live, it spares
// a short scan every garbage collection.
var ballast []byte

func prepareHeap() {
	ballast = make([]byte, 48<<20)
	requestHugePages()
	runtime.KeepAlive(ballast)
}
