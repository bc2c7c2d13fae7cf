package vector

import "github.com/chevron/chevron/internal/kernels/cast"

// kernelRun is the length of the runs that the kernels look for.
const kernelRun = 8

// FindRun returns the first run of at least least equal values, in its whole
// length, or len(values) and 0 if there is none.
func FindRun[T uint8 | uint32](values []T, least int) (start, length int) {
	least = max(least, 1)
	for start = skipToRun(values, least); start+least <= len(values); {
		// Test the window from its end: a mismatch rules out every start before it.
		end := start + least
		v, first := values[end-1], end-1
		for first > start && values[first-1] == v {
			first--
		}
		if first == start {
			return start, least + runLength(values[end-1:]) - 1
		}
		start = first + skipToRun(values[first:], least)
	}
	return len(values), 0
}

// skipToRun is a position before which no run of least values starts.
func skipToRun[T uint8 | uint32](values []T, least int) int {
	switch {
	case !useAVX2 || least < kernelRun:
		return 0
	case cast.Size[T]() == 1:
		return skipToRun8AVX2(cast.Bytes(values))
	}
	return skipToRun32AVX2(cast.Slice[uint32](cast.Bytes(values)))
}

// runLength is the number of values at the start that equal the first.
func runLength[T uint8 | uint32](values []T) int {
	v, n := values[0], 1
	if useAVX2 {
		n += samePrefixAVX2(cast.Bytes(values[1:]), cast.Bytes(values)) / cast.Size[T]()
	}
	for rest := values[n:]; len(rest) >= 4 && (rest[0]^v)|(rest[1]^v)|(rest[2]^v)|(rest[3]^v) == 0; rest = rest[4:] {
		n += 4
	}
	for n < len(values) && values[n] == v {
		n++
	}
	return n
}
