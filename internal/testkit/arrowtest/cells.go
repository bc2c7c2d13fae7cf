package arrowtest

import (
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
)

const secondsPerDay = 24 * 60 * 60

// cells returns the bytes of each row of a leaf: all different, or drawn from a
// few, or in runs, since writers treat these differently.
func (g *Generator) cells(p *parts, dt arrow.DataType) [][]byte {
	cells := make([][]byte, p.n)
	var seen [][]byte
	distinct, stay := Pick(g, 1, 5, p.n, p.n), Pick(g, 0, 0, 0.9)
	for i := range cells {
		switch {
		case p.null(i):
			cells[i] = g.garbage(len(g.cell(dt)))
			if text, ok := dt.(arrow.BinaryDataType); ok && text.IsUtf8() {
				cells[i] = g.text()
			}
		case len(seen) > 0 && g.Float64() < stay:
			cells[i] = seen[len(seen)-1]
		case len(seen) < distinct:
			cells[i] = g.cell(dt)
			seen = append(seen, cells[i])
		default:
			cells[i] = Pick(g, seen...)
		}
	}
	return cells
}

func (g *Generator) cell(dt arrow.DataType) []byte {
	switch dt := dt.(type) {
	case arrow.BinaryDataType:
		if dt.IsUtf8() {
			return g.text()
		}
		return Pick(g, g.garbage(g.IntN(5)), g.garbage(g.IntN(40)), slices.Repeat([]byte{0xff}, g.IntN(80)))
	case *arrow.FixedSizeBinaryType:
		return g.garbage(dt.ByteWidth)
	case arrow.DecimalType:
		return g.decimal(dt)
	case *arrow.DayTimeIntervalType:
		return appendInteger(nil, g.between(0, math.MaxInt32)|g.between(0, math.MaxInt32)<<32, 8)
	case *arrow.MonthDayNanoIntervalType:
		return appendInteger(g.cell(arrow.FixedWidthTypes.DayTimeInterval), g.between(0, math.MaxUint32)*1e6, 8)
	}
	return appendInteger(nil, g.word(dt), slotWidth(dt))
}

// word returns the bits of a value of at most 8 bytes.
func (g *Generator) word(dt arrow.DataType) uint64 {
	switch dt.ID() {
	case arrow.FLOAT16:
		return g.float(16, 10, Pick[uint64](g, 0x3c00, 0x4100, 0x3555))
	case arrow.FLOAT32:
		return g.float(32, 23, uint64(math.Float32bits(float32(g.IntN(100000))/100)))
	case arrow.FLOAT64:
		return g.float(64, 52, math.Float64bits(float64(g.IntN(100000))/100))
	case arrow.DATE64:
		return g.between(math.MinInt32, math.MaxInt32) * secondsPerDay * 1000
	case arrow.TIME32, arrow.TIME64:
		return g.between(0, secondsPerDay*1e9/int64(dt.(arrow.TemporalWithUnit).TimeUnit().Multiplier())-1)
	case arrow.INTERVAL_MONTHS:
		return g.between(0, math.MaxInt32)
	case arrow.TIMESTAMP:
		if dt.(*arrow.TimestampType).Unit == arrow.Second {
			return g.between(math.MinInt64/1000, math.MaxInt64/1000)
		}
	}
	// The signed range has the unsigned extremes too: 0 and -1.
	highest := int64(math.MaxInt64) >> (64 - 8*slotWidth(dt))
	return g.between(-highest-1, highest)
}

// between favours the two ends and small numbers.
func (g *Generator) between(lo, hi int64) uint64 {
	value := int64(g.Uint64())
	if span := uint64(hi-lo) + 1; span != 0 {
		value = lo + int64(g.Uint64N(span))
	}
	value = Pick(g, lo, hi, 0, -1, g.Int64N(200)-100, g.Int64N(200)-100, value>>g.IntN(32), value, value)
	return uint64(min(max(value, lo), hi))
}

// float favours zeros, infinities, NaNs and the extremes, of both signs.
func (g *Generator) float(width, fraction int, ordinary uint64) uint64 {
	sign := uint64(1) << (width - 1)
	infinity := sign - 1<<fraction
	nan := infinity | 1<<(fraction-1)
	return Pick(g, 0, sign) | Pick(g, 0, 1, infinity-1, infinity, nan, nan|5, g.Uint64N(infinity), ordinary, ordinary, ordinary, ordinary)
}

func (g *Generator) decimal(dt arrow.DecimalType) []byte {
	digits := Pick(g, int64(dt.GetPrecision()), g.Int64N(int64(dt.GetPrecision())+1))
	bound := new(big.Int).Exp(big.NewInt(10), big.NewInt(digits), nil)
	value := big.NewInt(-1)
	if g.IntN(4) > 0 {
		value.SetBytes(g.garbage(40))
	}
	if value.Mod(value, bound); g.IntN(2) == 0 {
		value.Neg(value).Mod(value, new(big.Int).Lsh(big.NewInt(1), uint(dt.BitWidth())))
	}
	cell := value.FillBytes(make([]byte, dt.BitWidth()/8))
	slices.Reverse(cell)
	return cell
}

var syllables = []string{"a", "b", "ab", "Z", "0", " ", "é", "日本", "😀", "\U0010ffff", "\x00", "\"", "\n", "a shared prefix/", strings.Repeat("long", 20)}

func (g *Generator) text() []byte {
	var text []byte
	for range g.IntN(5) {
		text = append(text, Pick(g, syllables...)...)
	}
	return text
}

func (g *Generator) garbage(n int) []byte {
	bytes := make([]byte, n)
	for i := range bytes {
		bytes[i] = byte(g.Uint32())
	}
	return bytes
}
