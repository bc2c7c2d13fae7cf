package pqarrow_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/pqarrow"
)

var (
	int32Type, textType = arrow.PrimitiveTypes.Int32, arrow.BinaryTypes.String
	itemType            = arrow.StructOf(arrow.Field{Name: "sku", Type: textType, Nullable: true}, arrow.Field{Name: "n", Type: int32Type, Nullable: true})
)

// nestedCases each have one column, a, and the rows that pass some filters.
var nestedCases = []struct {
	dataType arrow.DataType
	rows     string
	passing  map[string]string
}{
	{arrow.ListOf(textType), `[["x", "y"], ["y", null], [], null, [null, "X"]]`, map[string]string{
		"'x' in a": "0", "'x' not in a": "124", "any(a, item is null)": "14", "any(a, true)": "014", "not any(a, false)": "0124",
		"any(a, element ilike 'x')": "04", "any(a, a != 'y')": "04", "not any(a, item ~ '[xy]')": "24", "'x' in a or a is null": "03",
	}},
	{arrow.LargeListOf(itemType), `[[{"sku": "a", "n": 1}, {"sku": "b", "n": 2}], [{"sku": "a", "n": 2}], [null], [{"n": 2}]]`, map[string]string{
		"any(a, sku = 'a' and n > 1)": "1", "any(a, sku = 'a') and any(a, n > 1)": "01", "not any(a, sku != 'a')": "123",
		"any(a, item is null)": "2", "any(a, sku is null)": "23",
	}},
	{arrow.MapOf(textType, int32Type), `[[{"key": "k", "value": 1}], [{"key": "j", "value": 1}], null, [{"key": "k"}], [{"key": "k", "value": 1}, {"key": "k", "value": 2}]]`, map[string]string{
		"a['k'] = 1": "0", "a['k'] != 1": "4", "not a['k'] = 1": "4", "a['k'] is null": "123", "a['k'] is not null": "04",
		"'k' in a": "034", "'k' not in a": "1", "any(a, key < 'k' and value = 1)": "1", "a['k'] = 2 or a['j'] = 1": "14",
	}},
	{arrow.MapOf(int32Type, arrow.MapOf(textType, itemType)), `[[{"key": 1, "value": [{"key": "k", "value": {"n": 5}}]}], [{"key": 1}], [{"key": 2, "value": []}]]`, map[string]string{
		"a[1]['k'].n = 5": "0", "a[1]['k'] is null": "12", "'k' not in a[2]": "2", "any(a[1], value.n > 4)": "0", "a[1.5] is null": "012",
	}},
	{arrow.ListOf(arrow.FixedSizeListOf(2, int32Type)), `[[[1, 2], [3, 4]], [null, [2, 3]], []]`, map[string]string{
		"any(a, 2 in item and 3 in item)": "1", "any(a, 2 not in item)": "0",
	}},
	{arrow.Null, `[null, null]`, map[string]string{"1 not in a": "", "a['k'].x is null": "01", "any(a, x = 1) or a is null": "01"}},
	{textType, `["Ärger", "äRGER", "arger", "a\nb", null]`, map[string]string{
		"a ilike 'är%'": "01", "a not ilike '_RGER'": "3", "a ~ '^a'": "23", "a !~ 'ger$'": "13", "a ~ '(?m)^b'": "3", "a ~ '^ab?r'": "2",
	}},
	{arrow.BinaryTypes.Binary, `["w4Q=", "w6Q=", "QQ=="]`, map[string]string{"a ilike 'Ä'": "0", "a ilike 'a'": "2"}},
}

func passingRows(t *testing.T, f *pqarrow.File, options *pqarrow.ReadOptions) (digits string) {
	t.Helper()
	options.RowIndex = "row"
	for _, row := range filteredRows(t, f, *options) {
		digits += fmt.Sprint(row[len(row)-1])
	}
	return digits
}

func TestWhatNestedFiltersAndPatternsMean(t *testing.T) {
	for _, c := range nestedCases {
		for _, pageRows := range []int{1, 100} {
			f := fileOfJSON(t, c.dataType, pqarrow.WriteOptions{PageRows: pageRows}, c.rows)
			for text, want := range c.passing {
				expectEqual(t, text, want, passingRows(t, f, where(t, text)))
			}
		}
	}
}

func FuzzNestedFilter(f *testing.F) {
	for _, c := range nestedCases {
		for text := range c.passing {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		filter, err := pqarrow.ParseFilter(text)
		if err != nil {
			return
		}
		for _, c := range nestedCases {
			batch := batchOfArrays(parsedArray(t, c.dataType, c.rows))
			pruned := fileOfBytes(t, encoded(t, &pqarrow.WriteOptions{PageRows: 1, RowGroupRows: 2}, batch))
			if _, err := pruned.Schema(t.Context(), &pqarrow.ReadOptions{Filter: filter}); err == nil {
				whole := fileOfBytes(t, encoded(t, &pqarrow.WriteOptions{Columns: map[string]pqarrow.ColumnOptions{"a": {Statistics: pqarrow.Off}}}, batch))
				expectEqual(t, text, passingRows(t, whole, &pqarrow.ReadOptions{Filter: filter}), passingRows(t, pruned, where(t, filter.String())))
			}
		}
	})
}

