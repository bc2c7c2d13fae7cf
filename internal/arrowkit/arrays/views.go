package arrays

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/kernels/cast"
)

// PackViews returns the views of a string or binary view array over new buffers,
// which hold no bytes but those of its rows. Its own may hold other rows' too.
func PackViews(data arrow.ArrayData) (views []arrow.ViewHeader, buffers [][]byte) {
	views = make([]arrow.ViewHeader, data.Len())
	var needed, held int64
	for i, view := range slots[arrow.ViewHeader](data, 1)[:len(views)] {
		if !maskedAt(data, i) {
			views[i] = view
		}
		if !views[i].IsInline() {
			needed += int64(view.Len())
		}
	}
	for i := 2; i < len(data.Buffers()); i++ {
		held += int64(len(Buffer(data, i)))
	}
	// Views that take more than their buffers hold share values, and must go on doing so.
	var copies map[arrow.ViewHeader]arrow.ViewHeader
	if needed > held {
		copies = map[arrow.ViewHeader]arrow.ViewHeader{}
	}
	packed := make([]byte, 0, min(needed, held, math.MaxInt32))
	for i, view := range views {
		if view.IsInline() {
			continue
		}
		if copied, ok := copies[view]; ok {
			views[i] = copied
			continue
		}
		if view.Len() > math.MaxInt32-len(packed) {
			buffers, packed = append(buffers, packed), nil
		}
		views[i].SetIndexOffset(int32(len(buffers)), int32(len(packed)))
		packed = append(packed, viewAt(data, i)...)
		if copies != nil {
			copies[view] = views[i]
		}
	}
	return views, append(buffers, packed)
}

// withOwnBytes is PackViews as an array.
func withOwnBytes(data arrow.ArrayData) arrow.ArrayData {
	d := &draft{mem: heap}
	defer d.release()
	d.shareValidity(data)
	views, buffers := PackViews(data)
	d.buffers = append(d.buffers, memory.NewBufferBytes(cast.Bytes(views)))
	for _, buffer := range buffers {
		d.buffers = append(d.buffers, memory.NewBufferBytes(buffer))
	}
	return d.finish(data.DataType(), data.Len())
}
