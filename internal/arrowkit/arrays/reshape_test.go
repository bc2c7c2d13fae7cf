package arrays_test

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
)

// A sample is one random array.
type sample struct {
	*testing.T
	*arrowtest.Generator
	mem    memory.Allocator
	data   arrow.ArrayData
	values []any
}

// forEachSample covers every type in every container, and deeper random ones.
func forEachSample(t *testing.T, test func(sample)) {
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	g := arrowtest.New(1, mem)
	fields := arrowtest.Fields()
	for range 1000 {
		fields = append(fields, g.Field("random", 3))
	}
	for _, field := range fields {
		values := g.Array(field, arrowtest.Pick(g, 0, 1, 9, 9, 30, 30))
		test(sample{t, g, mem, values.Data(), arrowtest.Values(values)})
		values.Release()
	}
	mem.AssertSize(t, 0)
}

// valuesOf checks and releases a result.
func (s sample) valuesOf(data arrow.ArrayData, err error) []any {
	s.Helper()
	if err == nil {
		err = arrowtest.Validate(data)
	}
	if err != nil || data.NullN() < 0 {
		s.Fatalf("%s: invalid, or the null count is unknown: %v", s.data.DataType(), err)
	}
	defer data.Release()
	values := array.MakeFromData(data)
	defer values.Release()
	return arrowtest.Values(values)
}

func (s sample) same(want, got []any) {
	s.Helper()
	if diff := arrowtest.Diff(want, got); diff != "" {
		s.Fatalf("%s: %s", s.data.DataType(), diff)
	}
}

func TestTake(t *testing.T) {
	forEachSample(t, func(s sample) {
		indices, lowest := make([]int32, s.IntN(20)), arrowtest.Pick(s.Generator, 0, -1)
		if len(s.values) == 0 {
			lowest = -1
		}
		for i := range indices {
			indices[i] = int32(lowest + s.IntN(len(s.values)-lowest))
		}
		got := s.valuesOf(arrays.Take(s.mem, s.data, indices))
		want := slices.Clone(got)
		for i, index := range indices {
			if index >= 0 {
				want[i] = s.values[index]
			} else if s.data.NullN() > 0 {
				want[i] = nil
			}
		}
		s.same(want, got)
	})
}

func TestNulls(t *testing.T) {
	forEachSample(t, func(s sample) {
		s.same(make([]any, len(s.values)), s.valuesOf(arrays.Nulls(s.mem, s.data.DataType(), len(s.values)), nil))
	})
}

func TestKeysAreEqualExactlyWhenValuesAre(t *testing.T) {
	forEachSample(t, func(s sample) {
		for i := range s.values {
			j := s.IntN(len(s.values))
			if got := slices.Equal(arrays.AppendKey(nil, s.data, i), arrays.AppendKey(nil, s.data, j)); got != reflect.DeepEqual(s.values[i], s.values[j]) {
				t.Fatalf("%s: keys of %v and %v: equal is %t", s.data.DataType(), s.values[i], s.values[j], got)
			}
		}
	})
}

func TestEncodeDictionary(t *testing.T) {
	forEachSample(t, func(s sample) {
		var want []any
		for _, value := range s.values {
			if value != nil && !slices.ContainsFunc(want, func(other any) bool { return reflect.DeepEqual(value, other) }) {
				want = append(want, value)
			}
		}
		encoded, err := arrays.EncodeDictionary(s.mem, s.data, &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int16, ValueType: s.data.DataType()})
		if err == nil {
			encoded.Dictionary().Retain()
			s.same(want, s.valuesOf(encoded.Dictionary(), nil))
		}
		s.same(s.values, s.valuesOf(encoded, err))
	})
}

func TestEncodeRuns(t *testing.T) {
	forEachSample(t, func(s sample) {
		encoded, err := arrays.EncodeRuns(s.mem, s.data, arrow.RunEndEncodedOf(arrow.PrimitiveTypes.Int16, s.data.DataType()))
		if err == nil {
			encoded.Children()[1].Retain()
			s.same(slices.CompactFunc(slices.Clone(s.values), reflect.DeepEqual), s.valuesOf(encoded.Children()[1], nil))
		}
		s.same(s.values, s.valuesOf(encoded, err))
	})
}

func TestReindex(t *testing.T) {
	forEachSample(t, func(s sample) {
		if dt, ok := s.data.DataType().(*arrow.DictionaryType); ok {
			index := arrowtest.Pick(s.Generator, arrow.PrimitiveTypes.Uint8, arrow.PrimitiveTypes.Int16, arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Uint64)
			s.same(s.values, s.valuesOf(arrays.Reindex(s.mem, s.data, &arrow.DictionaryType{IndexType: index, ValueType: dt.ValueType})))
		}
	})
}

