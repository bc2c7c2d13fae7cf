package rows

import (
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// rangesOf lists the runs of set bits.
func rangesOf(bits uint64) Ranges {
	var result Ranges
	for i := int64(0); i < 64; i++ {
		from := i
		for bits>>i&1 == 1 {
			i++
		}
		if i > from {
			result = append(result, Range{from, i})
		}
	}
	return result
}

func TestOperationsAgreeWithBits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() (ranges Ranges, bits uint64) {
		raw := make([]Range, random.IntN(6))
		for i := range raw {
			from := random.Int64N(48)
			raw[i] = Range{from, from + random.Int64N(18) - 2}
			for row := raw[i].From; row < raw[i].To; row++ {
				bits |= 1 << row
			}
		}
		return Normalize(raw), bits
	}
	for range 3000 {
		a, x := draw()
		b, y := draw()
		got := []Ranges{a.Union(b), a.Intersect(b), a.Subtract(b), a, b}
		want := []Ranges{rangesOf(x | y), rangesOf(x & y), rangesOf(x &^ y), rangesOf(x), rangesOf(y)}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("%v and %v: %s", a, b, diff)
		}
	}
}

func TestCount(t *testing.T) {
	got := []int64{All(0).Count(), All(7).Count(), Ranges{{1, 3}, {10, 15}}.Count()}
	if diff := cmp.Diff([]int64{0, 7, 7}, got); diff != "" {
		t.Error(diff)
	}
}
