package arrays

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/kernels/vector"
)

// Take returns the rows of data at the given indices. It shares dictionaries,
// the data buffers of views and the children of list views.
//
// Index -1 gives a filler: null if data has a validity bitmap or is a
// dictionary, and otherwise zero or empty, with fillers for children.
func Take(mem memory.Allocator, data arrow.ArrayData, indices []int32) (arrow.ArrayData, error) {
	var signs int32
	for _, index := range indices {
		signs |= index
	}
	return selection{indices, signs < 0}.take(mem, data)
}

type selection struct {
	indices []int32
	fillers bool // whether any index is -1
}

func (s selection) take(mem memory.Allocator, data arrow.ArrayData) (arrow.ArrayData, error) {
	d := &draft{mem: mem}
	defer d.release()
	dt := Storage(data.DataType())
	s.validity(d, data, dt)
	if err := s.values(d, data, dt); err != nil {
		return nil, err
	}
	return d.finish(data.DataType(), len(s.indices)), nil
}

func (s selection) validity(d *draft, data arrow.ArrayData, dt arrow.DataType) {
	n := len(s.indices)
	switch {
	case dt.ID() == arrow.NULL:
		d.omit()
		d.nulls = n
	case maskedCount(data) > 0:
		d.nulls = n - s.bits(d, Buffer(data, 0), data.Offset())
	case s.fillers && (dt.ID() == arrow.DICTIONARY || len(data.Buffers()) > 0 && data.Buffers()[0] != nil):
		validity := d.zeroedBits(n)
		for i, index := range s.indices {
			validity[i/8] |= byte(uint32(^index)>>31) << (i % 8)
		}
		d.nulls = n - bitutil.CountSetBits(validity, 0, n)
	default:
		d.omit()
	}
}

// bits adds the selected bits of src, and returns how many are set.
func (s selection) bits(d *draft, src []byte, offset int) int {
	dst := d.allocate(bitmapSize(len(s.indices)))
	for i := range dst {
		var packed byte
		for j, index := range s.indices[8*i : min(8*i+8, len(s.indices))] {
			if index >= 0 {
				bit := uint(offset + int(index))
				packed |= (src[bit/8] >> (bit % 8) & 1) << (j & 7)
			}
		}
		dst[i] = packed
	}
	return bitutil.CountSetBits(dst, 0, len(s.indices))
}

func (s selection) values(d *draft, data arrow.ArrayData, dt arrow.DataType) error {
	switch dt := dt.(type) {
	case *arrow.NullType:
	case *arrow.BooleanType:
		s.bits(d, Buffer(data, 1), data.Offset())
	case *arrow.DictionaryType:
		s.fixed(d, data, 1, byteWidth(dt))
		Hold(&d.dictionary, EntriesOrNone(data))
	case arrow.FixedWidthDataType:
		s.fixed(d, data, 1, byteWidth(dt))
	case *arrow.BinaryType, *arrow.StringType:
		return s.binary(d, data)
	case *arrow.LargeBinaryType, *arrow.LargeStringType:
		return s.largeBinary(d, data)
	case *arrow.BinaryViewType, *arrow.StringViewType:
		s.fixed(d, data, 1, arrow.ViewHeaderSizeBytes)
		d.share(data.Buffers()[2:]...)
	case *arrow.ListType, *arrow.MapType:
		return takeList[int32](s, d, data)
	case *arrow.LargeListType:
		return takeList[int64](s, d, data)
	case *arrow.ListViewType, *arrow.LargeListViewType:
		s.fixed(d, data, 1, offsetWidth(dt))
		s.fixed(d, data, 2, offsetWidth(dt))
		data.Children()[0].Retain()
		d.children = append(d.children, data.Children()[0])
	case *arrow.FixedSizeListType:
		return s.children(d, data, int(dt.Len()))
	case *arrow.StructType:
		return s.children(d, data, 1)
	case *arrow.RunEndEncodedType:
		return s.runs(d, data, dt)
	default:
		return fault.Unsupported("arrays of type %s are not supported", dt)
	}
	return nil
}

// fixed adds the selected slots of a buffer that has width bytes to a row.
func (s selection) fixed(d *draft, data arrow.ArrayData, buffer, width int) {
	dst := d.allocate(len(s.indices) * width)
	var src []byte
	if data.Len() > 0 {
		src = Buffer(data, buffer)[data.Offset()*width:][:data.Len()*width]
	}
	switch width {
	case 1:
		gather[uint8](s, dst, src)
	case 2:
		gather[uint16](s, dst, src)
	case 4:
		gather[uint32](s, dst, src)
	case 8:
		gather[uint64](s, dst, src)
	case 16:
		gather[[2]uint64](s, dst, src)
	case 32:
		gather[[4]uint64](s, dst, src)
	default:
		for i, index := range s.indices {
			if slot := dst[i*width:][:width]; index < 0 {
				clear(slot)
			} else {
				copy(slot, src[int(index)*width:])
			}
		}
	}
}

