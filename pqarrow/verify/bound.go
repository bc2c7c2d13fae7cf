package verify

import (
	"fmt"

	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// A bound is the least or the greatest of some values.
type bound struct {
	name    string
	outward int    // the sign of a looser bound, compared with it
	value   []byte // nil if there are no values
}

// checkBound reports whether a claim, which may be nil, is sound.
func (c *chunkCheck) checkBound(s site, b bound, claimed []byte, exact bool) bool {
	if claimed == nil || b.value == nil {
		return true
	}
	order, leaf := c.rules.Order(), c.chunk.Leaf
	s = c.about(stats.Bounds, s)
	switch slack := order.Compare(claimed, b.value) * b.outward; {
	case slack < 0:
		s.faultf("its %s is %s, but there is a value of %s", b.name, show(order, leaf, claimed), show(order, leaf, b.value))
	case slack > 0 && exact:
		c.about(stats.Exactness, s).faultf("its %s of %s should be exact, but the nearest value is %s", b.name, show(order, leaf, claimed), show(order, leaf, b.value))
	default:
		return true
	}
	return false
}

// show prints a PLAIN value by its physical type.
func show(order stats.Order, leaf *format.Node, value []byte) string {
	switch physical := leaf.Type.Value; {
	case physical == format.Boolean:
		return fmt.Sprint(value[0] != 0)
	case physical == format.Int32 && order == stats.Unsigned:
		return number[uint32](value)
	case physical == format.Int32:
		return number[int32](value)
	case physical == format.Int64 && order == stats.Unsigned:
		return number[uint64](value)
	case physical == format.Int64:
		return number[int64](value)
	case physical == format.Float:
		return number[float32](value)
	case physical == format.Double:
		return number[float64](value)
	case physical == format.ByteArray && order != stats.Decimal:
		return fmt.Sprintf("%.40q", value)
	default:
		return fmt.Sprintf("%#.20x", value)
	}
}

func number[T any](plain []byte) string {
	var value [1]T
	copy(cast.Bytes(value[:]), plain)
	return fmt.Sprint(value[0])
}
