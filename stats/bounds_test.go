package stats

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/chevron/chevron/thriftlite/format"
)

var (
	negativeZero = math.Copysign(0, -1)
	nan          = math.NaN()

	int32Leaf   = leafOf(format.Int32, 0, format.LogicalType{})
	uint32Leaf  = leafOf(format.Int32, 0, format.LogicalType{Kind: format.LogicalInteger, BitWidth: 32})
	uint64Leaf  = leafOf(format.Int64, 0, format.LogicalType{Kind: format.LogicalInteger, BitWidth: 64})
	int96Leaf   = leafOf(format.Int96, 0, format.LogicalType{})
	doubleLeaf  = leafOf(format.Double, 0, format.LogicalType{})
	halfLeaf    = leafOf(format.FixedLenByteArray, 2, format.LogicalType{Kind: format.LogicalFloat16})
	decimalLeaf = leafOf(format.FixedLenByteArray, 2, format.LogicalType{Kind: format.LogicalDecimal, Precision: 4})
	binaryLeaf  = leafOf(format.ByteArray, 0, format.LogicalType{})
	textLeaf    = leafOf(format.ByteArray, 0, format.LogicalType{Kind: format.LogicalString})
)

func leafOf(physical format.Type, width int32, t format.LogicalType) *format.Node {
	element := &format.SchemaElement{Type: format.Some(physical), TypeLength: format.Some(width), LogicalType: t}
	return &format.Node{SchemaElement: element, MaxDef: 1}
}

// le lays numbers out in little-endian order.
func le(values ...any) []byte {
	var b []byte
	for _, v := range values {
		b, _ = binary.Append(b, binary.LittleEndian, v)
	}
	return b
}

func prefixed(values ...string) []byte {
	var b []byte
	for _, v := range values {
		b = append(binary.LittleEndian.AppendUint32(b, uint32(len(v))), v...)
	}
	return b
}

func accumulated(leaf *format.Node, order format.ColumnOrder, plain []byte, n int) *Accumulator {
	a := NewAccumulator(leaf, order)
	a.Add(plain, n)
	return a
}

