package vector

import (
	"testing"

	"github.com/chevron/chevron/internal/testkit/guard"
)

func TestConvert(t *testing.T) {
	eachLength(t, func(t *testing.T, a *guard.Arena, n int) {
		checkConvert[int32, int8](t, a, n)
		checkConvert[int32, int16](t, a, n)
		checkConvert[int32, uint8](t, a, n)
		checkConvert[uint32, uint8](t, a, n)
		checkConvert[int32, uint16](t, a, n)
		checkConvert[uint32, uint16](t, a, n)
		checkConvert[int64, int32](t, a, n)
		checkConvert[int64, uint32](t, a, n)
		checkConvert[uint8, int64](t, a, n)
		checkConvert[float64, int32](t, a, n)
	})
}

func checkConvert[To, From Number](t *testing.T, a *guard.Arena, n int) {
	t.Helper()
	src, want := guard.Random[From](a, n), make([]To, n)
	for i, value := range src {
		want[i] = To(value)
	}
	guard.Same(t, want, Convert(guard.Garbage[To](a, n), src), n)
}

func TestToInt128(t *testing.T) {
	eachLength(t, func(t *testing.T, a *guard.Arena, n int) {
		checkToInt128[int32](t, a, n)
		checkToInt128[int64](t, a, n)
	})
}

func checkToInt128[From int32 | int64](t *testing.T, a *guard.Arena, n int) {
	t.Helper()
	src, want, got := guard.Random[From](a, n), make([][2]int64, n), guard.Garbage[[2]int64](a, n)
	for i, value := range src {
		want[i][0] = int64(value)
		if value < 0 {
			want[i][1] = -1
		}
	}
	ToInt128(got, src)
	guard.Same(t, want, got, n)
}
