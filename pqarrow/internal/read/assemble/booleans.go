package assemble

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/pages/encoding"
)

type boolValues struct {
	indices indexSource
	decoder encoding.BooleanDecoder
}

func (v *boolValues) start(page valuePage) error {
	if err := v.indices.start(page); err != nil || page.dictionary != nil {
		return err
	}
	return v.decoder.Reset(page.data, page.encoding)
}

func (*boolValues) fit(n, bytes int) int { return min(n, bytes) }

func (v *boolValues) skip(n int) error {
	if v.indices.dictionary != nil {
		return v.indices.decoder.Skip(n)
	}
	return v.decoder.Skip(n)
}

func (v *boolValues) read(d *draft, w window) error {
	dense := d.tmp[:]
	if err := v.kept(dense, d, w); err != nil {
		return err
	}
	if dst := d.extendBits(w.slots); w.hasNulls() {
		bitmap.Deposit(dst, d.slots, dense, w.valid, w.from, w.slots)
	} else {
		bitmap.Copy(dst, d.slots, dense, 0, w.slots)
	}
	return nil
}

func (v *boolValues) kept(dst []byte, d *draft, w window) (err error) {
	var table []byte
	picks := w.picks
	switch {
	case v.indices.dictionary != nil:
		table = v.indices.dictionary.table()
		picks, err = v.indices.kept(d, w)
	case w.isPicked():
		table = sized(&d.raw, windowBits)
		err = v.decoder.Decode(table, 0, w.span)
	default:
		return v.decoder.Decode(dst, 0, w.span)
	}
	if err != nil {
		return err
	}
	for i, at := range picks {
		bitmap.Set(dst, i, bitmap.Get(table, int(at)))
	}
	return nil
}

func (*boolValues) finish(d *draft, validity *memory.Buffer, nulls int) (arrow.ArrayData, error) {
	return d.newArray(arrow.FixedWidthTypes.Boolean, nulls, validity, d.values), nil
}