func TestBoundsFollowTheTypesOrder(t *testing.T) {
	const byType, total = format.TypeDefinedOrder, format.IEEE754TotalOrder
	const lowNaN, highNaN = uint64(0xfff8 << 48), uint64(0x7ff8 << 48)
	for name, c := range map[string]struct {
		leaf     *format.Node
		order    format.ColumnOrder
		plain    []byte
		n        int
		min, max []byte
		nans     int64
	}{
		"booleans":         {leafOf(format.Boolean, 0, format.LogicalType{}), byType, []byte{0b010}, 3, []byte{0}, []byte{1}, -1},
		"only true":        {leafOf(format.Boolean, 0, format.LogicalType{}), byType, []byte{0b011}, 2, []byte{1}, []byte{1}, -1},
		"signed":           {int32Leaf, byType, le([]int32{1, -1, 0}), 3, le(int32(-1)), le(int32(1)), -1},
		"unsigned":         {uint32Leaf, byType, le([]int32{1, -1, 0}), 3, le(int32(0)), le(int32(-1)), -1},
		"wide unsigned":    {uint64Leaf, byType, le([]uint64{1 << 63, 5}), 2, le(uint64(5)), le(uint64(1 << 63)), -1},
		"NaN is left out":  {doubleLeaf, byType, le(nan, 2.0, nan, -1.0), 4, le(-1.0), le(2.0), 2},
		"only NaN":         {doubleLeaf, byType, le(nan), 1, nil, nil, 1},
		"zero widens":      {doubleLeaf, byType, le(0.0), 1, le(negativeZero), le(0.0), 0},
		"-0 widens":        {doubleLeaf, byType, le(negativeZero), 1, le(negativeZero), le(0.0), 0},
		"total zero":       {doubleLeaf, total, le(0.0, nan), 2, le(0.0), le(0.0), 1},
		"total zeros":      {doubleLeaf, total, le(0.0, negativeZero), 2, le(negativeZero), le(0.0), 0},
		"total only NaN":   {doubleLeaf, total, le(highNaN, lowNaN), 2, le(lowNaN), le(highNaN), 2},
		"float16":          {halfLeaf, byType, le([]uint16{0x3c00, 0x7e00, 0xc000, 0xbc00}), 4, le(uint16(0xc000)), le(uint16(0x3c00)), 1},
		"fixed decimal":    {decimalLeaf, byType, []byte{0, 0x80, 0xff, 0xfe, 0, 1}, 3, []byte{0xff, 0xfe}, []byte{0, 0x80}, -1},
		"bytes":            {binaryLeaf, byType, prefixed("\x80", "", "a"), 3, []byte{}, []byte{0x80}, -1},
		"INT96":            {int96Leaf, format.Int96TimestampOrder, le(int64(1), int32(9), int64(500), int32(8)), 2, le(int64(500), int32(8)), le(int64(1), int32(9)), -1},
		"INT96 undeclared": {int96Leaf, byType, le(int64(1), int32(9)), 1, nil, nil, -1},
		"interval":         {leafOf(format.FixedLenByteArray, 12, format.LogicalType{Kind: format.LogicalInterval}), byType, make([]byte, 12), 1, nil, nil, -1},
	} {
		// By way of a merge, as a chunk gets them from its pages.
		chunk := NewAccumulator(c.leaf, c.order)
		chunk.Merge(accumulated(c.leaf, c.order, c.plain, c.n))
		s := chunk.Statistics(0)
		if diff := cmp.Diff([]any{c.min, c.max, c.nans}, []any{s.MinValue, s.MaxValue, s.NaNCount.Or(-1)}); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestLongBoundsAreShortened(t *testing.T) {
	json := leafOf(format.ByteArray, 0, format.LogicalType{Kind: format.LogicalJSON})
	for _, c := range []struct {
		leaf            *format.Node
		value, min, max string
	}{
		{textLeaf, "abcd", "abcd", "abcd"},
		{textLeaf, "abcde", "abcd", "abce"},
		{textLeaf, "abc€", "abc", "abd"},
		{textLeaf, "abc\x7fz", "abc\x7f", "abd"},
		{textLeaf, "a\ud7ffz", "a\ud7ff", "a\ue000"},
		{textLeaf, "\U0010ffffz", "\U0010ffff", "\U0010ffffz"},
		{binaryLeaf, "a\xff\xff\xffz", "a\xff\xff\xff", "b"},
		{binaryLeaf, "\xff\xff\xff\xffz", "\xff\xff\xff\xff", "\xff\xff\xff\xffz"},
		{json, `"hello"`, `"hello"`, `"hello"`},
	} {
		s := accumulated(c.leaf, format.TypeDefinedOrder, prefixed(c.value), 1).Statistics(4)
		want := []any{c.min, c.max, c.min == c.value, c.max == c.value}
		if diff := cmp.Diff(want, []any{string(s.MinValue), string(s.MaxValue), s.IsMinValueExact.Value, s.IsMaxValueExact.Value}); diff != "" {
			t.Errorf("%q: %s", c.value, diff)
		}
	}
	s := accumulated(binaryLeaf, format.TypeDefinedOrder, prefixed(strings.Repeat("\xff", 5000)), 1).Statistics(0)
	if s.MinValue != nil || s.MaxValue != nil {
		t.Errorf("kept bounds of %d and %d bytes", len(s.MinValue), len(s.MaxValue))
	}
}

func TestRandomTextIsEnclosed(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(3, 4)), []rune("\x00a\x7f\u07ff\ud7ff\ufffd\uffff\U0010ffff")
	a := NewAccumulator(textLeaf, format.TypeDefinedOrder)
	for range 3000 {
		values := make([]string, 1+random.IntN(6)*random.IntN(6))
		for i := range values {
			values[i] = strings.Repeat("a", random.IntN(2)*7)
			for range random.IntN(5) {
				values[i] += string(alphabet[random.IntN(len(alphabet))])
			}
		}
		a.Reset()
		a.Add(prefixed(values...), len(values))
		lo, hi := slices.Min(values), slices.Max(values)
		whole, short := a.Statistics(100), a.Statistics(1+random.IntN(12))
		if string(whole.MinValue) != lo || string(whole.MaxValue) != hi || string(short.MinValue) > lo || string(short.MaxValue) < hi ||
			!utf8.Valid(short.MinValue) || !utf8.Valid(short.MaxValue) {
			t.Fatalf("%q: got %q to %q, and shortened %q to %q", values, whole.MinValue, whole.MaxValue, short.MinValue, short.MaxValue)
		}
	}
}

func TestDecimalsOfAnyLengthCompareByValue(t *testing.T) {
	values := [][]byte{{0}, {0, 0}, {0xff}, {0xff, 0xff}, {0x80}, {0, 0x80}, {0xff, 0x7f}, {0xff, 0x80}, {0x7f}, {1, 0, 0}, {0x80, 0, 0}}
	number := func(b []byte) *big.Int {
		n := big.NewInt(int64(int8(b[0])))
		return n.Add(n.Lsh(n, uint(8*len(b)-8)), new(big.Int).SetBytes(b[1:]))
	}
	for _, a := range values {
		for _, b := range values {
			if got, want := Decimal.Compare(a, b), number(a).Cmp(number(b)); got != want {
				t.Errorf("%x against %x: got %d, want %d", a, b, got, want)
			}
		}
	}
}

func TestColumnIndex(t *testing.T) {
	build := func(order format.ColumnOrder, pages ...[]float64) *format.ColumnIndex {
		var b IndexBuilder
		for _, values := range pages {
			page := accumulated(doubleLeaf, order, le(values), len(values))
			page.Nulls = int64(2 - len(values))
			b.Add(page, 0, nil, []int64{page.Nulls, int64(len(values))})
		}
		return b.Finish()
	}
	want := &format.ColumnIndex{
		NullPages: []bool{false, true, false}, MinValues: [][]byte{le(5.0), {}, le(1.0)}, MaxValues: [][]byte{le(5.0), {}, le(2.0)},
		BoundaryOrder: format.Descending, NullCounts: []int64{0, 2, 0}, NaNCounts: []int64{1, 0, 0},
		DefinitionLevelHistograms: []int64{0, 2, 2, 0, 0, 2},
	}
	if diff := cmp.Diff(want, build(format.TypeDefinedOrder, []float64{5, nan}, nil, []float64{2, 1})); diff != "" {
		t.Error(diff)
	}
	got := []format.BoundaryOrder{
		build(format.TypeDefinedOrder, []float64{1, 5}, []float64{1, 6}).BoundaryOrder,
		build(format.TypeDefinedOrder, []float64{1, 5}, []float64{2, 4}).BoundaryOrder,
		build(format.IEEE754TotalOrder, []float64{1}, []float64{nan}).BoundaryOrder,
	}
	if diff := cmp.Diff([]format.BoundaryOrder{format.Ascending, format.Unordered, format.Ascending}, got); diff != "" {
		t.Error(diff)
	}
	if index := build(format.TypeDefinedOrder, []float64{1}, []float64{nan}); index != nil {
		t.Error("a page of NaN in the type's order must leave no index")
	}
}

func TestCountLevels(t *testing.T) {
	histogram := []int64{10, 0, 0}
	CountLevels(histogram, bytes.Repeat([]byte{2, 0, 2}, 5))
	if diff := cmp.Diff([]int64{15, 0, 10}, histogram); diff != "" {
		t.Error(diff)
	}
}
