package main

import (
	"runtime/debug"
	"slices"
	"time"
)

// measure returns the median milliseconds of the runs that follow one warm-up, as the
// benchmark does for its other jobs. Go's collector runs inside the time.
func (s *settings) measure(work func() error) (float64, error) {
	defer debug.FreeOSMemory()
	err := work()
	times := make([]float64, s.runs)
	for i := 0; i < len(times) && err == nil; i++ {
		start := time.Now()
		err = work()
		times[i] = time.Since(start).Seconds() * 1000
	}
	slices.Sort(times)
	return times[len(times)/2], err
}
