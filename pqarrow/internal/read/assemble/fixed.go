package assemble

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/vector"
	"github.com/chevron/chevron/pages/encoding"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/thriftlite/format"
)

// fixedValues reads numbers, times, decimals and fixed-size binaries.
type fixedValues struct {
	leaf          *schema.Node
	stored, width int        // bytes in a value, in the page and in Arrow
	convert       conversion // nil if the two are alike

	indices  indexSource
	encoding format.Encoding
	decoder  encoding.FixedDecoder
}

func newFixedValues(leaf *schema.Node) *fixedValues {
	v := &fixedValues{leaf: leaf, stored: leaf.Source.Width(), width: schema.SlotBytes(leaf.Layout)}
	if leaf.Source.Type.Value == format.ByteArray {
		v.stored = schema.SlotBytes(leaf.Stored)
	}
	v.convert = newConversion(leaf, v.stored)
	return v
}

func (v *fixedValues) start(page valuePage) (err error) {
	if err = v.indices.start(page); err != nil || page.dictionary != nil {
		return err
	}
	if v.decoder == nil || v.encoding != page.encoding {
		v.decoder, err = v.newDecoder(page.encoding)
		if err != nil {
			return err
		}
		v.encoding = page.encoding
	}
	return resetDecoder(v.decoder, page)
}

func (v *fixedValues) newDecoder(e format.Encoding) (encoding.FixedDecoder, error) {
	if physical := v.leaf.Source.Type.Value; physical != format.ByteArray {
		return encoding.NewFixedDecoder(e, physical, v.stored)
	}
	decoder, err := encoding.NewBytesDecoder(e)
	return &paddedDecimals{BytesDecoder: decoder, width: v.stored}, err
}

func (v *fixedValues) fit(n, bytes int) int { return min(n, bytes/max(v.stored, v.width)) }

func (v *fixedValues) skip(n int) error {
	if v.indices.dictionary != nil {
		return v.indices.decoder.Skip(n)
	}
	return v.decoder.Skip(n)
}

func (v *fixedValues) read(d *draft, w window) (err error) {
	dst := d.extend(d.values, w.slots*v.width)
	dense := dst
	if w.hasNulls() {
		dense = sized(&d.dense, w.values*v.width)
	}
	switch _, isPlain := v.decoder.(*encoding.PlainDecoder); {
	case v.indices.dictionary != nil:
		err = v.indices.gather(dense, v.indices.dictionary.table(), v.width, d, w)
	case v.convert != nil:
		var stored []byte
		if stored, err = v.kept(d, w); err == nil {
			err = v.convert(dense, stored)
		}
	case isPlain && w.hasNulls():
		dense, err = v.kept(d, w)
	case w.isPicked():
		var stored []byte
		stored, err = v.kept(d, w)
		copy(dense, stored)
	default:
		err = v.decoder.Decode(dense)
	}
	if err == nil && w.hasNulls() {
		vector.Spread(dst, dense, w.valid, w.from, v.width)
	}
	return err
}

// kept returns the stored values that a window keeps, in the page or in scratch.
func (v *fixedValues) kept(d *draft, w window) (all []byte, err error) {
	if plain, ok := v.decoder.(*encoding.PlainDecoder); ok {
		all, err = plain.View(w.span)
	} else {
		all = sized(&d.raw, w.span*v.stored)
		err = v.decoder.Decode(all)
	}
	if err != nil || !w.isPicked() {
		return all, err
	}
	chosen := sized(&d.chosen, w.values*v.stored)
	vector.Gather(chosen, all, w.picks, v.stored)
	return chosen, nil
}

func (v *fixedValues) finish(d *draft, validity *memory.Buffer, nulls int) (arrow.ArrayData, error) {
	return d.newArray(v.leaf.Layout, nulls, validity, d.values), nil
}

// paddedDecimals gives BYTE_ARRAY decimals as if they had a fixed length.
type paddedDecimals struct {
	encoding.BytesDecoder
	width int
	span  [1]encoding.Span
}

func (p *paddedDecimals) Decode(dst []byte) error {
	for ; len(dst) > 0; dst = dst[p.width:] {
		src, err := p.BytesDecoder.Decode(p.span[:])
		if err != nil {
			return err
		}
		if value := src[p.span[0].Start:][:p.span[0].Len]; !padBigEndian(dst[:p.width], value) {
			return fault.Format("a decimal of %d bytes does not fit its precision", len(value))
		}
	}
	return nil
}

// padBigEndian copies a signed number to another length, if it fits there.
func padBigEndian(dst, src []byte) bool {
	var sign byte
	if len(src) > 0 {
		sign = byte(int8(src[0]) >> 7)
	}
	for ; len(src) > len(dst); src = src[1:] {
		if src[0] != sign || (src[1]^sign)&0x80 != 0 {
			return false
		}
	}
	padding := len(dst) - len(src)
	for i := range padding {
		dst[i] = sign
	}
	copy(dst[padding:], src)
	return true
}
