package uncleared

import "golang.org/x/sys/unix"

// prefault asks for a new buffer's memory in one call, which costs half of what a fault
// for each page does. It is only advice, so an error does not matter.
//
// It does not ask for huge pages. A virtual machine may have handed just those back to its
// host, and a read then takes several times as long.
func prefault(b []byte) {
	const worthwhile = 128 << 10
	if len(b) >= worthwhile && !isResident(b) {
		_ = unix.Madvise(b, unix.MADV_POPULATE_WRITE)
	}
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
