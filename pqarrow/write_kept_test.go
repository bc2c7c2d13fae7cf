package pqarrow_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
)

func TestAKeptDictionaryIsWrittenAsItsValuesWouldBe(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, value := range map[string]func(i int) string{
		"few":    func(i int) string { return fmt.Sprint(i % 7) },
		"unique": func(i int) string { return fmt.Sprintf("value %08d", i) },
		"long":   func(int) string { return fmt.Sprint(random.IntN(90), strings.Repeat("x", 700)) },
		"mixed":  func(i int) string { return fmt.Sprint(max(i, 1500)) },
	} {
		// Small row groups stand for the many files of a compaction.
		small := &pqarrow.WriteOptions{RowGroupRows: 250, Dictionary: pqarrow.On}
		f := fileOfBytes(t, encoded(t, small, batchOfArrays(stringsBy(4000, value), int64sBy(4000, counting))))
		kept := batchesRead(t, f, pqarrow.ReadOptions{Dictionaries: pqarrow.KeepAll})
		dense := batchesRead(t, f, pqarrow.ReadOptions{Dictionaries: pqarrow.Declared})
		expectEqual(t, "type read", arrow.DICTIONARY, kept[0].Column(0).DataType().ID())
		for _, options := range []*pqarrow.WriteOptions{
			nil, {DictionaryBytes: 4000, PageBytes: 3000, RowGroupBytes: 40_000}, {Dictionary: pqarrow.On, PageRows: 100, DictionaryBytes: 9000},
		} {
			if !bytes.Equal(encoded(t, options, dense...), encoded(t, options, kept...)) {
				t.Errorf("%s, %+v: the file differs from that of the dense column", name, options)
			}
		}
	}
}

func TestDropUnusedEntriesKeepsTheOrderOfTheRest(t *testing.T) {
	const entries = `["z", "erased", "y", "x"]`
	batches := []arrow.RecordBatch{
		dictionaryBatch(t, categories(true), entries, `[3, null, 3]`),
		dictionaryBatch(t, categories(true), entries, `[0, 2, 3]`),
	}
	data := encoded(t, &pqarrow.WriteOptions{DropUnusedEntries: true, PageRows: 2}, batches...)
	expectEqual(t, "entries", [][]string{{"z", "y", "x"}}, openStored(t, data).dictionaries())
	expectEqual(t, "rows", arrowtest.Rows(batches...), arrowtest.Rows(batchesRead(t, fileOfBytes(t, data), pqarrow.ReadOptions{})...))
	expectEqual(t, "without the option", [][]string{{"z", "erased", "y", "x"}}, storeBatches(t, nil, batches...).dictionaries())
}

func TestDroppedEntriesAreNotListedInTheSchema(t *testing.T) {
	column := dictionaryBatch(t, categories(true), `["kept", "erased"]`, `[0]`).Column(0)
	for _, key := range []string{"_PL_ENUM_VALUES", "_PL_ENUM_VALUES2"} {
		enum := arrow.Field{Name: "e", Type: column.DataType(), Metadata: arrow.NewMetadata([]string{key, "unit"}, []string{"4;kept6;erased", "m"})}
		nested, err := array.NewStructArrayWithFields([]arrow.Array{column}, []arrow.Field{enum})
		succeed(t, err)
		s := arrow.NewSchema([]arrow.Field{enum, {Name: "s", Type: nested.DataType()}}, nil)
		for drop, want := range map[bool][]string{false: {key, "unit"}, true: {"unit"}} {
			data := encoded(t, &pqarrow.WriteOptions{DropUnusedEntries: drop}, array.NewRecordBatch(s, []arrow.Array{column, nested}, 1))
			read := batchesRead(t, fileOfBytes(t, data), pqarrow.ReadOptions{})[0].Schema()
			expectEqual(t, "keys of the column", want, read.Field(0).Metadata.Keys())
			expectEqual(t, "keys inside the struct", want, read.Field(1).Type.(*arrow.StructType).Field(0).Metadata.Keys())
		}
	}
}

func TestDropUnusedEntriesChangesNoValue(t *testing.T) {
	for seed := range uint64(150) {
		g := arrowtest.New(seed, memory.DefaultAllocator)
		batch := g.Batch(g.Schema(), 40).NewSlice(5, int64(5+g.IntN(30)))
		data := encoded(t, &pqarrow.WriteOptions{DropUnusedEntries: true, PageRows: 4}, batch)
		if diff := arrowtest.Diff(arrowtest.Rows(batch), arrowtest.Rows(batchesRead(t, fileOfBytes(t, data), pqarrow.ReadOptions{})...)); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
	}
}

// tenantsFile has the strings of the tenants a and b in each kind of container.
func tenantsFile(t *testing.T) *pqarrow.File {
	t.Helper()
	text := arrow.BinaryTypes.String
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "tenant", Type: text},
		{Name: "view", Type: arrow.BinaryTypes.StringView, Nullable: true},
		{Name: "s", Type: arrow.StructOf(arrow.Field{Name: "required", Type: text}), Nullable: true},
		{Name: "l", Type: arrow.ListOf(text), Nullable: true},
		{Name: "m", Type: arrow.MapOf(arrow.PrimitiveTypes.Int8, text), Nullable: true},
	}, nil)
	row := `{"tenant": "T", "view": "long secret of T", "s": {"required": "secret of T"}, "l": ["secret of T"], "m": [{"key": 1, "value": "secret of T"}]}`
	rows := strings.ReplaceAll(row, "T", "b") + `, {"tenant": "a"}, ` + strings.ReplaceAll(row, "T", "a")
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader("["+rows+strings.Repeat(", "+rows, 9)+"]"))
	succeed(t, err)
	return fileOfBytes(t, encoded(t, &pqarrow.WriteOptions{Dictionary: pqarrow.On}, batch))
}

func TestTrimmedBatchesHoldNoOtherRowsValues(t *testing.T) {
	f := tenantsFile(t)
	filter, err := pqarrow.ParseFilter("tenant = 'a'")
	succeed(t, err)
	for name, options := range map[string]pqarrow.ReadOptions{
		"filter":     {Filter: filter, BatchRows: 4},
		"window":     {Offset: 1, Limit: 2},
		"only nulls": {Rows: []pqarrow.RowRange{{From: 1, To: 2}}},
	} {
		want := arrowtest.Rows(batchesRead(t, f, options)...)
		mem := memory.NewCheckedAllocator(pqarrow.NewRecyclingAllocator())
		options.Allocator = mem
		source, err := f.NewReader(t.Context(), &options)
		succeed(t, err)
		reader := pqarrow.TrimDictionaries(source, nil)
		source.Release()

		var stream bytes.Buffer
		var got [][]any
		w := ipc.NewWriter(&stream, ipc.WithSchema(reader.Schema()))
		for reader.Next() {
			succeed(t, arrowtest.ValidateBatch(reader.RecordBatch()))
			succeed(t, w.Write(reader.RecordBatch()))
			got = append(got, arrowtest.Rows(reader.RecordBatch())...)
		}
		succeed(t, reader.Err())
		succeed(t, w.Close())
		expectEqual(t, name, want, got)
		expectEqual(t, name+": b's strings", 0, strings.Count(stream.String(), "secret of b"))
		if name == "filter" {
			expectEqual(t, "a's strings, once for each column", 4, strings.Count(stream.String(), "secret of a"))
		}
		reader.Release()
		mem.AssertSize(t, 0)
	}
}
