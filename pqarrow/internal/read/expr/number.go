package expr

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
)

const secondsPerDay = 24 * 60 * 60

// A Number is exact. It is infinite, with that sign, where Rat is nil, or NaN
// if the sign is 0 as well.
type Number struct {
	Rat  *big.Rat
	Sign int
}

// ParseNumber reads the text of a number literal.
func ParseNumber(text string) (Number, bool) {
	switch text {
	case NaNText:
		return Number{}, true
	case infinityText:
		return Number{Sign: 1}, true
	case "-" + infinityText:
		return Number{Sign: -1}, true
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return Number{Rat: new(big.Rat).SetInt64(n)}, true
	}
	if digits := strings.TrimLeft(text, "+-"); numberPattern.FindString(digits) != digits || !isModest(digits) {
		return Number{}, false
	}
	rat, ok := new(big.Rat).SetString(text)
	return Number{Rat: rat}, ok
}

// IsNaN reports whether the number is NaN.
func (n Number) IsNaN() bool { return n.Rat == nil && n.Sign == 0 }

// PowerOfTen returns 10 to an exponent of either sign.
func PowerOfTen(exponent int32) *big.Rat {
	power := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(exponent, -exponent))), nil))
	if exponent < 0 {
		return power.Inv(power)
	}
	return power
}

// FloorAndCeiling returns the integers next to r, which are equal if r is one.
func FloorAndCeiling(r *big.Rat) (floor, ceiling *big.Int) {
	if r.IsInt() {
		return r.Num(), r.Num()
	}
	floor = new(big.Int).Div(r.Num(), r.Denom())
	return floor, new(big.Int).Add(floor, big.NewInt(1))
}

// SecondsIn returns the length of a unit.
func SecondsIn(unit arrow.TimeUnit) *big.Rat { return big.NewRat(int64(unit.Multiplier()), 1e9) }

// HalfValue returns the value of a float16, subnormal or not.
func HalfValue(bits uint16) float64 {
	sign := 1 - 2*float64(bits>>15)
	switch exponent, fraction := int(bits>>10&0x1f), float64(bits&0x3ff); {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 0x1f:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}
