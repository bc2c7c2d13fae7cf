package vector

import (
	"math"
	"slices"
	"testing"

	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/internal/testkit/guard"
)

func TestMinMax(t *testing.T) {
	eachLength(t, func(t *testing.T, a *guard.Arena, n int) {
		checkMinMax[uint8](t, a, n)
		checkMinMax[int32](t, a, n)
		checkMinMax[uint32](t, a, n)
		checkMinMax[int64](t, a, n)
		checkMinMax[uint64](t, a, n)
	})
}

func checkMinMax[T integer](t *testing.T, a *guard.Arena, n int) {
	t.Helper()
	for round := range 8 {
		values, want := guard.Random[T](a, n), []T{0, 0}
		if n > 0 {
			if round > 0 {
				// With one value apart from the rest, every place matters.
				copy(values, slices.Repeat(values[:1], n))
				values[a.IntN(n)] = T(a.Uint64())
			}
			want = []T{slices.Min(values), slices.Max(values)}
		}
		lo, hi := MinMax(values)
		guard.Same(t, want, []T{lo, hi}, n)
	}
}

func TestMinMaxFloat(t *testing.T) {
	nan, negativeZero := math.NaN(), math.Copysign(0, -1)
	pools := [][]float64{
		{nan}, {0}, {negativeZero}, {0, negativeZero}, {0, 1, -nan}, {negativeZero, -1, nan},
		{0, negativeZero, 2, nan}, {0, negativeZero, -2}, {math.Inf(1), nan}, {math.Inf(-1)}, {-3, 1e-40, 7.5},
	}
	eachLength(t, func(t *testing.T, a *guard.Arena, n int) {
		for _, pool := range pools {
			checkMinMaxFloat[float32](t, a, n, pool)
			checkMinMaxFloat[float64](t, a, n, pool)
		}
	})
}

// checkMinMaxFloat puts each of the pool's other values once among copies of one.
func checkMinMaxFloat[T float32 | float64](t *testing.T, a *guard.Arena, n int, pool []float64) {
	t.Helper()
	values := guard.Copy(a, slices.Repeat([]T{T(pool[a.IntN(len(pool))])}, n))
	for _, v := range pool[:min(n, len(pool))] {
		values[a.IntN(n)] = T(v)
	}
	wantLo, wantHi, wantNaNs := math.Inf(1), math.Inf(-1), uint64(0)
	for _, v := range values {
		if math.IsNaN(float64(v)) {
			wantNaNs++
		} else {
			wantLo, wantHi = math.Min(wantLo, float64(v)), math.Max(wantHi, float64(v))
		}
	}
	lo, hi, nans := MinMaxFloat(values)
	guard.Same(t, []uint64{math.Float64bits(wantLo), math.Float64bits(wantHi), wantNaNs},
		[]uint64{math.Float64bits(float64(lo)), math.Float64bits(float64(hi)), uint64(nans)}, n, pool)
}

func TestBetween(t *testing.T) {
	eachLength(t, func(t *testing.T, a *guard.Arena, n int) {
		checkBetween[uint32](t, a, n)
		checkBetween[uint64](t, a, n)
	})
}

func checkBetween[T uint32 | uint64](t *testing.T, a *guard.Arena, n int) {
	t.Helper()
	for _, span := range []T{0, 3, T(a.Uint64()), ^T(0)} {
		lo, values, want := T(a.Uint64()), guard.Random[T](a, n), make([]byte, bitmap.Size(n))
		for i := range values {
			values[i] = []T{values[i], lo - 1, lo, lo + span, lo + span + 1}[a.IntN(5)]
			bitmap.Set(want, i, values[i]-lo <= span)
		}
		dst := guard.Garbage[byte](a, len(want))
		Between(dst, values, lo, span)
		guard.Same(t, want, dst, n, lo, span)
	}
}

func TestPrefixSum(t *testing.T) {
	eachLength(t, func(t *testing.T, a *guard.Arena, n int) {
		checkPrefixSum[uint32](t, a, n)
		checkPrefixSum[uint64](t, a, n)
	})
}

func checkPrefixSum[T uint32 | uint64](t *testing.T, a *guard.Arena, n int) {
	t.Helper()
	values, step, want := guard.Random[T](a, n), T(a.Uint64()), []T{T(a.Uint64())}
	for i, delta := range values {
		want = append(want, want[i]+delta+step)
	}
	last := PrefixSum(values, step, want[0])
	guard.Same(t, want[1:], values, n)
	guard.Same(t, want[n:], []T{last}, n)
}
