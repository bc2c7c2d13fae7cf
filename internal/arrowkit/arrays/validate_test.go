package arrays_test

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/kernels/cast"
)

func TestValidateNamesTheFault(t *testing.T) {
	ints := func(values ...int32) []byte { return cast.Bytes(values) }
	twoRows := func(dt arrow.DataType, children []arrow.ArrayData, contents ...[]byte) *array.Data {
		var buffers []*memory.Buffer
		for _, bytes := range contents {
			buffers = append(buffers, memory.NewBufferBytes(bytes))
		}
		return array.NewData(dt, 2, buffers, children, 0, 0)
	}
	i32, text := arrow.PrimitiveTypes.Int32, arrow.BinaryTypes.String
	one := []arrow.ArrayData{fromJSON(t, i32, `[1]`)}
	dictionary := twoRows(&arrow.DictionaryType{IndexType: i32, ValueType: i32}, nil, nil, ints(0, -1))
	dictionary.SetDictionary(one[0])
	mapWithKeys := func(keys string, dt arrow.DataType) arrow.ArrayData {
		mapType, columns := arrow.MapOf(dt, i32), []arrow.ArrayData{fromJSON(t, dt, keys), fromJSON(t, i32, `[1, 2]`)}
		return twoRows(mapType, []arrow.ArrayData{twoRows(mapType.Elem(), columns, nil)}, nil, ints(0, 1, 2))
	}

	for want, data := range map[string]arrow.ArrayData{
		"too few for 2 rows":          twoRows(i32, nil, nil, ints(1)),
		"1 nulls, but says 0":         twoRows(i32, nil, []byte{1}, ints(1, 2)),
		"last offset is missing":      twoRows(text, nil, nil, ints(0, 1), []byte("ab")),
		"offset 2 is 1, outside 2":    twoRows(text, nil, nil, ints(0, 2, 1), []byte("ab")),
		"row 0 is not UTF-8":          twoRows(text, nil, nil, ints(0, 1, 2), []byte("é")),
		"view at slot 1":              twoRows(arrow.BinaryTypes.BinaryView, nil, []byte{3}, ints(0, 0, 0, 0, 13, 0, 0, 0)),
		"offset 2 is 2, outside 1":    twoRows(arrow.ListOf(i32), one, nil, ints(0, 1, 2)),
		"row 1 lies outside its 1":    twoRows(arrow.ListViewOf(i32), one, nil, ints(0, 1), ints(1, 1)),
		"child 0 has 1 rows":          twoRows(arrow.StructOf(arrow.Field{Name: "a", Type: i32}), one, nil),
		"the runs cover 1 of 2":       twoRows(arrow.RunEndEncodedOf(i32, i32), append(one, one...), nil),
		"4294967295 is past its 1 en": dictionary,
		"a map has a null entry":      mapWithKeys(`[1, null]`, i32),
		"a null entry or key":         mapWithKeys(`[null, null]`, arrow.Null),
	} {
		if err := arrays.Validate(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", data.DataType(), err, want)
		}
	}
}
