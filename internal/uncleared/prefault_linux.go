package uncleared

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const hugePage = 2 << 20

// prefault asks for a new buffer's memory in one call, which costs half of what a fault
// for each page does, and in huge pages where the system offers them on request, which
// costs a fifth of that. It is only advice, so errors do not matter.
func prefault(b []byte) {
	const worthwhile = 128 << 10
	if len(b) < worthwhile || isResident(b) {
		return
	}
	if len(b) >= hugePage/2 {
		// Go maps its heap in whole huge pages, so those around the buffer are the heap's too.
		start := uintptr(unsafe.Pointer(unsafe.SliceData(b)))
		from, to := start&^(hugePage-1), (start+uintptr(len(b))+hugePage-1)&^(hugePage-1)
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, from, to-from, unix.MADV_HUGEPAGE)
	}
	_ = unix.Madvise(b, unix.MADV_POPULATE_WRITE)
}

// isResident reports whether the heap is using a buffer's memory again, going by whether
// touching it causes a fault. mincore would say so too, but systemd's @system-service
// forbids it.
func isResident(b []byte) bool {
	var before, after unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_THREAD, &before)
	b[len(b)-1] = 0
	_ = unix.Getrusage(unix.RUSAGE_THREAD, &after)
	return after.Minflt == before.Minflt
}