func gather[T any](s selection, dstBytes, srcBytes []byte) {
	dst, src := cast.Slice[T](dstBytes)[:len(s.indices)], cast.Slice[T](srcBytes)
	if !s.fillers {
		for i, index := range s.indices {
			dst[i] = src[index]
		}
		return
	}
	clear(dst)
	for i, index := range s.indices {
		if index >= 0 {
			dst[i] = src[index]
		}
	}
}

// takeOffsets adds the offsets of the selected rows, and returns their total length.
func takeOffsets[O offset](s selection, d *draft, src []O) (int, error) {
	dst := allocate[O](d, len(s.indices)+1)
	dst[0] = 0
	var total int64
	for i, index := range s.indices {
		if index >= 0 {
			total += int64(src[int(index)+1] - src[index])
		}
		dst[i+1] = O(total)
	}
	if int64(O(total)) != total {
		return 0, ErrOverflow
	}
	return int(total), nil
}

// binary finds all the values before it copies any, so that their cache misses overlap.
func (s selection) binary(d *draft, data arrow.ArrayData) error {
	offsets, spans, total := slots[int32](data, 1), make([]vector.Span, len(s.indices)), int64(0)
	for i, index := range s.indices {
		if index >= 0 {
			spans[i] = vector.Span{Start: uint32(offsets[index]), Len: uint32(offsets[int(index)+1] - offsets[index])}
			total += int64(spans[i].Len)
		}
	}
	if total > math.MaxInt32 {
		return ErrOverflow
	}
	ends := allocate[int32](d, len(spans)+1)
	ends[0] = 0
	vector.CopySpans(d.allocate(int(total)), ends[1:], 0, Buffer(data, 2), spans)
	return nil
}

func (s selection) largeBinary(d *draft, data arrow.ArrayData) error {
	offsets, src := slots[int64](data, 1), Buffer(data, 2)
	total, err := takeOffsets(s, d, offsets)
	dst := d.allocate(total)
	for _, index := range s.indices {
		if index >= 0 {
			dst = dst[copy(dst, src[offsets[index]:offsets[int(index)+1]]):]
		}
	}
	return err
}

func takeList[O offset](s selection, d *draft, data arrow.ArrayData) error {
	offsets, child := slots[O](data, 1), data.Children()[0]
	total, err := takeOffsets(s, d, offsets)
	if err != nil || max(total, child.Len()) > math.MaxInt32 {
		return ErrOverflow
	}
	rows := make([]int32, 0, total)
	for _, index := range s.indices {
		if index >= 0 {
			for row := offsets[index]; row < offsets[int(index)+1]; row++ {
				rows = append(rows, int32(row))
			}
		}
	}
	return d.adopt(selection{indices: rows}.take(d.mem, child))
}

// children takes from children that hold size rows for each of data's.
func (s selection) children(d *draft, data arrow.ArrayData, size int) error {
	if size != 1 || data.Offset() != 0 {
		if int64(max(len(s.indices), data.Offset()+data.Len()))*int64(size) > math.MaxInt32 {
			return ErrOverflow
		}
		rows := make([]int32, 0, len(s.indices)*size)
		for _, index := range s.indices {
			row, step := int32((data.Offset()+int(index))*size), int32(1)
			if index < 0 {
				row, step = -1, 0
			}
			for range size {
				rows = append(rows, row)
				row += step
			}
		}
		s.indices = rows
	}
	for _, child := range data.Children() {
		if err := d.adopt(s.take(d.mem, child)); err != nil {
			return err
		}
	}
	return nil
}

// runs makes one run of neighbours that come from the same run.
func (s selection) runs(d *draft, data arrow.ArrayData, dt *arrow.RunEndEncodedType) error {
	if len(s.indices) > maxRunEnd(dt) {
		return ErrOverflow
	}
	var (
		ends, values []int32
		from, to     = 0, 0 // the rows known to be in the last run
	)
	for i, index := range s.indices {
		row := int(index)
		if row < from || row >= to {
			run := -1
			from, to = -1, 0
			if row >= 0 {
				run = runAt(data, row)
				from, to = 0, runEnd(data, run)
			}
			if run > 0 {
				from = max(0, runEnd(data, run-1))
			}
			ends, values = append(ends, 0), append(values, int32(run))
		}
		ends[len(ends)-1] = int32(i + 1)
	}
	d.addRunEnds(ends, dt)
	return d.adopt(selection{values, s.fillers}.take(d.mem, data.Children()[1]))
}