func TestNestedFiltersSayWhatIsWrong(t *testing.T) {
	list, items, entries := nestedCases[0], nestedCases[1], nestedCases[2]
	for text, c := range map[string]struct {
		dataType    arrow.DataType
		rows, words string
	}{
		"1 in a":            {list.dataType, list.rows, "type utf8 expects"},
		"a['k'] = 1":        {list.dataType, list.rows, "is not a map"},
		"any(a, x = 1)":     {list.dataType, list.rows, "write item"},
		"any(a, sk = 1)":    {items.dataType, items.rows, `in "a": no column is named "sk"; nearest: "sku"`},
		"a.sku = 'a'":       {items.dataType, items.rows, "with any(list"},
		"a = 1":             {list.dataType, list.rows, `a value before "in"`},
		"a != 1":            {entries.dataType, entries.rows, "a key in brackets"},
		"a[1] = 1":          {entries.dataType, entries.rows, `position 1, column "a"`},
		"a['k'].x = 1":      {entries.dataType, entries.rows, `"x"`},
		"1 in a['k']":       {entries.dataType, entries.rows, "type int32 is not a list"},
		"any(a, key ~ '(')": {entries.dataType, entries.rows, "missing closing )"},
	} {
		_, err := fileOfJSON(t, c.dataType, pqarrow.WriteOptions{}, c.rows).NewReader(t.Context(), where(t, text))
		expectError(t, err, c.words)
	}
}

func TestLeavesThatDisagreeOnAListAreAnError(t *testing.T) {
	store := func(rows string) []byte {
		options := &pqarrow.WriteOptions{Codec: codecs.Uncompressed, Dictionary: pqarrow.Off, SkipChecksums: true}
		return encoded(t, options, batchOfArrays(parsedArray(t, arrow.ListOf(itemType), rows)))
	}
	const x, y = `{"sku": "x", "n": 1}`, `{"sku": "y", "n": 2}`
	spliced, other := store(`[[`+x+`, `+y+`], [`+x+`]]`), store(`[[`+x+`], [`+y+`, `+x+`]]`)
	at := openStored(t, other).chunk(0, 1).Range()
	copy(spliced[at.Offset:], other[at.Offset:][:at.Length])
	options := where(t, "any(a, sku = 'y' and n = 2)")
	options.Columns = []string{}
	_, err := fileOfBytes(t, spliced).ReadTable(t.Context(), options)
	expectError(t, err, `the fields of "a" disagree`)
}

// tracesFile has four row groups of ten pages of ten rows. Row i has:
//
//	a = [{sku: "ant", n: i}, {sku: "zebra" or in row 255 "moth", n: i}], with a dictionary for sku
//	b = {"k": 2 * (i%100*4 + i/100)}, and "rare" in row 123, with a bloom filter for the values
func tracesFile(t *testing.T) *pqarrow.File {
	var items, entries []string
	for i := range 400 {
		sku, rare := map[bool]string{true: "moth", false: "zebra"}[i == 255], map[bool]string{true: `, {"key": "rare"}`}[i == 123]
		items = append(items, fmt.Sprintf(`[{"sku": "ant", "n": %d}, {"sku": %q, "n": %[1]d}]`, i, sku))
		entries = append(entries, fmt.Sprintf(`[{"key": "k", "value": %d}%s]`, 2*(i%100*4+i/100), rare))
	}
	return fileOfBytes(t, encoded(t, &pqarrow.WriteOptions{RowGroupRows: 100, PageRows: 10, Dictionary: pqarrow.Off, Columns: map[string]pqarrow.ColumnOptions{
		"b.value": {BloomRate: 1e-6}, "a.sku": {Dictionary: pqarrow.On},
	}}, batchOfArrays(
		parsedArray(t, arrow.ListOf(itemType), "["+strings.Join(items, ",")+"]"),
		parsedArray(t, arrow.MapOf(textType, int32Type), "["+strings.Join(entries, ",")+"]"))))
}

