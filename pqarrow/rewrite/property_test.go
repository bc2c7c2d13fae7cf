package rewrite_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow"
)

// A table is rows of plain values, on which a change is made by hand.
type table struct {
	fields []arrow.Field
	rows   [][]any
}

func randomInputs(t *testing.T, g *arrowtest.Generator, everyType arrow.DataType) (inputs []file, all table) {
	pair := arrow.StructOf(g.Field("x", 2), g.Field("y", 1))
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "k", Type: arrow.PrimitiveTypes.Int8}, col("a", everyType), g.Field("b", 3), col("s", pair), col("l", arrow.ListOf(pair)),
	}, nil)
	var encryption *pages.Encryption
	if g.IntN(5) == 0 {
		encryption = &pages.Encryption{Footer: key("one"), CTR: g.IntN(2) == 0}
	}
	for range 1 + g.IntN(3) {
		o := &pqarrow.WriteOptions{
			Codec: arrowtest.Pick(g, codecs.Uncompressed, codecs.Snappy, codecs.Zstd), RowGroupRows: arrowtest.Pick[int64](g, 5, 40, 1000),
			PageRows: arrowtest.Pick(g, 3, 16, 0), PageVersion: 1 + g.IntN(2), Dictionary: arrowtest.Pick(g, 0, pqarrow.On, pqarrow.Off),
			DictionaryBytes: arrowtest.Pick(g, 60, 0), Statistics: arrowtest.Pick(g, 0, 0, pqarrow.Off), SkipPageIndex: g.IntN(3) == 0,
			SkipChecksums: g.IntN(2) == 0, TotalOrder: g.IntN(4) == 0, Encryption: encryption,
			Columns: map[string]pqarrow.ColumnOptions{"a": {Bloom: arrowtest.Pick(g, pqarrow.On, pqarrow.Off)}},
		}
		batch := g.Batch(schema, g.IntN(90))
		inputs, all.rows = append(inputs, written(t, o, batch)), append(all.rows, arrowtest.Rows(batch)...)
	}
	all.fields = inputs[0].schema(t).Fields()
	return inputs, all
}

// eachPair visits the structs in the columns s and l.
func (all *table) eachPair(change func(pair []any) []any) {
	for _, row := range all.rows {
		if pair, ok := row[3].([]any); ok {
			row[3] = change(pair)
		}
		items, _ := row[4].([]any)
		for i, item := range items {
			if pair, ok := item.([]any); ok {
				items[i] = change(pair)
			}
		}
	}
}

// changeColumns makes one change to the options and to the table.
func (all *table) changeColumns(g *arrowtest.Generator, o *options) {
	switch g.IntN(7) {
	case 0:
		o.Drop = []string{"s.x", "l.x"}
		all.eachPair(func(pair []any) []any { return pair[1:] })
	case 1:
		o.Columns = []string{"k", "a", "b", "s.y", "s.x", "l.y", "l.x"}
		all.eachPair(func(pair []any) []any { return []any{pair[1], pair[0]} })
	case 2:
		o.Nullify = []string{"s.x", "l.x"}
		all.eachPair(func(pair []any) []any { return []any{nil, pair[1]} })
	case 3:
		o.Nullify = []string{"a", "b", "l"}
		for _, row := range all.rows {
			row[1], row[2], row[4] = nil, nil, nil
		}
	case 4:
		o.Columns, o.Rename = []string{"l", "a", "k"}, map[string]string{"a": "k", "k": "a", "l.x": "z"}
		all.fields = []arrow.Field{{Name: "l"}, {Name: "k"}, {Name: "a"}}
		for i, row := range all.rows {
			all.rows[i] = []any{row[4], row[1], row[0]}
		}
	}
}

func (all *table) addColumn(t *testing.T, g *arrowtest.Generator, o *options) {
	added := g.Batch(arrow.NewSchema([]arrow.Field{g.Field("new", 2)}, nil), len(all.rows))
	var batches []arrow.RecordBatch
	for from := int64(0); from < added.NumRows(); from += 17 {
		batches = append(batches, added.NewSlice(from, min(from+17, added.NumRows())))
	}
	var err error
	o.Add, err = array.NewRecordReader(added.Schema(), batches)
	check(t, err)
	all.fields = append(all.fields, added.Schema().Field(0))
	for i, row := range arrowtest.Rows(added) {
		all.rows[i] = append(all.rows[i], row[0])
	}
}

func TestARewriteEqualsTheSameChangeToTheTable(t *testing.T) {
	var copied, recompressed, encoded int
	for seed := range 4 * len(arrowtest.Types) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := arrowtest.New(uint64(seed), memory.DefaultAllocator)
			inputs, want := randomInputs(t, g, arrowtest.Types[seed%len(arrowtest.Types)])
			o := options{
				MergeRows: arrowtest.Pick[int64](g, 0, 0, 50, 1000), Codec: arrowtest.Pick(g, 0, 0, codecs.Uncompressed, codecs.LZ4Raw),
				PageIndex: g.IntN(4) == 0, Bloom: arrowtest.Pick(g, nil, nil, []string{"a", "l"}), Threads: 1 + g.IntN(3),
				Encryption: arrowtest.Pick(g, nil, nil, nil, &pages.Encryption{Footer: key("two"), Columns: map[string]pages.Key{"k": key("one")}}),
			}
			passes := slices.Repeat([]bool{true}, len(want.rows))
			if least := arrowtest.Pick[int64](g, -200, -200, -127, 0, 127); least > -200 {
				o.Filter = pqarrow.Col("k").Ge(least)
				for i, row := range want.rows {
					passes[i] = row[0].(int64) >= least
				}
			}
			want.changeColumns(g, &o)
			if g.IntN(4) == 0 {
				want.addColumn(t, g, &o)
			}
			var rows [][]any
			for i, row := range want.rows {
				if passes[i] {
					rows = append(rows, row)
				}
			}
			out, report := rewritten(t, o, inputs...)
			same(t, fmt.Sprintf("rows under %+v", o), "", arrowtest.Diff(rows, out.all(t)))
			for i, field := range out.schema(t).Fields() {
				same(t, "name", want.fields[i].Name, field.Name)
				if o.Columns == nil && o.Drop == nil && o.Nullify == nil && field.Name != "new" && !field.Equal(want.fields[i]) {
					t.Errorf("the field %v has become %v", want.fields[i], field)
				}
			}
			o.Threads = 1
			if o.Add == nil && !out.Pages().Encrypted() {
				again, _ := rewritten(t, o, inputs...)
				same(t, "the same bytes on one thread", true, bytes.Equal(out.data, again.data))
			}
			copied, recompressed, encoded = copied+report.Copied, recompressed+report.Recompressed, encoded+report.Encoded
		})
	}
	if min(copied, recompressed, encoded) < 100 {
		t.Errorf("%d chunks were copied, %d recompressed and %d encoded: too few of one", copied, recompressed, encoded)
	}
}
