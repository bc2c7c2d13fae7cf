package arrays

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/fault"
)

// Concat returns the rows of one or more arrays of a type, one after another. It shares
// the data buffers of views, and a dictionary that all the arrays have. Dictionaries that
// differ are merged, and large ones then lose the entries that no row uses. Ordered ones
// whose orders cannot be joined are an [ErrOverflow], as fewer of them can.
func Concat(mem memory.Allocator, parts []arrow.ArrayData) (arrow.ArrayData, error) {
	whole := make(sections, len(parts))
	for i, part := range parts {
		whole[i] = section{part, 0, part.Len()}
	}
	return whole.concat(mem, parts[0].DataType())
}

// A section is the rows [from, to) of an array.
type section struct {
	data     arrow.ArrayData
	from, to int
}

func (s section) rows() int { return s.to - s.from }

// first returns the slot of the first row in the array's buffers.
func (s section) first() int { return s.data.Offset() + s.from }

type sections []section

func (all sections) concat(mem memory.Allocator, dt arrow.DataType) (arrow.ArrayData, error) {
	var rows int64
	var filled sections
	for _, s := range all {
		if s.rows() > 0 {
			rows, filled = rows+int64(s.rows()), append(filled, s)
		}
	}
	switch {
	case rows > math.MaxInt32:
		return nil, ErrOverflow
	case rows == 0:
		return Nulls(mem, dt, 0), nil
	}
	d := &draft{mem: mem}
	defer d.release()
	filled.validity(d, int(rows))
	if err := filled.values(d, Storage(dt), int(rows)); err != nil {
		return nil, err
	}
	return d.finish(dt, int(rows)), nil
}

func (all sections) validity(d *draft, rows int) {
	for _, s := range all {
		if maskedCount(s.data) > 0 {
			d.nulls += s.rows() - bitutil.CountSetBits(Buffer(s.data, 0), s.first(), s.rows())
		}
	}
	if d.nulls == 0 {
		d.omit()
	} else {
		all.bits(d, 0, rows)
	}
}

// bits joins bitmaps, of which an absent one is all ones.
func (all sections) bits(d *draft, buffer, rows int) {
	dst, at := d.zeroedBits(rows), 0
	for _, s := range all {
		if src := Buffer(s.data, buffer); len(src) > 0 {
			bitutil.CopyBitmap(src, s.first(), s.rows(), dst, at)
		} else {
			bitutil.SetBitsTo(dst, int64(at), int64(s.rows()), true)
		}
		at += s.rows()
	}
}

func (all sections) values(d *draft, dt arrow.DataType, rows int) error {
	switch dt := dt.(type) {
	case *arrow.NullType:
		d.nulls = rows
	case *arrow.BooleanType:
		all.bits(d, 1, rows)
	case *arrow.DictionaryType:
		return all.dictionary(d, dt, rows)
	case arrow.FixedWidthDataType:
		all.fixed(d, 1, byteWidth(dt), rows)
	case *arrow.BinaryViewType, *arrow.StringViewType:
		all.views(d, rows)
	case arrow.BinaryDataType:
		return all.binary(d, dt, rows)
	case *arrow.ListViewType, *arrow.LargeListViewType:
		return all.listViews(d, dt.(arrow.ListLikeType), rows)
	case arrow.ListLikeType:
		return all.lists(d, dt, rows)
	case *arrow.StructType:
		return all.fields(d, dt)
	case *arrow.RunEndEncodedType:
		return all.runs(d, dt, rows)
	default:
		return fault.Unsupported("arrays of type %s are not supported", dt)
	}
	return nil
}

func (all sections) fixed(d *draft, buffer, width, rows int) {
	dst := d.allocate(rows * width)
	for _, s := range all {
		dst = dst[copy(dst, Buffer(s.data, buffer)[s.first()*width:][:s.rows()*width]):]
	}
}

