package bridge

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/kernels/cast"
)

// A decimal is unscaled digits. Its memory is used again for each value, and so
// nothing is allocated once it has grown.
type decimal struct {
	digits, factor, rest, spare big.Int
	text                        []byte
}

// powersOfTen reach as far as two scales can differ.
var powersOfTen = func() (powers [2*76 + 1]big.Int) {
	powers[0].SetInt64(1)
	for i := 1; i < len(powers); i++ {
		powers[i].Mul(&powers[i-1], big.NewInt(10))
	}
	return powers
}()

// setBytes reads two's complement, in either byte order.
func (d *decimal) setBytes(b []byte, bigEndian bool) {
	d.text = append(d.text[:0], b...)
	if !bigEndian {
		slices.Reverse(d.text)
	}
	isNegative := len(b) > 0 && d.text[0] >= 0x80
	if isNegative {
		invert(d.text)
	}
	d.digits.SetBytes(d.text)
	if isNegative {
		d.digits.Not(&d.digits)
	}
}

// putBytes is the inverse of setBytes, and reports whether the digits fit.
func (d *decimal) putBytes(dst []byte, bigEndian bool) bool {
	magnitude, isNegative := &d.digits, d.digits.Sign() < 0
	if isNegative {
		magnitude = d.spare.Not(magnitude)
	}
	if magnitude.BitLen() >= 8*len(dst) {
		return false
	}
	magnitude.FillBytes(dst)
	if isNegative {
		invert(dst)
	}
	if !bigEndian {
		slices.Reverse(dst)
	}
	return true
}

func invert(b []byte) {
	for i := range b {
		b[i] = ^b[i]
	}
}

// shift adds so many decimal places, or drops them. It changes nothing unless that is exact.
func (d *decimal) shift(places int) bool {
	switch {
	case places == 0 || d.digits.Sign() == 0:
		return true
	case max(places, -places) >= len(powersOfTen):
		return false
	case places > 0:
		d.spare.Mul(&d.digits, &powersOfTen[places])
	default:
		d.spare.QuoRem(&d.digits, &powersOfTen[-places], &d.rest)
		if d.rest.Sign() != 0 {
			return false
		}
	}
	d.digits.Set(&d.spare)
	return true
}

// parse reads text such as -12.50 or 1.25E+3 at a scale, and reports whether that is exact.
func (d *decimal) parse(text string, scale int) bool {
	if e := strings.IndexAny(text, "eE"); e >= 0 {
		exponent, err := strconv.ParseInt(text[e+1:], 10, 16)
		if err != nil {
			return false
		}
		text, scale = text[:e], scale+int(exponent)
	}
	text, isNegative := strings.CutPrefix(text, "-")
	if !isNegative {
		text = strings.TrimPrefix(text, "+")
	}
	whole, fraction, _ := strings.Cut(text, ".")
	if whole == "" && fraction == "" {
		return false
	}
	whole, fraction = strings.TrimLeft(whole, "0"), strings.TrimRight(fraction, "0")
	if len(whole)+len(fraction) >= len(powersOfTen) {
		return false
	}
	d.digits.SetInt64(0)
	for _, part := range [...]string{whole, fraction} {
		for _, digit := range part {
			if digit < '0' || digit > '9' {
				return false
			}
			d.digits.Add(d.spare.Mul(&d.digits, &powersOfTen[1]), d.factor.SetInt64(int64(digit-'0')))
		}
	}
	if isNegative {
		d.digits.Neg(&d.digits)
	}
	return d.shift(scale - len(fraction))
}

// appendText adds the number with all the places of its scale.
func (d *decimal) appendText(dst []byte, scale int) []byte {
	if d.digits.Sign() < 0 {
		dst = append(dst, '-')
	}
	start := len(dst)
	if magnitude := d.spare.Abs(&d.digits); magnitude.IsUint64() {
		dst = strconv.AppendUint(dst, magnitude.Uint64(), 10)
	} else {
		dst = magnitude.Append(dst, 10)
	}
	if scale < 0 || scale >= len(powersOfTen) {
		return strconv.AppendInt(append(dst, 'e'), int64(-scale), 10)
	}
	for len(dst)-start <= scale {
		dst = slices.Insert(dst, start, '0')
	}
	if scale > 0 {
		dst = slices.Insert(dst, len(dst)-scale, '.')
	}
	return dst
}

// storedBytes is how many bytes Parquet takes for a precision.
func storedBytes(precision int32) int { return powersOfTen[precision].BitLen()/8 + 1 }

