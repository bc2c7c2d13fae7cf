package rewrite_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/internal/testkit/forge"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/rewrite"
	"github.com/chevron/chevron/thriftlite/format"
)

// people has the ids from first on, in two row groups of four.
func people(t *testing.T, first int, o pqarrow.WriteOptions) file {
	var rows []string
	for id := first; id < first+8; id++ {
		rows = append(rows, fmt.Sprintf(`{"id": %d, "name": "person-%d", "team": "team-%d"}`, id, id, id/2))
	}
	o.RowGroupRows, o.PageRows, o.SortedBy = 4, 2, []pqarrow.SortKey{{Column: "id"}, {Column: "name"}}
	o.Columns = map[string]pqarrow.ColumnOptions{"id": {Encoding: format.DeltaBinaryPacked}, "name": {Bloom: pqarrow.On}}
	teams := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: text, Ordered: true}
	return written(t, &o, batchOf(t, strings.Join(rows, ","), col("id", int64s), col("name", text), col("team", teams)))
}

func TestWithoutAChangeOurFilesComeBackByteForByte(t *testing.T) {
	for _, o := range []pqarrow.WriteOptions{{}, {Codec: codecs.Zstd, PageVersion: 2, SkipChecksums: true, Metadata: map[string]string{"k": "v"}}, {SkipPageIndex: true, SkipArrowSchema: true}} {
		in := people(t, 0, o)
		out, report := rewritten(t, options{}, in)
		same(t, "report", rewrite.Report{Rows: 8, RowGroups: 2, Copied: 6}, report)
		same(t, "bytes", in.data, out.data)
	}
}

func TestOnlyWhatMustChangeIsTouched(t *testing.T) {
	in := people(t, 0, pqarrow.WriteOptions{Codec: codecs.Zstd, SkipPageIndex: true, PageVersion: 2})
	for name, c := range map[string]struct {
		options
		copied, recompressed, encoded int
	}{
		"drop":    {options{Drop: []string{"team"}, Rename: map[string]string{"id": "key"}}, 4, 0, 0},
		"indexes": {options{PageIndex: true, Bloom: []string{"id"}}, 6, 0, 0},
		"codec":   {options{ColumnCodecs: map[string]codecs.Codec{"name": codecs.Gzip}}, 4, 2, 0},
		"nulls":   {options{Nullify: []string{"name"}}, 4, 0, 2},
		"rows":    {options{Drop: []string{"team"}, Filter: where(t, "id != 6")}, 2, 0, 2},
	} {
		out, report := rewritten(t, c.options, in)
		same(t, name, []int{c.copied, c.recompressed, c.encoded}, []int{report.Copied, report.Recompressed, report.Encoded})
		same(t, name+": the first chunk", in.stored(t, 0, 0), out.stored(t, 0, 0))
		last := out.chunk(t, 1, 0)
		same(t, name+": codec", format.Zstd, last.Codec)
		same(t, name+": pages", in.chunk(t, 1, 0).EncodingStats, last.EncodingStats)
		same(t, name+": has an index", c.PageIndex, last.ColumnIndexRange().Length > 0)
		same(t, name+": has a bloom filter", c.Bloom != nil, last.BloomFilterOffset.Set)
	}
}

func TestNoRemovedValueStays(t *testing.T) {
	in := people(t, 0, pqarrow.WriteOptions{Codec: codecs.Uncompressed})
	out, _ := rewritten(t, options{Filter: where(t, "id < 6")}, in)
	for _, value := range []string{"person-6", "person-7", "team-3"} {
		same(t, value+" is in the input", true, bytes.Contains(in.data, []byte(value)))
		same(t, value+" is in the output", false, bytes.Contains(out.data, []byte(value)))
	}
	bloom, err := out.MayContain(t.Context(), 1, "name", "person-7")
	check(t, err)
	same(t, "the bloom filter may have it", false, bloom)

	// DuckDB gives the whole enum as the dictionary and the bounds of its one row, which is b.
	out, _ = rewritten(t, options{Filter: where(t, "m = 'b'")}, openPath(t, "../../testdata/cases/duckdb_enum.parquet"))
	s := out.chunk(t, 0, 0).Statistics.Value
	same(t, "bounds", "bb", string(s.MinValue)+string(s.MaxValue))
	table, err := out.ReadTable(t.Context(), nil)
	check(t, err)
	same(t, "dictionary", 1, table.Column(0).Data().Chunk(0).Data().Dictionary().Len())
}

func TestADeclaredDictionaryKeepsItsOrder(t *testing.T) {
	sizes := col("size", &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: text, Ordered: true})
	all := batchOf(t, `{"size": "S"}, {"size": "M"}, {"size": "L"}, {"size": "M"}, {"size": "S"}`, sizes)
	out, _ := rewritten(t, options{Filter: where(t, "size != 'M'")}, written(t, nil, all.NewSlice(2, 5)))
	table, err := out.ReadTable(t.Context(), nil)
	check(t, err)
	same(t, "column", "{ dictionary: [\"S\" \"L\"]\n  indices: [1 0] }", table.Column(0).Data().Chunk(0).String())
}