func TestNestedFiltersPruneAndReadOnlyTheirLeaves(t *testing.T) {
	f := tracesFile(t)
	const none, bounds, bloom, dictionary, index = pqarrow.NotPruned, pqarrow.ByBounds, pqarrow.ByBloom, pqarrow.ByDictionary, pqarrow.ByPageIndex
	type summary struct {
		By               []pqarrow.Stage
		Kept, Rows, Load int64
	}
	// The page after a list's last is loaded too, to see where the list ends.
	for text, want := range map[string]summary{
		"any(a, n = 125)":                  {[]pqarrow.Stage{bounds, index, bounds, bounds}, 10, 1, 2},
		"any(a, sku ilike 'M%')":           {[]pqarrow.Stage{dictionary, dictionary, none, dictionary}, 100, 1, 10},
		"any(a, sku = 'moth' and n > 249)": {[]pqarrow.Stage{bounds, bounds, index, dictionary}, 50, 1, 10},
		"b['k'] = 402":                     {[]pqarrow.Stage{bloom, index, bloom, bloom}, 10, 1, 4},
		"'rare' in b":                      {[]pqarrow.Stage{bounds, index, bounds, bounds}, 10, 1, 2},
		"b['rare'] is null":                {[]pqarrow.Stage{none, none, none, none}, 400, 400, 4},
		"not any(a, n < 10)":               {[]pqarrow.Stage{none, none, none, none}, 400, 390, 40},
	} {
		options := where(t, text)
		e, err := f.Explain(t.Context(), options)
		succeed(t, err)
		options.Columns, options.Counters = []string{}, new(pqarrow.Counters)
		got := summary{Rows: int64(len(filteredRows(t, f, *options))), Load: options.Counters.PagesRead()}
		for _, plan := range e.RowGroups {
			got.By, got.Kept = append(got.By, plan.PrunedBy), got.Kept+plan.Kept
		}
		expectEqual(t, text, want, got)
	}
}

func TestBuildersGatherValuesAndFilters(t *testing.T) {
	type id int16
	x := pqarrow.Col("x")
	for want, filter := range map[string]pqarrow.Filter{
		"x in (1, 2, 3)":                  x.In([]id{1, 2}, 3),
		"x in ('a', x'01', x'02')":        x.In([]string{"a"}, []byte{1}, [][]byte{{2}}),
		"x in ()":                         x.In([]float64(nil)),
		"false":                           pqarrow.AnyOf(),
		"true":                            pqarrow.AllOf(),
		"x = 1 or (x > 2 and x < 3)":      pqarrow.AnyOf(x.Eq(1), pqarrow.AllOf(x.Gt(2), x.Lt(3))),
		"any(x['k'].a.b, item like 'a%')": x.Key("k").Field("a").Field("b").Any(pqarrow.Col("item").HasPrefix("a")),
	} {
		expectEqual(t, "the filter", want, filter.String())
	}
	_, err := tracesFile(t).NewReader(t.Context(), &pqarrow.ReadOptions{Filter: pqarrow.Col("b").Key(nil).Eq(1)})
	expectError(t, err, `column "b"`, "null")
}

func TestAPredicateRunsBeforeOtherColumnsAreDecoded(t *testing.T) {
	f := fileOfBytes(t, prunableBytes(t))
	var seen atomic.Int64
	options := pqarrow.ReadOptions{Columns: []string{"a"}, Filter: pqarrow.Col("a").Between(200, 299), Counters: new(pqarrow.Counters)}
	options.Predicate = &pqarrow.Predicate{Columns: []string{"c"}, Keep: func(batch arrow.RecordBatch, keep []bool) error {
		seen.Add(batch.NumRows())
		for i := range keep {
			keep[i] = batch.Column(0).(*array.String).Value(i) == "moth"
		}
		return nil
	}}
	expectEqual(t, "rows", [][]any{{int64(255)}}, filteredRows(t, f, options))
	expectEqual(t, "rows seen, and pages", []int64{100, 1 + 10 + 1}, []int64{seen.Load(), options.Counters.PagesRead()})

	first := &pqarrow.Predicate{Keep: func(_ arrow.RecordBatch, keep []bool) error {
		keep[0] = true
		return nil
	}}
	expectEqual(t, "rows without columns", 4, len(filteredRows(t, f, pqarrow.ReadOptions{Predicate: first})))

	refusal := errors.New("not today")
	options.Predicate.Keep = func(arrow.RecordBatch, []bool) error { return refusal }
	if _, err := f.ReadTable(t.Context(), &options); !errors.Is(err, refusal) {
		t.Errorf("got %v", err)
	}
	options.Predicate.Columns = []string{"z"}
	_, err := f.ReadTable(t.Context(), &options)
	expectError(t, err, "Predicate", `"z"`)
	_, err = f.ReadTable(t.Context(), &pqarrow.ReadOptions{Deleted: []int64{-1}})
	expectError(t, err, "Deleted", "-1")
}

func TestAnyReaderCanBeMarkedRemote(t *testing.T) {
	src := bytes.NewReader(prunableBytes(t))
	requests := func(r io.ReaderAt, remote bool) int64 {
		f, err := pqarrow.NewFile(t.Context(), r, src.Size(), &pqarrow.OpenOptions{Remote: remote})
		succeed(t, err)
		options := pqarrow.ReadOptions{Counters: new(pqarrow.Counters), RowGroups: []int{1}, Columns: []string{"a", "c"}}
		expectEqual(t, "rows", 100, len(filteredRows(t, f, options)))
		return options.Counters.Requests()
	}
	expectEqual(t, "requests for two chunks", []int64{2, 1, 1}, []int64{requests(src, false), requests(src, true), requests(requested{src}, false)})
}