// bindDecimals reads decimals or integers into a field that holds unscaled digits. An
// integer field without the tag has a scale of 0.
func (n *node) bindDecimals(src source) (column, error) {
	from, isDecimal := src.layout.(arrow.DecimalType)
	if !isDecimal && !arrow.IsInteger(src.layout.ID()) {
		return column{}, n.mismatch(src.layout)
	}
	var scale int
	if isDecimal {
		scale = int(from.GetScale())
	}
	values, width, places := src.values(), widthOf(src.layout), int(n.logical.Scale)-scale
	asInteger, _ := numberIn(src.layout)
	field := numberOf(n.goType)
	var c column
	if n.kind == bytesKind {
		c.owned = func(from, to int) int { return (to - from) * storedBytes(n.logical.Precision) }
	}
	c.fill = func(_ *scratch, from int, to slots) *valueError {
		var d decimal
		store := n.decimalStorer(&d, len(to.bases))
		for i, base := range to.bases {
			if base == nil {
				continue
			}
			value, at := values[(from+i)*width:][:width], advance(base, to.offset)
			if small, ok := smallDecimal(value); ok && places == 0 && n.kind == numberKind && field.storeInteger(at, small, false) {
				continue
			}
			if isDecimal {
				d.setBytes(value, false)
			} else {
				d.setInteger(asInteger.loadInteger(address(&value[0])))
			}
			if !d.shift(places) {
				return n.misfit(i, string(d.appendText(nil, scale)), fmt.Sprintf("%d decimal places", n.logical.Scale))
			}
			if !store(at) {
				return n.misfit(i, string(d.appendText(nil, int(n.logical.Scale))), n.goType)
			}
		}
		return nil
	}
	return c, nil
}

// smallDecimal returns a decimal128 whose digits fit in an int64.
func smallDecimal(value []byte) (digits int64, ok bool) {
	if halves := cast.Slice[int64](value); len(halves) == 2 {
		return halves[0], halves[1] == halves[0]>>63
	}
	return 0, false
}

func (d *decimal) setInteger(value int64, isHuge bool) {
	if isHuge {
		d.digits.SetUint64(uint64(value))
	} else {
		d.digits.SetInt64(value)
	}
}

// decimalStorer returns a function that puts d into a field, up to so many times, and
// reports whether it fits.
func (n *node) decimalStorer(d *decimal, count int) func(at address) bool {
	switch n.kind {
	case numberKind:
		layout := numberOf(n.goType)
		return func(at address) bool {
			if d.digits.IsInt64() {
				return layout.storeInteger(at, d.digits.Int64(), false)
			}
			return d.digits.IsUint64() && layout.storeInteger(at, int64(d.digits.Uint64()), true)
		}
	case bytesKind:
		size := storedBytes(n.logical.Precision)
		slab := make([]byte, count*size)
		return func(at address) bool {
			value := slab[:size:size]
			*valueAt[[]byte](at, 0), slab = value, slab[size:]
			return d.putBytes(value, true)
		}
	}
	size := int(n.goType.Size())
	return func(at address) bool { return d.putBytes(bytesAt(at, size), n.kind == fixedKind) }
}

func (n *node) decimalWriter() valueWriter {
	var (
		d      decimal
		layout = numberOf(n.goType)
		size   = int(n.goType.Size())
		scale  = int(n.logical.Scale)
		limit  = &powersOfTen[n.logical.Precision]
	)
	return func(dst []byte, at address) error {
		switch n.kind {
		case numberKind:
			d.setInteger(layout.loadInteger(at))
		case bytesKind:
			d.setBytes(*valueAt[[]byte](at, 0), true)
		case stringKind:
			if text := *valueAt[string](at, 0); !d.parse(text, scale) {
				return fmt.Errorf("%.100q is not a number with at most %d decimal places", text, scale)
			}
		default:
			d.setBytes(bytesAt(at, size), n.kind == fixedKind)
		}
		if d.digits.CmpAbs(limit) >= 0 {
			return fmt.Errorf("%.100s does not fit in %v", d.appendText(nil, scale), n.field.Type)
		}
		if words := cast.Slice[int64](dst); d.digits.IsInt64() {
			words[0] = d.digits.Int64()
			for i := range words[1:] {
				words[1+i] = words[0] >> 63
			}
		} else {
			d.putBytes(dst, false)
		}
		return nil
	}
}
