package arrays

import (
	"errors"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
)

// maxLength keeps products of lengths and widths from overflowing.
const maxLength = math.MaxInt64 >> 8

// Validate reports why data, which may hold anything, is not safe to use: its
// buffers, children, null count, offsets, indices or text. It does not look
// inside dictionaries, which many arrays may share.
//
// arrow-go's ValidateFull serves only for views. It takes an array, and making one of
// other types panics on bad offsets or children. It also checks a dictionary each time.
func Validate(data arrow.ArrayData) error {
	if data.Len() < 0 || data.Offset() < 0 || int64(data.Len()) > maxLength-int64(data.Offset()) {
		return fmt.Errorf("it has %d rows from row %d", data.Len(), data.Offset())
	}
	dt := Storage(data.DataType())
	if err := validateChildren(data, dt); err != nil {
		return err
	}
	if err := validateBuffers(data, dt); err != nil {
		return err
	}
	if err := validateNulls(data, dt); err != nil || data.Len() == 0 {
		return err
	}
	switch dt := dt.(type) {
	case *arrow.DictionaryType:
		return validateIndices(data, dt)
	case *arrow.BinaryViewType, *arrow.StringViewType:
		views := array.MakeFromData(data)
		defer views.Release()
		return array.ValidateFull(views)
	case arrow.BinaryDataType:
		if offsetWidth(dt) == 4 {
			return validateBinary[int32](data, dt.IsUtf8())
		}
		return validateBinary[int64](data, dt.IsUtf8())
	case *arrow.FixedSizeListType:
		return validateChildLengths(data, int(dt.Len()))
	case *arrow.StructType:
		return validateChildLengths(data, 1)
	case *arrow.ListViewType, *arrow.LargeListViewType:
		return validateListViews(data, offsetWidth(dt))
	case *arrow.ListType, *arrow.MapType:
		return validateOffsets[int32](data, data.Children()[0].Len())
	case *arrow.LargeListType:
		return validateOffsets[int64](data, data.Children()[0].Len())
	case *arrow.RunEndEncodedType:
		return validateRuns(data)
	}
	return nil
}

func validateChildren(data arrow.ArrayData, dt arrow.DataType) error {
	var fields []arrow.Field
	if nested, ok := dt.(arrow.NestedType); ok {
		fields = nested.Fields()
	}
	if len(data.Children()) != len(fields) {
		return fmt.Errorf("it has %d children, not %d", len(data.Children()), len(fields))
	}
	for i, child := range data.Children() {
		if err := Validate(child); err != nil {
			return fmt.Errorf("field %q: %w", fields[i].Name, err)
		}
	}
	if dt.ID() == arrow.MAP {
		entries := data.Children()[0]
		// Keys of the null type have nulls, but no bitmap.
		if keys := entries.Children()[0]; maskedCount(entries) > 0 || maskedCount(keys) > 0 || keys.NullN() > 0 {
			return errors.New("a map has a null entry or key")
		}
	}
	return nil
}

// validateBuffers checks the sizes that follow from the number of rows.
func validateBuffers(data arrow.ArrayData, dt arrow.DataType) error {
	if dt.ID() == arrow.NULL || dt.ID() == arrow.RUN_END_ENCODED {
		return nil
	}
	specs := dt.Layout().Buffers
	if len(data.Buffers()) < len(specs) {
		return fmt.Errorf("it has %d buffers, not %d", len(data.Buffers()), len(specs))
	}
	if data.Len() == 0 {
		return nil
	}
	end := data.Offset() + data.Len()
	for i, spec := range specs {
		size, short := len(Buffer(data, i)), false
		switch {
		case spec.Kind == arrow.KindBitmap:
			short = size < bitmapSize(end) && (i > 0 || size > 0)
		case spec.Kind == arrow.KindFixedWidth && spec.ByteWidth > 0:
			short = size/spec.ByteWidth < end
		}
		if short {
			return fmt.Errorf("buffer %d has %d bytes, too few for %d rows", i, size, end)
		}
	}
	return nil
}

