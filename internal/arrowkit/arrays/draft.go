package arrays

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/kernels/vector"
)

// A draft owns the parts of an array until they are all there. Buffers and
// children are added in the order of the layout.
type draft struct {
	mem        memory.Allocator
	buffers    []*memory.Buffer
	children   []arrow.ArrayData
	dictionary arrow.ArrayData
	nulls      int
}

// allocate adds a buffer, whose contents are undefined.
func (d *draft) allocate(size int) []byte {
	buffer := memory.NewResizableBuffer(d.mem)
	buffer.Resize(size)
	d.buffers = append(d.buffers, buffer)
	return buffer.Bytes()
}

func allocate[T any](d *draft, n int) []T {
	return cast.Slice[T](d.allocate(n * cast.Size[T]()))
}

func (d *draft) zeroed(size int) []byte {
	buffer := d.allocate(size)
	clear(buffer)
	return buffer
}

func (d *draft) zeroedBits(n int) []byte { return d.zeroed(bitmapSize(n)) }

func bitmapSize(n int) int { return (n + 7) / 8 }

// omit adds an absent buffer.
func (d *draft) omit() { d.buffers = append(d.buffers, nil) }

// share adds buffers of another array.
func (d *draft) share(buffers ...*memory.Buffer) {
	for _, buffer := range buffers {
		if buffer != nil {
			buffer.Retain()
		}
	}
	d.buffers = append(d.buffers, buffers...)
}

// shareValidity adds data's validity bitmap, moved to start at the first bit.
func (d *draft) shareValidity(data arrow.ArrayData) {
	d.nulls = maskedCount(data)
	switch {
	case d.nulls == 0:
		d.omit()
	case data.Offset() == 0:
		d.share(data.Buffers()[0])
	default:
		bitutil.CopyBitmap(Buffer(data, 0), data.Offset(), data.Len(), d.zeroedBits(data.Len()), 0)
	}
}

// adopt adds the child that another function of this package returned.
func (d *draft) adopt(child arrow.ArrayData, err error) error {
	if err == nil {
		d.children = append(d.children, child)
	}
	return err
}

// finish returns the array. The draft must still be released.
func (d *draft) finish(dt arrow.DataType, n int) arrow.ArrayData {
	data := array.NewData(dt, n, d.buffers, d.children, d.nulls, 0)
	data.SetDictionary(d.dictionary)
	return data
}

func (d *draft) release() {
	memory.ReleaseBuffers(d.buffers)
	for _, child := range d.children {
		child.Release()
	}
	if d.dictionary != nil {
		d.dictionary.Release()
	}
}

// addIntegers adds a buffer of values, each cut or widened to width bytes.
func addIntegers[T integer](d *draft, values []T, width int) {
	switch width {
	case 1:
		vector.Convert(allocate[uint8](d, len(values)), values)
	case 2:
		vector.Convert(allocate[uint16](d, len(values)), values)
	case 4:
		vector.Convert(allocate[uint32](d, len(values)), values)
	default:
		vector.Convert(allocate[uint64](d, len(values)), values)
	}
}
