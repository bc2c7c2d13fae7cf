package vector

import "github.com/chevron/chevron/internal/kernels/cast"

// PrefixSum turns deltas into values, in place: each becomes the one before it
// plus its delta plus step. last is the value before the first, and the new last
// value is returned. Sums wrap.
func PrefixSum[T uint32 | uint64](values []T, step, last T) T {
	if done := len(values) &^ (vectorBytes/cast.Size[T]() - 1); useAVX2 && done > 0 {
		if cast.Size[T]() == 4 {
			prefixSum32AVX2(cast.Bytes(values), uint64(step), uint64(last))
		} else {
			prefixSum64AVX2(cast.Bytes(values), uint64(step), uint64(last))
		}
		last, values = values[done-1], values[done:]
	}
	for ; len(values) >= 2; values = values[2:] {
		// Only one addition for each pair waits for the pair before.
		a, b := values[0]+step, values[1]+step
		values[0] = last + a
		last += a + b
		values[1] = last
	}
	if len(values) > 0 {
		last += values[0] + step
		values[0] = last
	}
	return last
}