func validateNulls(data arrow.ArrayData, dt arrow.DataType) error {
	nulls := 0
	switch validity := Buffer(data, 0); {
	case dt.ID() == arrow.NULL:
		nulls = data.Len()
	case len(validity) > 0 && dt.ID() == arrow.RUN_END_ENCODED:
		return errors.New("runs have a validity bitmap")
	case len(validity) > 0 && data.Len() > 0:
		nulls = data.Len() - bitutil.CountSetBits(validity, data.Offset(), data.Len())
	}
	if data.NullN() != nulls && data.NullN() != array.UnknownNullCount {
		return fmt.Errorf("it has %d nulls, but says %d", nulls, data.NullN())
	}
	return nil
}

func validateIndices(data arrow.ArrayData, dt *arrow.DictionaryType) error {
	dictionary := Entries(data)
	if dictionary == nil {
		return errors.New("it has no dictionary")
	}
	// A negative index, read without its sign, is past what its type can address.
	entries := uint64(min(dictionary.Len(), MaxEntries(dt.IndexType)))
	switch byteWidth(dt) {
	case 1:
		return indicesBelow[uint8](data, entries)
	case 2:
		return indicesBelow[uint16](data, entries)
	case 4:
		return indicesBelow[uint32](data, entries)
	}
	return indicesBelow[uint64](data, entries)
}

func indicesBelow[T integer](data arrow.ArrayData, entries uint64) error {
	for i, index := range slots[T](data, 1)[:data.Len()] {
		if uint64(index) >= entries && !maskedAt(data, i) {
			return fmt.Errorf("row %d: dictionary index %d is past its %d entries", i, index, entries)
		}
	}
	return nil
}

func validateOffsets[O offset](data arrow.ArrayData, end int) error {
	offsets := slots[O](data, 1)
	if len(offsets) <= data.Len() {
		return errors.New("the last offset is missing")
	}
	var previous O
	for i, offset := range offsets[:data.Len()+1] {
		if offset < previous || int64(offset) > int64(end) {
			return fmt.Errorf("offset %d is %d, outside %d to %d", i, offset, previous, end)
		}
		previous = offset
	}
	return nil
}

func validateBinary[O offset](data arrow.ArrayData, text bool) error {
	bytes := Buffer(data, 2)
	if err := validateOffsets[O](data, len(bytes)); err != nil || !text {
		return err
	}
	offsets := slots[O](data, 1)[:data.Len()+1]
	end := offsets[data.Len()]
	whole := utf8.Valid(bytes[offsets[0]:end])
	for i, from := range offsets[:data.Len()] {
		to := offsets[i+1]
		if whole && (from == end || utf8.RuneStart(bytes[from])) && (to == end || utf8.RuneStart(bytes[to])) {
			continue
		}
		if !maskedAt(data, i) && !utf8.Valid(bytes[from:to]) {
			return fmt.Errorf("row %d is not UTF-8", i)
		}
	}
	return nil
}

func validateListViews(data arrow.ArrayData, width int) error {
	items := data.Children()[0].Len()
	for i := range data.Len() {
		if from, size := signedAt(data, 1, width, i), signedAt(data, 2, width, i); from < 0 || size < 0 || size > items-from {
			return fmt.Errorf("row %d lies outside its %d items", i, items)
		}
	}
	return nil
}

func validateChildLengths(data arrow.ArrayData, size int) error {
	for i, child := range data.Children() {
		if end := data.Offset() + data.Len(); size > 0 && child.Len()/size < end {
			return fmt.Errorf("child %d has %d rows, too few for %d", i, child.Len(), end)
		}
	}
	return nil
}

func validateRuns(data arrow.ArrayData) error {
	ends, values := data.Children()[0], data.Children()[1]
	if maskedCount(ends) > 0 || values.Len() < ends.Len() {
		return errors.New("a run has no end or no value")
	}
	previous := 0
	for run := range ends.Len() {
		end := signedAt(ends, 1, byteWidth(ends.DataType()), run)
		if end <= previous {
			return fmt.Errorf("run %d ends at row %d, not after %d", run, end, previous)
		}
		previous = end
	}
	if end := data.Offset() + data.Len(); previous < end {
		return fmt.Errorf("the runs cover %d of %d rows", previous, end)
	}
	return nil
}
