package stats

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/thriftlite/format"
)

const ours = "chevron version 1.0.0"

func rulesOf(leaf *format.Node, createdBy string, orders ...format.ColumnOrder) Rules {
	return Trust(&format.FileMetaData{CreatedBy: format.Some(createdBy), ColumnOrders: orders}, leaf)
}

func chunkOf(s format.Statistics) *format.ColumnMetaData {
	return &format.ColumnMetaData{NumValues: 10, Encodings: []format.Encoding{format.Plain}, Statistics: format.Some(s)}
}

func TestWhichBoundsAreUsed(t *testing.T) {
	const byType = format.TypeDefinedOrder
	for _, c := range []struct {
		leaf                *format.Node
		createdBy           string
		orders              []format.ColumnOrder
		current, deprecated bool
	}{
		{int32Leaf, "parquet-mr version 1.6.0 (build x)", nil, true, true},
		{doubleLeaf, "impala version 3.0", nil, true, true},
		{uint32Leaf, ours, []format.ColumnOrder{byType}, true, false},
		{uint32Leaf, "new version 1.0.0", []format.ColumnOrder{byType}, false, false},
		{textLeaf, "new version 1.0.0", []format.ColumnOrder{byType}, true, false},
		{halfLeaf, ours, []format.ColumnOrder{byType}, true, false},
		{textLeaf, "new version 1.0.0", nil, false, false},
		{int32Leaf, "", []format.ColumnOrder{9}, false, false},
		{int32Leaf, "", []format.ColumnOrder{format.IEEE754TotalOrder}, false, false},
		{doubleLeaf, ours, []format.ColumnOrder{format.IEEE754TotalOrder}, true, false},
		{int96Leaf, "", []format.ColumnOrder{byType}, false, false},
		{int96Leaf, "", []format.ColumnOrder{format.Int96TimestampOrder}, true, false},
		{leafOf(format.Int32, 0, format.LogicalType{Kind: 99}), "", []format.ColumnOrder{byType}, false, false},
		{textLeaf, "parquet-mr", []format.ColumnOrder{byType}, false, false},
		{textLeaf, "parquet-mr version 1.7.0", []format.ColumnOrder{byType}, false, false},
		{uint32Leaf, "parquet-mr version 1.9.0 (build x)", []format.ColumnOrder{byType}, false, false},
		{uint32Leaf, "parquet-mr version 1.10.0 (build x)", []format.ColumnOrder{byType}, true, false},
		{textLeaf, "parquet-cpp version 1.2.0", []format.ColumnOrder{byType}, false, false},
		{textLeaf, "parquet-cpp version 1.3.0", []format.ColumnOrder{byType}, true, false},
		{doubleLeaf, "parquet-cpp version 1.3.2-SNAPSHOT", []format.ColumnOrder{byType}, false, false},
		{doubleLeaf, "parquet-mr version 1.8.2", nil, false, false},
		{decimalLeaf, "parquet-cpp version 1.5.1-SNAPSHOT", []format.ColumnOrder{byType}, false, false},
		{decimalLeaf, "parquet-cpp-arrow version 3.0.0", []format.ColumnOrder{byType}, false, false},
		{decimalLeaf, "parquet-cpp-arrow version 4.0.0", []format.ColumnOrder{byType}, true, false},
	} {
		rules, value := rulesOf(c.leaf, c.createdBy, c.orders...), make([]byte, c.leaf.Width())
		current := rules.Chunk(chunkOf(format.Statistics{MinValue: value, MaxValue: value})).Max != nil
		deprecated := rules.Chunk(chunkOf(format.Statistics{Min: value, Max: value})).Max != nil
		if current != c.current || deprecated != c.deprecated {
			t.Errorf("%v %v by %q in %v: uses max_value: %t, max: %t", c.leaf.Type.Value, c.leaf.LogicalType, c.createdBy, c.orders, current, deprecated)
		}
	}
}

