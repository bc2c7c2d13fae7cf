package arrays

import "github.com/apache/arrow-go/v18/arrow"

// Size returns about how many bytes the rows [from, to) take: values, offsets
// and children, without validity bitmaps. A dictionary counts only its indices.
// Views and runs count what they stand for, however much of it is shared, and
// only they take time for each row or run.
func Size(data arrow.ArrayData, from, to int) int64 { return SizeAs(data, data.DataType(), from, to) }

// SizeAs is the Size that rows would have in a type that differs from theirs only
// by lacking some of their dictionaries.
func SizeAs(data arrow.ArrayData, as arrow.DataType, from, to int) int64 {
	n := int64(to - from)
	if n == 0 {
		return 0
	}
	var size int64
	as = Storage(as)
	if as.ID() != arrow.DICTIONARY && data.DataType().ID() == arrow.DICTIONARY {
		return expandedSize(data, as, from, to)
	}
	switch dt := as.(type) {
	case arrow.FixedWidthDataType:
		size = (n*int64(dt.BitWidth()) + 7) / 8
	case *arrow.BinaryViewType, *arrow.StringViewType:
		size = n * int64(arrow.ViewHeaderSizeBytes)
		views := slots[arrow.ViewHeader](data, 1)
		for i := from; i < to; i++ {
			if !maskedAt(data, i) {
				size += int64(views[i].Len())
			}
		}
	case arrow.BinaryDataType:
		first, last := spanOf(data, dt, from, to)
		size = n*int64(offsetWidth(dt)) + int64(last-first)
	case *arrow.ListViewType, *arrow.LargeListViewType:
		size = 2 * n * int64(offsetWidth(dt))
		for i := from; i < to; i++ {
			if !maskedAt(data, i) {
				first, last := spanAt(data, dt, i)
				size += SizeAs(data.Children()[0], dt.(arrow.ListLikeType).Elem(), first, last)
			}
		}
	case arrow.ListLikeType:
		first, last := spanOf(data, dt, from, to)
		size = SizeAs(data.Children()[0], dt.Elem(), first, last)
		if dt.ID() != arrow.FIXED_SIZE_LIST {
			size += n * int64(offsetWidth(dt))
		}
	case *arrow.StructType:
		for i, child := range data.Children() {
			size += SizeAs(child, dt.Field(i).Type, data.Offset()+from, data.Offset()+to)
		}
	case *arrow.RunEndEncodedType:
		for run := runAt(data, from); from < to; run++ {
			end := min(runEnd(data, run), to)
			size += int64(end-from) * Size(data.Children()[1], run, run+1)
			from = end
		}
	}
	return size
}

// spanOf is spanAt for one or more rows that lie side by side.
func spanOf(data arrow.ArrayData, dt arrow.DataType, from, to int) (first, last int) {
	first, _ = spanAt(data, dt, from)
	_, last = spanAt(data, dt, to-1)
	return first, last
}