func (all sections) views(d *draft, rows int) {
	dst := allocate[arrow.ViewHeader](d, rows)[:0]
	for _, s := range all {
		before := int32(len(d.buffers) - 2)
		for i, view := range slots[arrow.ViewHeader](s.data, 1)[s.from:s.to] {
			if maskedAt(s.data, s.from+i) {
				view = arrow.ViewHeader{}
			} else if !view.IsInline() {
				view.SetIndexOffset(before+view.BufferIndex(), view.BufferOffset())
			}
			dst = append(dst, view)
		}
		d.share(s.data.Buffers()[2:]...)
	}
}

// offsets joins those of a binary or list type, and returns the bytes or items that they span.
func (all sections) offsets(d *draft, dt arrow.DataType, rows int) (spans sections, total int, _ error) {
	var sum int64
	for _, s := range all {
		from, to := spanOf(s.data, dt, s.from, s.to)
		spans, sum = append(spans, section{s.data, from, to}), sum+int64(to-from)
	}
	switch {
	case sum > math.MaxInt || offsetWidth(dt) == 4 && sum > math.MaxInt32:
		return nil, 0, ErrOverflow
	case dt.ID() == arrow.FIXED_SIZE_LIST:
	case offsetWidth(dt) == 4:
		joinOffsets(allocate[int32](d, rows+1), all)
	default:
		joinOffsets(allocate[int64](d, rows+1), all)
	}
	return spans, int(sum), nil
}

func joinOffsets[O offset](dst []O, all sections) {
	dst[0] = 0
	for _, s := range all {
		src := slots[O](s.data, 1)[s.from : s.to+1]
		shift := dst[0] - src[0]
		for i, offset := range src {
			dst[i] = offset + shift
		}
		dst = dst[s.rows():]
	}
}

func (all sections) binary(d *draft, dt arrow.DataType, rows int) error {
	spans, total, err := all.offsets(d, dt, rows)
	if err != nil {
		return err
	}
	dst := d.allocate(total)
	for _, s := range spans {
		dst = dst[copy(dst, Buffer(s.data, 2)[s.from:s.to]):]
	}
	return nil
}

func (all sections) lists(d *draft, dt arrow.ListLikeType, rows int) error {
	items, _, err := all.offsets(d, dt, rows)
	if err != nil {
		return err
	}
	for i := range items {
		items[i].data = items[i].data.Children()[0]
	}
	return d.adopt(items.concat(d.mem, dt.Elem()))
}

// listViews keeps every item, since rows may lie anywhere among them.
func (all sections) listViews(d *draft, dt arrow.ListLikeType, rows int) error {
	width, starts, items, before := offsetWidth(dt), make([]int64, 0, rows), sections(nil), int64(0)
	for _, s := range all {
		for i := s.from; i < s.to; i++ {
			starts = append(starts, before+int64(signedAt(s.data, 1, width, i)))
		}
		child := s.data.Children()[0]
		items, before = append(items, section{child, 0, child.Len()}), before+int64(child.Len())
	}
	addIntegers(d, starts, width)
	all.fixed(d, 2, width, rows)
	return d.adopt(items.concat(d.mem, dt.Elem()))
}

func (all sections) fields(d *draft, dt *arrow.StructType) error {
	children := make(sections, len(all))
	for i := range dt.NumFields() {
		for j, s := range all {
			children[j] = section{s.data.Children()[i], s.first(), s.first() + s.rows()}
		}
		if err := d.adopt(children.concat(d.mem, dt.Field(i).Type)); err != nil {
			return err
		}
	}
	return nil
}

func (all sections) runs(d *draft, dt *arrow.RunEndEncodedType, rows int) error {
	if rows > maxRunEnd(dt) {
		return ErrOverflow
	}
	ends, values, before := []int32(nil), sections(nil), 0
	for _, s := range all {
		first, last := runAt(s.data, s.from), runAt(s.data, s.to-1)
		for run := first; run <= last; run++ {
			ends = append(ends, int32(before+min(runEnd(s.data, run), s.to)-s.from))
		}
		values, before = append(values, section{s.data.Children()[1], first, last + 1}), before+s.rows()
	}
	d.addRunEnds(ends, dt)
	return d.adopt(values.concat(d.mem, dt.Encoded()))
}
