package arrays

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/kernels/cast"
)

// An Appender copies many short arrays of one type into one in Go's memory. It retains
// nothing of them but a dictionary. The caller keeps their [Size] below 2 GiB in all.
type Appender struct {
	dt, layout  arrow.DataType
	rows, nulls int

	validity []byte  // up to the last null
	slots    []byte  // bits, fixed-width values, indices or views
	ends     []int32 // of rows or runs
	bytes    []byte  // of text and binary values
	children []*Appender
	entries  entryMerger
}

// NewAppender returns an empty Appender, which must be released.
func NewAppender(dt arrow.DataType) *Appender {
	a := &Appender{dt: dt, layout: Storage(dt)}
	switch layout := a.layout.(type) {
	case *arrow.RunEndEncodedType:
		a.children = []*Appender{NewAppender(layout.Encoded())}
	case arrow.NestedType:
		for _, field := range layout.Fields() {
			a.children = append(a.children, NewAppender(field.Type))
		}
	}
	return a
}

// Fits reports whether data can be appended. List views never can, since their rows may
// overlap, and a dictionary only if it is the last one again or is cheap to merge.
func (a *Appender) Fits(data arrow.ArrayData) bool {
	if data.Len() > math.MaxInt32-a.rows {
		return false
	}
	switch layout := a.layout.(type) {
	case *arrow.ListViewType, *arrow.LargeListViewType:
		return false
	case *arrow.DictionaryType:
		return data.Len() == 0 || a.entries.fits(Entries(data), layout)
	case *arrow.RunEndEncodedType:
		return a.rows+data.Len() <= maxRunEnd(layout) && a.children[0].Fits(data.Children()[1])
	}
	for i, child := range a.children {
		if !child.Fits(data.Children()[i]) {
			return false
		}
	}
	return true
}

// Append adds the rows [from, to) of an array that fits.
func (a *Appender) Append(data arrow.ArrayData, from, to int) {
	if from == to {
		return
	}
	a.appendValidity(data, from, to)
	switch layout := a.layout.(type) {
	case *arrow.BooleanType:
		a.slots = grownTo(a.slots, a.rows+to-from, 0)
		bitutil.CopyBitmap(Buffer(data, 1), data.Offset()+from, to-from, a.slots, a.rows)
	case *arrow.DictionaryType:
		a.slots = a.entries.appendIndices(a.slots, data, from, to)
	case arrow.FixedWidthDataType:
		width := layout.BitWidth() / 8
		a.slots = append(a.slots, Buffer(data, 1)[(data.Offset()+from)*width:(data.Offset()+to)*width]...)
	case *arrow.BinaryViewType, *arrow.StringViewType:
		a.appendViews(data, from, to)
	case arrow.BinaryDataType:
		first, last := a.appendEnds(data, from, to, len(a.bytes))
		a.bytes = append(a.bytes, Buffer(data, 2)[first:last]...)
	case *arrow.FixedSizeListType:
		first, last := spanOf(data, layout, from, to)
		a.children[0].Append(data.Children()[0], first, last)
	case arrow.ListLikeType:
		first, last := a.appendEnds(data, from, to, a.children[0].rows)
		a.children[0].Append(data.Children()[0], first, last)
	case *arrow.StructType:
		for i, child := range a.children {
			child.Append(data.Children()[i], data.Offset()+from, data.Offset()+to)
		}
	case *arrow.RunEndEncodedType:
		first, last := runAt(data, from), runAt(data, to-1)
		for run := first; run <= last; run++ {
			a.ends = append(a.ends, int32(a.rows+min(runEnd(data, run), to)-from))
		}
		a.children[0].Append(data.Children()[1], first, last+1)
	}
	a.rows += to - from
}

func (a *Appender) appendValidity(data arrow.ArrayData, from, to int) {
	validity := Buffer(data, 0)
	if len(validity) == 0 || data.NullN() == 0 {
		return
	}
	a.validity = grownTo(a.validity, a.rows+to-from, 0xff)
	for i := from; i < to; i++ {
		if !bitutil.BitIsSet(validity, data.Offset()+i) {
			bitutil.ClearBit(a.validity, a.rows+i-from)
			a.nulls++
		}
	}
}

func grownTo(bitmap []byte, bits int, fill byte) []byte {
	for len(bitmap) < bitmapSize(bits) {
		bitmap = append(bitmap, fill)
	}
	return bitmap
}

// appendEnds adds the offsets of rows whose bytes or children will begin at start, and
// returns where those are now.
func (a *Appender) appendEnds(data arrow.ArrayData, from, to, start int) (first, last int) {
	first, last = spanOf(data, a.layout, from, to)
	if a.ends == nil {
		a.ends = []int32{0}
	}
	if offsetWidth(a.layout) == 4 {
		a.ends = appendShifted(a.ends, slots[int32](data, 1)[from+1:to+1], start-first)
	} else {
		a.ends = appendShifted(a.ends, slots[int64](data, 1)[from+1:to+1], start-first)
	}
	return first, last
}

func appendShifted[O offset](dst []int32, offsets []O, shift int) []int32 {
	for _, end := range offsets {
		dst = append(dst, int32(int(end)+shift))
	}
	return dst
}

func (a *Appender) appendViews(data arrow.ArrayData, from, to int) {
	for i := from; i < to; i++ {
		var view [1]arrow.ViewHeader
		if !maskedAt(data, i) {
			view[0] = slots[arrow.ViewHeader](data, 1)[i]
		}
		if !view[0].IsInline() {
			view[0].SetIndexOffset(0, int32(len(a.bytes)))
			a.bytes = append(a.bytes, viewAt(data, i)...)
		}
		a.slots = append(a.slots, cast.Bytes(view[:])...)
	}
}

// Finish returns all the rows, and releases the Appender.
func (a *Appender) Finish() arrow.ArrayData {
	defer a.Release()
	if a.rows == 0 {
		return Nulls(heap, a.dt, 0)
	}
	d := &draft{mem: heap, nulls: a.nulls}
	defer d.release()
	add := func(buffer []byte) { d.buffers = append(d.buffers, memory.NewBufferBytes(buffer)) }
	if a.nulls == 0 {
		d.omit()
	} else {
		add(grownTo(a.validity, a.rows, 0xff))
	}
	switch layout := a.layout.(type) {
	case *arrow.NullType:
		d.nulls = a.rows
	case *arrow.DictionaryType:
		add(a.slots)
		d.dictionary = a.entries.finish()
	case arrow.FixedWidthDataType:
		add(a.slots)
	case *arrow.BinaryViewType, *arrow.StringViewType:
		add(a.slots)
		add(a.bytes)
	case arrow.BinaryDataType:
		addIntegers(d, a.ends, offsetWidth(layout))
		add(a.bytes)
	case *arrow.ListType, *arrow.LargeListType, *arrow.MapType:
		addIntegers(d, a.ends, offsetWidth(layout))
	case *arrow.RunEndEncodedType:
		d.addRunEnds(a.ends, layout)
	}
	for _, child := range a.children {
		d.children = append(d.children, child.Finish())
	}
	return d.finish(a.dt, a.rows)
}

// Release lets go of the dictionaries. The Appender cannot be used afterwards.
func (a *Appender) Release() {
	a.entries.release()
	ReleaseAll(a.children)
}