func TestOddStatisticsAreUnknown(t *testing.T) {
	one, two := le(int32(1)), le(int32(2))
	for name, c := range map[string]struct {
		leaf *format.Node
		in   format.Statistics
		want Summary
	}{
		"min above max":   {int32Leaf, format.Statistics{MinValue: two, MaxValue: one}, Summary{Nulls: Unknown}},
		"signed unsigned": {uint64Leaf, format.Statistics{MinValue: le(int64(-1)), MaxValue: le(int64(1))}, Summary{Nulls: Unknown}},
		"one absent":      {int32Leaf, format.Statistics{MinValue: one}, Summary{Min: one, MinExact: true, Nulls: Unknown}},
		"odd length":      {int32Leaf, format.Statistics{MinValue: one[:3], MaxValue: two}, Summary{Max: two, MaxExact: true, Nulls: Unknown}},
		"too many nulls":  {int32Leaf, format.Statistics{NullCount: format.Some[int64](11)}, Summary{Nulls: Unknown}},
		"negative nulls":  {int32Leaf, format.Statistics{NullCount: format.Some[int64](-7)}, Summary{Nulls: Unknown}},
		"NaN":             {doubleLeaf, format.Statistics{MinValue: le(1.0), MaxValue: le(nan)}, Summary{Nulls: Unknown, NaNs: Unknown}},
		"zeros": {
			doubleLeaf, format.Statistics{MinValue: le(0.0), MaxValue: le(negativeZero), NaNCount: format.Some[int64](0)},
			Summary{Min: le(negativeZero), Max: le(0.0), MinExact: true, MaxExact: true, Nulls: Unknown},
		},
		"text may be cut": {
			textLeaf, format.Statistics{MinValue: []byte("a"), MaxValue: []byte("b"), IsMaxValueExact: format.Some(true)},
			Summary{Min: []byte("a"), Max: []byte("b"), MaxExact: true, Nulls: Unknown},
		},
	} {
		c.want.Values = 10
		if diff := cmp.Diff(c.want, rulesOf(c.leaf, ours, format.TypeDefinedOrder).Chunk(chunkOf(c.in))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestContradictoryIndexIsRefused(t *testing.T) {
	one, two := le(int32(1)), le(int32(2))
	pages := func(damage func(*format.ColumnIndex)) ([]Summary, error) {
		index := &format.ColumnIndex{NullPages: []bool{false, true}, MinValues: [][]byte{one, {}}, MaxValues: [][]byte{two, {}}, NullCounts: []int64{1, 4}}
		damage(index)
		chunk := chunkOf(format.Statistics{MinValue: one, MaxValue: two, NullCount: format.Some[int64](5)})
		return rulesOf(int32Leaf, ours, format.TypeDefinedOrder).Pages(chunk, index, []format.PageLocation{{}, {FirstRowIndex: 6}}, 10)
	}
	got, err := pages(func(*format.ColumnIndex) {})
	want := []Summary{{Min: one, Max: two, MinExact: true, MaxExact: true, Values: 6, Nulls: 1}, {Values: 4, Nulls: 4}}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
	for name, damage := range map[string]func(*format.ColumnIndex){
		"values called null":  func(x *format.ColumnIndex) { x.NullPages[0] = true },
		"nulls called values": func(x *format.ColumnIndex) { x.NullPages[1] = false },
		"another null count":  func(x *format.ColumnIndex) { x.NullCounts[0] = 0 },
		"a short list":        func(x *format.ColumnIndex) { x.MaxValues = x.MaxValues[:1] },
		"a page too few":      func(x *format.ColumnIndex) { *x = format.ColumnIndex{} },
		"outside the chunk":   func(x *format.ColumnIndex) { x.MinValues[0], x.MaxValues[0] = le(int32(0)), le(int32(0)) },
	} {
		if _, err := pages(damage); !errors.Is(err, fault.ErrFormat) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func FuzzStatistics(f *testing.F) {
	one, two := le(int32(1)), le(int32(2))
	f.Add(format.Append(nil, &format.Statistics{MinValue: one, MaxValue: two, NullCount: format.Some[int64](5)}),
		format.Append(nil, &format.ColumnIndex{NullPages: []bool{false, true}, MinValues: [][]byte{one, {}}, MaxValues: [][]byte{two, {}}, NullCounts: []int64{1, 4}}))
	f.Fuzz(func(t *testing.T, statistics, columnIndex []byte) {
		var s format.Statistics
		var index format.ColumnIndex
		_, _ = format.Decode(statistics, &s) // What was read before an error is as good a case.
		_, _ = format.Decode(columnIndex, &index)
		for _, leaf := range []*format.Node{int32Leaf, uint64Leaf, int96Leaf, halfLeaf, doubleLeaf, textLeaf, decimalLeaf} {
			for _, order := range []format.ColumnOrder{format.TypeDefinedOrder, format.IEEE754TotalOrder, format.Int96TimestampOrder} {
				rules := rulesOf(leaf, ours, order)
				pages, _ := rules.Pages(chunkOf(s), &index, []format.PageLocation{{}, {FirstRowIndex: 6}}, 10)
				for _, sum := range append(pages, rules.Chunk(chunkOf(s))) {
					if rules.below(sum.Max, sum.Min) || max(sum.Nulls, 0)+max(sum.NaNs, 0) > sum.Values || sum.MinExact && sum.Min == nil {
						t.Errorf("%v in %v: %+v contradicts itself", leaf.Type.Value, rules.Order(), sum)
					}
				}
			}
		}
	})
}

func TestParquetCppOnDictionaryArrays(t *testing.T) {
	a, b := []byte("a"), []byte("b")
	chunk := chunkOf(format.Statistics{MinValue: a, MaxValue: b, IsMaxValueExact: format.Some(true), NullCount: format.Some[int64](1)})
	chunk.Encodings = []format.Encoding{format.Plain, format.RLEDictionary}
	by := func(version string) Rules {
		return rulesOf(textLeaf, "parquet-cpp-arrow version "+version, format.TypeDefinedOrder)
	}
	loose := Summary{Min: a, Max: b, Values: 10, Nulls: 1}
	exact := Summary{Min: a, Max: b, MinExact: true, MaxExact: true, Values: 10, Nulls: 1}
	for name, c := range map[string]struct {
		rules Rules
		want  Summary
	}{
		"from anything":        {by("25.0.0"), loose},
		"from a dictionary":    {by("25.0.0").FromArrow(true), loose},
		"from dense":           {by("25.0.0").FromArrow(false), exact},
		"old, dense":           {by("10.0.1").FromArrow(false), exact},
		"old, of a dictionary": {by("10.0.1").FromArrow(true), Summary{Values: 10, Nulls: Unknown}},
	} {
		if diff := cmp.Diff(c.want, c.rules.Chunk(chunk)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
