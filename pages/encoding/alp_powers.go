package encoding

// Any exponent and factor give a correct ALP vector. This file looks for those
// that give a small one.

import (
	"math"
	"math/bits"
	"slices"

	"github.com/chevron/chevron/internal/kernels/cast"
)

const (
	alpCandidates = 5  // parts of a page that each nominate their best powers
	alpSample     = 64 // values by which a part or a vector is judged
)

type alpPowers struct{ exponent, factor uint8 }

func maxExponent[F float]() uint8 {
	if cast.Size[F]() == 4 {
		return 10
	}
	return 18
}

// The format requires these very literals. For FLOAT, rounding them a second
// time gives the same as rounding them once.
var (
	tens = [...]float64{
		1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9,
		1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
	}
	tenths = [...]float64{
		1e0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9,
		1e-10, 1e-11, 1e-12, 1e-13, 1e-14, 1e-15, 1e-16, 1e-17, 1e-18,
	}
)

// alpScale holds ten to each power, and to its negative.
type alpScale[F float] struct{ exponent, invExponent, factor, invFactor F }

func scaleOf[F float](p alpPowers) alpScale[F] {
	return alpScale[F]{F(tens[p.exponent]), F(tenths[p.exponent]), F(tens[p.factor]), F(tenths[p.factor])}
}

// toIntegers fills dst, and appends the places of the exceptions. Those get
// another value's integer, so that they do not widen the vector.
func toIntegers[F float, U floatBits](dst []U, places []uint16, values []U, scale alpScale[F]) []uint16 {
	limit := float64(^U(0)>>1 + 1)
	var filler U
	for i, value := range cast.Slice[F](cast.Bytes(values)) {
		rounded := math.RoundToEven(float64(value * scale.exponent * scale.invFactor))
		integer := int64(rounded)
		// Comparing floats lets -0 pass for 0, whose bits are all clear.
		if math.Abs(rounded) < limit && F(integer)*scale.factor*scale.invExponent == value && (integer != 0 || values[i] == 0) {
			dst[i], filler = U(integer), U(integer)
		} else {
			places = append(places, uint16(i))
		}
	}
	for _, place := range places {
		dst[place] = filler
	}
	return places
}

// nominate appends the best of all powers for a few parts of the page.
func nominate[F float, U floatBits](candidates []alpPowers, values []U) []alpPowers {
	var room [19 * 20 / 2]alpPowers
	all := room[:0]
	// Among equals the first wins, and high powers tend to have fewer exceptions.
	for exponent := int(maxExponent[F]()); exponent >= 0; exponent-- {
		for factor := exponent; factor >= 0; factor-- {
			all = append(all, alpPowers{uint8(exponent), uint8(factor)})
		}
	}
	partSize := max(len(values)/alpCandidates+1, 1<<alpLogSize)
	for ; len(values) > 0; values = values[min(partSize, len(values)):] {
		if best := cheapest[F](all, values[:min(partSize, len(values))]); !slices.Contains(candidates, best) {
			candidates = append(candidates, best)
		}
	}
	return candidates
}

// cheapest returns the candidate that stores a sample of the values in the fewest bits.
func cheapest[F float, U floatBits](candidates []alpPowers, values []U) alpPowers {
	if len(candidates) == 1 {
		return candidates[0]
	}
	var sample, integers [alpSample]U
	var places [alpSample]uint16
	n := min(len(values), alpSample)
	for i := range n {
		sample[i] = values[i*(len(values)-1)/max(n-1, 1)]
	}
	best, lowest := candidates[0], math.MaxInt
	for _, powers := range candidates {
		exceptions := toIntegers(integers[:n], places[:0], sample[:n], scaleOf[F](powers))
		if cost := n*spread(integers[:n]) + len(exceptions)*8*(2+cast.Size[U]()); cost < lowest {
			best, lowest = powers, cost
		}
	}
	return best
}

// spread returns the width that tells the integers apart.
func spread[U floatBits](integers []U) int {
	least, most := int64(math.MaxInt64), int64(math.MinInt64)
	for _, integer := range integers {
		least, most = min(least, signed(integer)), max(most, signed(integer))
	}
	return bits.Len64(uint64(most - least))
}
