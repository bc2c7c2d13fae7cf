package stats

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/kernels/vector"
	"github.com/chevron/chevron/thriftlite/format"
)

// An Accumulator gathers the statistics of a page or a chunk. It copies what it
// keeps, and is for one goroutine.
type Accumulator struct {
	// Nulls and NaNs are the counts so far. The caller adds to Nulls. One that
	// gives each dictionary entry only once must also correct NaNs.
	Nulls, NaNs int64

	order    Order
	physical format.Type
	kind     format.LogicalKind
	width    int

	values    extremes // without NaN
	nans      extremes // only in total order
	shapes    shapes
	hasValues bool
}

// NewAccumulator returns an empty accumulator for a leaf. The footer must
// declare the same column order.
func NewAccumulator(leaf *format.Node, declared format.ColumnOrder) *Accumulator {
	return &Accumulator{order: OrderOf(leaf, declared), physical: leaf.Type.Value, kind: leaf.Annotation().Kind, width: leaf.Width()}
}

// Reset empties the accumulator and keeps its memory.
func (a *Accumulator) Reset() {
	a.Nulls, a.NaNs, a.hasValues = 0, 0, false
	a.values.set, a.nans.set = false, false
	a.shapes = shapes{}
}

// Add takes n PLAIN values, which are all of plain: byte arrays have their
// length prefixes, and booleans are bits.
func (a *Accumulator) Add(plain []byte, n int) {
	if n == 0 {
		return
	}
	a.hasValues = true
	switch {
	case a.physical == format.Boolean:
		trues := bitmap.Count(plain, 0, n)
		a.values.widen(Signed, []byte{byte(trues / n)}, []byte{byte(min(trues, 1))})
	case a.order == Bytes:
		a.addBytes(plain, n)
	case a.order == Unordered && !a.isGeospatial():
	case a.physical == format.Float:
		addFloats[float32](a, plain)
	case a.physical == format.Double:
		addFloats[float64](a, plain)
	case a.order == Signed && a.width == 4:
		addIntegers[int32](a, plain)
	case a.order == Signed:
		addIntegers[int64](a, plain)
	case a.order == Unsigned && a.width == 4:
		addIntegers[uint32](a, plain)
	case a.order == Unsigned:
		addIntegers[uint64](a, plain)
	case a.order == Decimal && a.physical == format.FixedLenByteArray:
		a.addBytes(plain, n)
	default:
		a.addEach(plain, n)
	}
}

// AddValue takes one value as bounds hold it: with no length prefix, and a
// boolean as a byte.
func (a *Accumulator) AddValue(value []byte) {
	a.hasValues = true
	switch {
	case a.isGeospatial():
		a.shapes.add(value)
	case a.order == Unordered:
	case a.order.isFloat() && isNaN(value):
		a.NaNs++
		a.nans.widen(a.order, value, value)
	default:
		a.values.widen(a.order, value, value)
	}
}

// Merge adds everything that another accumulator of the same leaf has taken.
func (a *Accumulator) Merge(other *Accumulator) {
	a.Nulls += other.Nulls
	a.NaNs += other.NaNs
	a.hasValues = a.hasValues || other.hasValues
	a.values.merge(a.order, &other.values)
	a.nans.merge(a.order, &other.nans)
	a.shapes.merge(&other.shapes)
}

// Statistics returns the counts and bounds in memory of their own. Text and
// binary bounds over limit bytes are shortened and marked inexact; 0 means 64.
// Bounds that cannot be brought under 4 KiB, or under limit, are left out.
func (a *Accumulator) Statistics(limit int) format.Statistics {
	s := format.Statistics{NullCount: format.Some(a.Nulls)}
	if a.order.isFloat() {
		s.NaNCount = format.Some(a.NaNs)
	}
	lo, hi := a.bounds()
	if lo == nil {
		return s
	}
	below, above := a.shorten(lo, hi, limit)
	if below == nil {
		return s
	}
	s.MinValue, s.IsMinValueExact = below, format.Some(bytes.Equal(below, lo))
	s.MaxValue, s.IsMaxValueExact = above, format.Some(bytes.Equal(above, hi))
	if a.order == Signed || a.order == Float && a.physical != format.FixedLenByteArray {
		s.Min, s.Max = below, above // for old readers
	}
	return s
}

// bounds returns what the specification asks for, or nil if that is nothing.
func (a *Accumulator) bounds() (lo, hi []byte) {
	if !a.values.set {
		if a.order == TotalFloat && a.nans.set {
			return a.nans.lo, a.nans.hi
		}
		return nil, nil
	}
	lo, hi = a.values.lo, a.values.hi
	if a.order == Float && isZero(lo) {
		lo = signedZero(a.width, true)
	}
	if a.order == Float && isZero(hi) {
		hi = signedZero(a.width, false)
	}
	return lo, hi
}

