package pqarrow_test

import (
	"cmp"
	"math"
	"testing"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/thriftlite/format"
)

const quirkTrustedWriter = "chevron version 1.0.0"

// Each chunk has two values, and bounds that would rule out the one that is sought.
func TestUnreliableBoundsLoseNoRows(t *testing.T) {
	type column struct {
		field  quirkFields
		values []byte
	}
	decimal := quirkLeaf(format.Nullable, "x", format.FixedLenByteArray, format.ConvertedDecimal)
	decimal[0].TypeLength, decimal[0].Precision = format.Some[int32](1), format.Some[int32](2)
	var (
		signed   = column{quirkLeaf(format.Nullable, "x", format.Int32), quirkPlain[int32](1, 7)}
		unsigned = column{quirkLeaf(format.Nullable, "x", format.Int32, format.ConvertedUint32), quirkPlain[uint32](1, 1<<31)}
		text     = column{quirkLeaf(format.Nullable, "x", format.ByteArray, format.ConvertedUTF8), quirkPlain("a", "é")}
		doubles  = column{quirkLeaf(format.Nullable, "x", format.Double), quirkPlain(0, math.NaN())}
		decimals = column{decimal, []byte{1, 0xfe}}

		one, nine, nan, negativeZero = quirkPlain[int32](1), quirkPlain[int32](9), quirkPlain(math.NaN()), quirkPlain(math.Copysign(0, -1))
		a                            = []byte("a")
	)
	between := func(low, high []byte) format.Statistics { return format.Statistics{MinValue: low, MaxValue: high} }
	for name, c := range map[string]struct {
		column
		createdBy string
		bounds    format.Statistics
		filter    string
		rows      int
	}{
		"wrong, but believed":      {signed, "", between(one, one), "x = 7", 0},
		"deprecated, and believed": {signed, "", format.Statistics{Min: one, Max: one}, "x = 7", 0},
		"deprecated, on unsigned":  {unsigned, "", format.Statistics{Min: one, Max: one}, "x > 1", 1},
		"deprecated, on text":      {text, "", format.Statistics{Min: a, Max: a}, "x = 'é'", 1},
		"text of parquet-mr":       {text, "parquet-mr version 1.7.0", between(a, a), "x = 'é'", 1},
		"unsigned of parquet-mr":   {unsigned, "parquet-mr version 1.9.0", between(one, one), "x > 1", 1},
		"unsigned of parquet-cpp":  {unsigned, "parquet-cpp version 1.2.0", between(one, one), "x > 1", 1},
		"decimals of parquet-cpp":  {decimals, "parquet-cpp-arrow version 3.0.0", between([]byte{1}, []byte{1}), "x < 0", 1},
		"NaN":                      {doubles, "", between(nan, nan), "x = 0", 1},
		"NaN left out":             {doubles, "", between(quirkPlain(0.0), quirkPlain(0.0)), "x != 0", 1},
		"the other zero":           {doubles, "", between(negativeZero, negativeZero), "x >= 0", 1},
		"min above max":            {signed, "", between(nine, one), "x = 7", 1},
		"one absent":               {signed, "", between(one, nil), "x = 7", 1},
		"an odd length":            {signed, "", between(one, one[:3]), "x = 7", 1},
		"no null count":            {signed, "", between(one, nine), "x is null", 1},
		"no null count, all pass":  {signed, "", between(one, nine), "x > 0", 2},
	} {
		t.Run(name, func(t *testing.T) {
			file := quirkFile{schema: quirkGroup(format.Required, "schema", c.field), chunks: [][]quirkPage{{{"", "101", c.values}}}}
			file.info.Statistics, file.options.CreatedBy = format.Some(c.bounds), cmp.Or(c.createdBy, quirkTrustedWriter)
			filter, err := pqarrow.ParseFilter(c.filter)
			succeed(t, err)
			_, rows := quirkRows(t, file.bytes(t), pqarrow.ReadOptions{Filter: filter})
			expectEqual(t, "rows", c.rows, len(rows))
		})
	}
}

func TestUnreliablePageIndexLosesNoRows(t *testing.T) {
	one := quirkPlain[int32](1)
	for name, c := range map[string]struct {
		index format.ColumnIndex
		order format.ColumnOrder
		want  []string
	}{
		"wrong, but believed": {format.ColumnIndex{NullPages: []bool{false, false}}, format.TypeDefinedOrder, nil},
		"an unknown order":    {format.ColumnIndex{NullPages: []bool{false, false}}, 99, []string{"7"}},
		"null_pages against the counts": {
			format.ColumnIndex{NullPages: []bool{true, true}, NullCounts: []int64{0, 0}}, format.TypeDefinedOrder, []string{"7"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			file := quirkFile{
				schema: quirkGroup(format.Required, "schema", quirkLeaf(format.Nullable, "x", format.Int32)),
				chunks: [][]quirkPage{{{"", "1", one}, {"", "1", quirkPlain[int32](7)}}},
			}
			c.index.MinValues, c.index.MaxValues = [][]byte{one, one}, [][]byte{one, one}
			file.options.CreatedBy = quirkTrustedWriter
			file.info.ColumnIndex, file.options.ColumnOrders = &c.index, []format.ColumnOrder{c.order}
			_, rows := quirkRows(t, file.bytes(t), pqarrow.ReadOptions{Filter: pqarrow.Col("x").Eq(7)})
			expectEqual(t, "rows", c.want, rows)
		})
	}
}
