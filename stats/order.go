package stats

import (
	"bytes"
	"cmp"
	"encoding/binary"

	"github.com/chevron/chevron/thriftlite/format"
)

// An Order says how a leaf's values compare.
type Order uint8

// The orders.
const (
	Unordered  Order = iota // bounds mean nothing
	Signed                  // little-endian integers; also booleans, as one byte
	Unsigned                // little-endian integers
	Float                   // of 2, 4 or 8 bytes; -0 equals 0, and NaN has no place
	TotalFloat              // IEEE 754 total order
	Decimal                 // big-endian two's complement, of any length
	Bytes                   // unsigned, byte by byte
	Int96                   // by day, then by nanosecond
)

// OrderOf returns the order of a leaf's bounds under the column order that the
// footer declares for it. A writer with no preference passes TypeDefinedOrder.
func OrderOf(leaf *format.Node, declared format.ColumnOrder) Order {
	natural := typeOrder(leaf)
	switch {
	case declared == format.TypeDefinedOrder:
		return natural
	case declared == format.IEEE754TotalOrder && natural == Float:
		return TotalFloat
	case declared == format.Int96TimestampOrder && leaf.Type.Value == format.Int96:
		return Int96
	}
	return Unordered
}

// typeOrder is Unordered for an annotation that is unknown or does not fit.
func typeOrder(leaf *format.Node) Order {
	annotation := leaf.Annotation()
	switch leaf.Type.Value {
	case format.Boolean:
		return Signed
	case format.Int32, format.Int64:
		return integerOrder(annotation)
	case format.Float, format.Double:
		if annotation.Kind == format.LogicalNone {
			return Float
		}
	case format.ByteArray, format.FixedLenByteArray:
		return binaryOrder(annotation, leaf.Width())
	}
	return Unordered
}

func integerOrder(t format.LogicalType) Order {
	switch t.Kind {
	case format.LogicalNone, format.LogicalDecimal, format.LogicalDate, format.LogicalTime, format.LogicalTimestamp:
		return Signed
	case format.LogicalInteger:
		if t.IsSigned {
			return Signed
		}
		return Unsigned
	}
	return Unordered
}

func binaryOrder(t format.LogicalType, width int) Order {
	switch t.Kind {
	case format.LogicalNone, format.LogicalString, format.LogicalEnum, format.LogicalJSON, format.LogicalBSON, format.LogicalUUID:
		return Bytes
	case format.LogicalDecimal:
		return Decimal
	case format.LogicalFloat16:
		if width == 2 {
			return Float
		}
	}
	return Unordered
}

// Compare orders two values as bounds hold them: PLAIN, without a length
// prefix. Both must have the length of the leaf's type.
func (o Order) Compare(a, b []byte) int {
	switch o {
	case Signed:
		return cmp.Compare(int64(topAligned(a)), int64(topAligned(b)))
	case Unsigned:
		return cmp.Compare(topAligned(a), topAligned(b))
	case Float, TotalFloat:
		if o == Float && isZero(a) && isZero(b) {
			return 0
		}
		return cmp.Compare(totalKey(topAligned(a)), totalKey(topAligned(b)))
	case Decimal:
		return compareDecimals(a, b)
	case Int96:
		return cmp.Or(Signed.Compare(a[8:], b[8:]), Signed.Compare(a[:8], b[:8]))
	}
	return bytes.Compare(a, b)
}

func (o Order) isFloat() bool { return o == Float || o == TotalFloat }

// topAligned loads a little-endian number with its sign at bit 63.
func topAligned(b []byte) uint64 {
	var word [8]byte
	copy(word[8-len(b):], b)
	return binary.LittleEndian.Uint64(word[:])
}

// totalKey maps a top-aligned float to an integer in total order.
func totalKey(bits uint64) uint64 { return bits ^ (uint64(int64(bits)>>63) | 1<<63) }

func isZero(float []byte) bool { return topAligned(float)<<1 == 0 }

func isNaN(float []byte) bool { return topAligned(float)<<1 > infinity(len(float))<<1 }

func isInfinite(float []byte) bool { return topAligned(float)<<1 == infinity(len(float))<<1 }

// infinity is top-aligned.
func infinity(width int) uint64 {
	return [...]uint64{2: 0x7c00 << 48, 4: 0x7f80 << 48, 8: 0x7ff0 << 48}[width]
}

// signedZero returns a float of the given width.
func signedZero(width int, negative bool) []byte {
	zero := make([]byte, width)
	if negative {
		zero[width-1] = 0x80
	}
	return zero
}

func compareDecimals(a, b []byte) int {
	if len(a) < len(b) {
		return -compareDecimals(b, a)
	}
	fill := signFill(b)
	if signFill(a) != fill {
		return cmp.Compare(fill, signFill(a))
	}
	extra := len(a) - len(b)
	for _, digit := range a[:extra] {
		if digit != fill {
			return cmp.Compare(digit, fill)
		}
	}
	return bytes.Compare(a[extra:], b)
}

// signFill returns the byte that extends a decimal to the left.
func signFill(decimal []byte) byte {
	if len(decimal) == 0 {
		return 0
	}
	return byte(int8(decimal[0]) >> 7)
}
