package main

import (
	"os"
	"runtime/debug"
)

// limitHeap has the garbage collector keep the process near --memory, until the returned
// function is called. A budget cannot take back garbage, buffers that wait to be reused,
// or the messages of clients that stall.
func limitHeap(memory int64) (restore func()) {
	if memory <= 0 || os.Getenv("GOMEMLIMIT") != "" {
		return func() {}
	}
	before := debug.SetMemoryLimit(memory + max(memory/4, 128<<20))
	return func() { debug.SetMemoryLimit(before) }
}
