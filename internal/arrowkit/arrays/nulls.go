package arrays

import (
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Nulls returns n nulls, where n is at most [MaxRows] of dt. Children that are
// not nullable hold zeros, unless they are dictionaries.
func Nulls(mem memory.Allocator, dt arrow.DataType, n int) arrow.ArrayData {
	return blank(mem, dt, n, true)
}

// MaxRows returns how many rows an array of type dt can have, capped at
// MaxInt32. Only run ends, on top or inside structs and fixed-size lists, lower it.
func MaxRows(dt arrow.DataType) int {
	rows := math.MaxInt32
	switch dt := Storage(dt).(type) {
	case *arrow.RunEndEncodedType:
		rows = maxRunEnd(dt)
	case *arrow.FixedSizeListType:
		if elements := MaxRows(dt.Elem()); elements < rows && dt.Len() > 0 {
			rows = elements / int(dt.Len())
		}
	case *arrow.StructType:
		for i := range dt.NumFields() {
			rows = min(rows, MaxRows(dt.Field(i).Type))
		}
	}
	return rows
}

// blank returns n rows that are all null, or else all zero.
func blank(mem memory.Allocator, dt arrow.DataType, n int, null bool) arrow.ArrayData {
	d := &draft{mem: mem}
	defer d.release()
	storage := Storage(dt)
	switch id := storage.ID(); {
	case id == arrow.NULL:
		d.omit()
		d.nulls = n
	case n > 0 && id != arrow.RUN_END_ENCODED && (null || id == arrow.DICTIONARY):
		d.zeroedBits(n)
		d.nulls = n
	default:
		d.omit()
	}
	addChild := func(field arrow.Field, n int) {
		d.children = append(d.children, blank(mem, field.Type, n, null && field.Nullable))
	}

	switch storage := storage.(type) {
	case *arrow.NullType:
	case *arrow.BooleanType:
		d.zeroedBits(n)
	case *arrow.DictionaryType:
		d.zeroed(n * byteWidth(storage))
		d.dictionary = Nulls(mem, storage.ValueType, 0)
	case arrow.FixedWidthDataType:
		d.zeroed(n * byteWidth(storage))
	case *arrow.BinaryViewType, *arrow.StringViewType:
		d.zeroed(n * arrow.ViewHeaderSizeBytes)
	case arrow.BinaryDataType:
		d.zeroed((n + 1) * offsetWidth(storage))
		d.zeroed(0)
	case *arrow.FixedSizeListType:
		addChild(storage.ElemField(), n*int(storage.Len()))
	case *arrow.ListViewType, *arrow.LargeListViewType:
		d.zeroed(n * offsetWidth(storage))
		d.zeroed(n * offsetWidth(storage))
		addChild(storage.(arrow.ListLikeType).ElemField(), 0)
	case arrow.ListLikeType:
		d.zeroed((n + 1) * offsetWidth(storage))
		addChild(storage.ElemField(), 0)
	case *arrow.StructType:
		for _, field := range storage.Fields() {
			addChild(field, n)
		}
	case *arrow.RunEndEncodedType:
		if n > maxRunEnd(storage) {
			panic(fmt.Sprintf("arrays: %d rows are more than MaxRows of %s", n, storage))
		}
		runs := min(n, 1)
		d.addRunEnds([]int32{int32(n)}[:runs], storage)
		addChild(arrow.Field{Type: storage.Encoded(), Nullable: true}, runs)
	default:
		panic(fmt.Sprintf("arrays: no layout for type %s", storage))
	}
	return d.finish(dt, n)
}