func fromJSON(t *testing.T, dt arrow.DataType, text string) arrow.ArrayData {
	t.Helper()
	values, _, err := array.FromJSON(memory.DefaultAllocator, dt, strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return values.Data()
}

func TestNarrowIndicesAndRunEnds(t *testing.T) {
	mem := memory.DefaultAllocator
	builder := array.NewInt32Builder(mem)
	for i := range int32(math.MaxInt16 + 1) {
		builder.Append(i)
	}
	counting := builder.NewArray().Data()
	narrow := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.PrimitiveTypes.Int32}
	wide := array.NewDataWithDictionary(&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: arrow.PrimitiveTypes.Int32},
		counting.Len(), counting.Buffers(), 0, 0, counting.(*array.Data))
	for _, test := range []struct {
		name    string
		most    int64
		reshape func(n int64) (arrow.ArrayData, error)
	}{
		{"EncodeDictionary", 128, func(n int64) (arrow.ArrayData, error) {
			return arrays.EncodeDictionary(mem, array.NewSliceData(counting, 0, n), narrow)
		}},
		{"Reindex", 128, func(n int64) (arrow.ArrayData, error) {
			return arrays.Reindex(mem, array.NewSliceData(wide, 0, n), narrow)
		}},
		{"EncodeRuns", math.MaxInt16, func(n int64) (arrow.ArrayData, error) {
			return arrays.EncodeRuns(mem, array.NewSliceData(counting, 0, n), arrow.RunEndEncodedOf(arrow.PrimitiveTypes.Int16, arrow.PrimitiveTypes.Int32))
		}},
	} {
		s := sample{T: t, data: counting}
		if got := s.valuesOf(test.reshape(test.most)); got[test.most-1] != test.most-1 {
			t.Errorf("%s: the last value is %v", test.name, got[test.most-1])
		}
		if _, err := test.reshape(test.most + 1); !errors.Is(err, arrays.ErrOverflow) {
			t.Errorf("%s: one row more gives %v", test.name, err)
		}
	}
}

func TestTakeRefusesOffsetOverflow(t *testing.T) {
	long := fromJSON(t, arrow.BinaryTypes.String, `["`+strings.Repeat("a", 1<<20)+`"]`)
	if _, err := arrays.Take(memory.DefaultAllocator, long, make([]int32, 1<<11)); !errors.Is(err, arrays.ErrOverflow) {
		t.Errorf("2 GiB of text gives %v", err)
	}
}

func TestSize(t *testing.T) {
	for _, test := range []struct {
		dt   arrow.DataType
		json string
		want int64 // of all rows but the first
	}{
		{arrow.PrimitiveTypes.Int16, `[1, 2, null]`, 4},
		{arrow.BinaryTypes.String, `["skipped", "ab", "c"]`, 8 + 3},
		{arrow.BinaryTypes.StringView, `["skipped", "ab", null]`, 32 + 2},
		{arrow.LargeListOf(arrow.PrimitiveTypes.Int32), `[[1], [2, 3], []]`, 16 + 8},
		{arrow.ListViewOf(arrow.PrimitiveTypes.Int32), `[[1], [2, 3], []]`, 16 + 8},
		{arrow.FixedSizeListOf(2, arrow.PrimitiveTypes.Int8), `[[1, 2], [3, 4]]`, 2},
		{arrow.StructOf(arrow.Field{Name: "a", Type: arrow.BinaryTypes.String}), `[{"a": "skipped"}, {"a": "b"}]`, 4 + 1},
		{arrow.RunEndEncodedOf(arrow.PrimitiveTypes.Int32, arrow.BinaryTypes.String), `["ab", "ab", "ab", "c"]`, 2*6 + 5},
	} {
		data := fromJSON(t, test.dt, test.json)
		if got := arrays.Size(data, 1, data.Len()); got != test.want {
			t.Errorf("%s: got %d, want %d", test.dt, got, test.want)
		}
	}
	forEachSample(t, func(s sample) {
		n := s.data.Len()
		if whole, part := arrays.Size(s.data, 0, n), arrays.Size(s.data, n/2, n); part < 0 || part > whole {
			t.Fatalf("%s: half of the rows take %d of %d bytes", s.data.DataType(), part, whole)
		}
	})
}