func addIntegers[T int32 | int64 | uint32 | uint64](a *Accumulator, plain []byte) {
	lo, hi := vector.MinMax(cast.Slice[T](plain))
	a.values.widen(a.order, cast.Bytes([]T{lo}), cast.Bytes([]T{hi}))
}

func addFloats[T float32 | float64](a *Accumulator, plain []byte) {
	values := cast.Slice[T](plain)
	lo, hi, nans := vector.MinMaxFloat(values)
	if a.order == TotalFloat && nans == len(values) {
		a.addEach(plain, len(values)) // the kernel does not tell NaNs apart
		return
	}
	a.NaNs += int64(nans)
	if nans < len(values) {
		a.values.widen(a.order, cast.Bytes([]T{lo}), cast.Bytes([]T{hi}))
	}
}

func (a *Accumulator) addEach(plain []byte, n int) {
	for range n {
		var value []byte
		value, plain = cut(plain, a.physical == format.ByteArray, a.width)
		a.AddValue(value)
	}
}

// addBytes settles most values by their first eight bytes. Decimals of one
// width order as bytes do, once their sign is flipped.
func (a *Accumulator) addBytes(plain []byte, n int) {
	prefixed := a.physical == format.ByteArray
	var flip uint64
	if a.order == Decimal {
		flip = 1 << 63
	}
	lo, _ := cut(plain, prefixed, a.width)
	hi, loHead, hiHead := lo, uint64(math.MaxUint64), uint64(0)
	for ; n > 0; n-- {
		if loHead < hiHead {
			// An empty or short minimum is often most of the values, and nothing with its head is less.
			least := loHead + 1
			if len(lo) == 0 || len(lo) <= 8 && (!prefixed || lo[len(lo)-1] != 0) {
				least = loHead
			}
			count, size := a.between(plain, n-1, least, hiHead, flip)
			n, plain = n-count, plain[size:]
		}
		var value []byte
		value, plain = cut(plain, prefixed, a.width)
		h := head(value) ^ flip
		if h < loHead || h == loHead && bytes.Compare(value, lo) < 0 {
			lo, loHead = value, h
		}
		if h > hiHead || h == hiHead && bytes.Compare(value, hi) > 0 {
			hi, hiHead = value, h
		}
	}
	a.values.widen(a.order, lo, hi)
}

// between passes over up to n values whose heads are from least up to hiHead, and returns how
// many they were and their size. It makes no calls, so that its state stays in registers.
//
//go:noinline
func (a *Accumulator) between(plain []byte, n int, least, hiHead, flip uint64) (count, size int) {
	prefixed, width, span := a.physical == format.ByteArray, a.width, hiHead-least
	for ; count < n && size <= len(plain)-12; count++ {
		start := size
		if prefixed {
			width, start = int(binary.LittleEndian.Uint32(plain[size:size+4])), size+4
		}
		if h := binary.BigEndian.Uint64(plain[start:start+8]) &^ (math.MaxUint64 >> (8 * uint(width))); (h^flip)-least >= span {
			break
		}
		size = start + width
	}
	return count, size
}

// cut splits the first value from PLAIN values.
func cut(plain []byte, prefixed bool, width int) (value, rest []byte) {
	if prefixed {
		width, plain = int(binary.LittleEndian.Uint32(plain)), plain[4:]
	}
	return plain[:width:len(plain)], plain[width:]
}

// head returns the first eight bytes as a number, padded with zeros. It loads
// from the value's spare capacity where there is some.
func head(value []byte) uint64 {
	if cap(value) >= 8 {
		return binary.BigEndian.Uint64(value[:8]) &^ (math.MaxUint64 >> (8 * uint(len(value))))
	}
	var word [8]byte
	copy(word[:], value)
	return binary.BigEndian.Uint64(word[:])
}

// extremes are the least and greatest values so far. Once set they are not nil.
type extremes struct {
	lo, hi []byte
	set    bool
}

func (e *extremes) widen(order Order, lo, hi []byte) {
	if e.lo == nil {
		e.lo, e.hi = []byte{}, []byte{}
	}
	if !e.set || order.Compare(lo, e.lo) < 0 {
		e.lo = append(e.lo[:0], lo...)
	}
	if !e.set || order.Compare(hi, e.hi) > 0 {
		e.hi = append(e.hi[:0], hi...)
	}
	e.set = true
}

func (e *extremes) merge(order Order, other *extremes) {
	if other.set {
		e.widen(order, other.lo, other.hi)
	}
}