func TestASortOrderStaysAsFarAsItHolds(t *testing.T) {
	low, high := people(t, 0, pqarrow.WriteOptions{}), people(t, 8, pqarrow.WriteOptions{})
	for name, c := range map[string]struct {
		options
		inputs []file
		want   []format.SortingColumn
	}{
		"reordered":         {options{Columns: []string{"name", "id"}}, []file{low}, []format.SortingColumn{{ColumnIdx: 1}, {}}},
		"second key gone":   {options{Nullify: []string{"name"}}, []file{low}, []format.SortingColumn{{}}},
		"first key gone":    {options{Drop: []string{"id"}}, []file{low}, nil},
		"merged in order":   {options{MergeRows: 16}, []file{low, high}, []format.SortingColumn{{}, {ColumnIdx: 1}}},
		"merged, with ties": {options{MergeRows: 16}, []file{low, people(t, 7, pqarrow.WriteOptions{})}, []format.SortingColumn{{}}},
		"merged in another": {options{MergeRows: 16}, []file{high, low}, nil},
	} {
		out, _ := rewritten(t, c.options, c.inputs...)
		same(t, name, c.want, out.Pages().Metadata().RowGroups[0].SortingColumns)
	}
}

func TestEncryptionStaysUnlessItIsChanged(t *testing.T) {
	how := &pages.Encryption{Footer: key("one"), Columns: map[string]pages.Key{"name": key("two")}, PlaintextFooter: true, AADPrefix: []byte("people")}
	in := people(t, 0, pqarrow.WriteOptions{Codec: codecs.Uncompressed, Encryption: how})
	out, report := rewritten(t, options{Rename: map[string]string{"name": "who"}}, in)
	same(t, "copied", 6, report.Copied)
	same(t, "in the clear", false, bytes.Contains(out.data, []byte("person-")))
	got, err := out.Pages().Encryption(out.Pages().Schema().Leaves)
	check(t, err)
	how.Columns = map[string]pages.Key{"who": key("two")}
	same(t, "encryption", how, got)

	out, _ = rewritten(t, options{Decrypt: true}, in)
	same(t, "decrypted", people(t, 0, pqarrow.WriteOptions{Codec: codecs.Uncompressed}).data, out.data)
	_, _, err = try(t, options{}, in, out)
	failsWith(t, err, "not encrypted as the first input is")
}

func TestOtherWritersFaultsAreNotCarriedOver(t *testing.T) {
	paths, err := filepath.Glob("../../testdata/cases/*.parquet")
	check(t, err)
	same(t, "files", 11, len(paths))
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			in := openPath(t, path)
			want := in.all(t)
			for _, o := range []options{{}, {PageIndex: true}, {Codec: codecs.Gzip}} {
				out, _ := rewritten(t, o, in)
				same(t, "rows", "", arrowtest.Diff(want, out.all(t)))
			}
		})
	}
}

func TestWhatIsSaidOfAColumnFollowsItsName(t *testing.T) {
	in := written(t, &pqarrow.WriteOptions{Metadata: map[string]string{
		"geo":    `{"columns":{"shape":{"covering":{"bbox":{"xmin":["box","x"]}},"encoding":"WKB"}},"primary_column":"shape"}`,
		"pandas": `{"columns":[{"field_name":"shape","name":"shape","numpy_type":"object","pandas_type":"bytes"}],"index_columns":["shape"]}`,
		"old":    "1",
	}}, batchOf(t, `{}`, col("shape", arrow.BinaryTypes.Binary), col("box", arrow.StructOf(col("x", int64s)))))
	out, _ := rewritten(t, options{
		Rename: map[string]string{"shape": "outline", "box.x": "box.left"}, RemoveMetadata: []string{"old"}, Metadata: map[string]string{"new": "2"},
	}, in)
	same(t, "metadata", map[string]string{
		"geo":    `{"columns":{"outline":{"covering":{"bbox":{"xmin":["box","left"]}},"encoding":"WKB"}},"primary_column":"outline"}`,
		"pandas": `{"columns":[{"field_name":"outline","name":"outline","numpy_type":"object","pandas_type":"bytes"}],"index_columns":["outline"]}`,
		"new":    "2",
	}, out.schema(t).Metadata().ToMap())
}

// The specification takes a repeated group of one field for a list's middle level, unless it is named array.
func TestAListOfTwoLevelsStaysAListOfStructs(t *testing.T) {
	field := func(name string, r format.Repetition, children int32) format.SchemaElement {
		e := format.SchemaElement{Name: name, RepetitionType: format.Some(r), NumChildren: format.Some(children)}
		e.Type = format.Optional[format.Type]{Value: format.Int32, Set: children == 0}
		return e
	}
	list := field("l", format.Required, 1)
	list.ConvertedType = format.Some(format.ConvertedList)
	page := forge.DataPage(1, format.Plain, forge.Prefixed(forge.Run(1, 0)), forge.Prefixed(forge.Run(1, 1)), []byte{7, 0, 0, 0})
	in := forge.New(1, []format.SchemaElement{list, field("element", format.Repeated, 2), field("x", format.Required, 0), field("y", format.Required, 0)}, page)
	out, _ := rewritten(t, options{Drop: []string{"l.y"}}, open(t, in.Bytes()))
	same(t, "rows", [][]any{{[]any{[]any{int64(7)}}}}, out.all(t))
}
