package arrays

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Unwrap returns the type inside a dictionary, a run-end encoding or an
// extension type, and nil for any other.
func Unwrap(dt arrow.DataType) arrow.DataType {
	switch dt := dt.(type) {
	case *arrow.DictionaryType:
		return dt.ValueType
	case *arrow.RunEndEncodedType:
		return dt.Encoded()
	case arrow.ExtensionType:
		return dt.StorageType()
	}
	return nil
}

// LayoutOf returns dt without any of its wrappers.
func LayoutOf(dt arrow.DataType) arrow.DataType {
	for inner := Unwrap(dt); inner != nil; inner = Unwrap(dt) {
		dt = inner
	}
	return dt
}

// Wrap returns a new array of type dt. Data has dt's layout, or is an indexed
// column's dictionary of it.
func Wrap(mem memory.Allocator, data arrow.ArrayData, dt arrow.DataType) (arrow.ArrayData, error) {
	inner := Unwrap(dt)
	if inner == nil {
		data.Retain()
		return data, nil
	}
	if dictionary, ok := dt.(*arrow.DictionaryType); ok && data.DataType().ID() == arrow.DICTIONARY && isBare(inner) {
		return reindex(mem, data, dictionary)
	}
	data, err := Wrap(mem, data, inner)
	if err != nil {
		return nil, err
	}
	defer data.Release()
	switch dt := dt.(type) {
	case *arrow.DictionaryType:
		return EncodeDictionary(mem, data, dt)
	case *arrow.RunEndEncodedType:
		return EncodeRuns(mem, data, dt)
	default:
		return retyped(data, dt, data.Dictionary()), nil
	}
}

// isBare reports whether a type has no wrappers but extension types.
func isBare(dt arrow.DataType) bool {
	for dt.ID() == arrow.EXTENSION {
		dt = Unwrap(dt)
	}
	return Unwrap(dt) == nil
}

// reindex gives an indexed column's array its declared type.
func reindex(mem memory.Allocator, data arrow.ArrayData, dt *arrow.DictionaryType) (arrow.ArrayData, error) {
	entries, err := Wrap(mem, data.Dictionary(), dt.ValueType)
	if err != nil {
		return nil, err
	}
	defer entries.Release()
	if dt.IndexType.ID() == arrow.INT32 {
		return retyped(data, dt, entries), nil
	}
	wide := retyped(data, &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: dt.ValueType}, entries)
	defer wide.Release()
	return Reindex(mem, wide, dt)
}

func retyped(data arrow.ArrayData, dt arrow.DataType, entries arrow.ArrayData) arrow.ArrayData {
	changed := array.NewData(dt, data.Len(), data.Buffers(), data.Children(), data.NullN(), data.Offset())
	changed.SetDictionary(entries)
	return changed
}
