package assemble

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal256"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/kernels/vector"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/thriftlite/format"
)

var errDecimalSize = fault.Format("a decimal has more digits than its precision allows")

// decimals adds the steps from a page's decimals to Arrow's.
func (c *chain) decimals(physical format.Type, from, to arrow.DecimalType) {
	width, shift := schema.SlotBytes(to), to.GetScale()-from.GetScale()
	if shift > 0 {
		width = arrow.Decimal256SizeBytes
	}
	if stored := c.width; physical == format.Int32 || physical == format.Int64 {
		c.then(resized(width, stored), width)
	} else {
		c.then(func(dst, src []byte) error {
			if !vector.FromBigEndian(dst, src, width, stored) {
				return errDecimalSize
			}
			return nil
		}, width)
	}
	if shift > 0 {
		c.then(shifted(shift, from.GetPrecision()), width)
		c.then(resized(schema.SlotBytes(to), width), schema.SlotBytes(to))
	}
}

// resized converts signed little-endian numbers from one width to another. Both
// are multiples of 4.
func resized(to, from int) conversion {
	switch {
	case to == from:
		return nil
	case to == arrow.Decimal128SizeBytes && from == 4:
		return toDecimal128[int32]
	case to == arrow.Decimal128SizeBytes && from == 8:
		return toDecimal128[int64]
	}
	to, from = to/4, from/4
	common := min(to, from)
	return func(dst, src []byte) error {
		out, in := cast.Slice[int32](dst), cast.Slice[int32](src)
		for ; len(in) > 0; out, in = out[to:], in[from:] {
			for i, word := range in[:common] { //nolint:staticcheck // copy is a call, and these are one to four words
				out[i] = word
			}
			sign := in[common-1] >> 31
			for i := common; i < to; i++ {
				out[i] = sign
			}
			for _, word := range in[common:from] {
				if word != sign {
					return errDecimalSize
				}
			}
		}
		return nil
	}
}

func toDecimal128[From int32 | int64](dst, src []byte) error {
	vector.ToInt128(cast.Slice[[2]int64](dst), cast.Slice[From](src))
	return nil
}

// shifted multiplies 256-bit decimals of a precision by a power of ten.
func shifted(digits, precision int32) conversion {
	return func(dst, src []byte) error {
		out := cast.Slice[decimal256.Num](dst)
		for i, value := range cast.Slice[decimal256.Num](src) {
			if !value.FitsInPrecision(precision) {
				return errDecimalSize
			}
			out[i] = value.IncreaseScaleBy(digits)
		}
		return nil
	}
}
