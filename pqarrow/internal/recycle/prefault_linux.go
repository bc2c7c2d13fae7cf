package recycle

import "golang.org/x/sys/unix"

// prefault asks for a new buffer's memory in one call, which costs half of what a
// fault for each page does. It is only advice, so errors do not matter.
func prefault(b []byte) {
	const worthwhile = 128 << 10
	if len(b) < worthwhile {
		return
	}
	// Memory that the heap is using again is there already, and touching it causes no
	// fault. mincore would say so too, but systemd's @system-service forbids it.
	var before, after unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_THREAD, &before)
	b[len(b)-1] = 0
	_ = unix.Getrusage(unix.RUSAGE_THREAD, &after)
	if after.Minflt != before.Minflt {
		_ = unix.Madvise(b, unix.MADV_POPULATE_WRITE)
	}
}
