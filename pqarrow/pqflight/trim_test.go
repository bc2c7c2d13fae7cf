package pqflight_test

import (
	"bytes"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/pqflight"
)

// wantEntries checks that a download has one dictionary, in its first column, of so many entries.
func wantEntries(t *testing.T, d *download, want int) {
	t.Helper()
	entries := d.batches[0].Column(0).(*array.Dictionary).Dictionary()
	if entries.Len() != want || d.dictionaries() != 1 {
		t.Errorf("got %d dictionaries, the first of %d entries, want one of %d", d.dictionaries(), entries.Len(), want)
	}
}

func TestAFilteredReadSendsOnlyItsOwnEntriesAndOnce(t *testing.T) {
	const rows, run = 300_000, 1000 // every batch brings new entries
	indices, ids := make([]int32, rows), array.NewInt64Builder(heap)
	for i := range indices {
		indices[i] = int32(i / run)
		ids.Append(int64(i))
	}
	entries, dir := texts(rows/run, rows/run, 8), t.TempDir()
	declared := batchOf(dictionaryOf(entries, indices...), ids.NewArray())
	writeFile(t, dir, "declared.parquet", declared, nil)
	writeFile(t, dir, "kept.parquet", declared, &pqarrow.WriteOptions{SkipArrowSchema: true})
	where := `"where": "` + declared.ColumnName(1) + ` >= 100000"}`
	want := arrowtest.Rows(declared.NewSlice(100_000, rows))

	plain, dropping := serve(t, dir, pqflight.Options{}), serve(t, dir, pqflight.Options{DropUnusedEntries: true})
	kept := plain.mustGet(t, `{"path": "kept.parquet", `+where)
	sameRows(t, want, kept.rows())
	wantEntries(t, kept, 200)
	wantEntries(t, plain.mustGet(t, string(plain.info(t, command(`{"path": "kept.parquet", `+where)).GetEndpoint()[0].GetTicket().GetTicket())), 200)
	wantEntries(t, plain.mustGet(t, `{"path": "declared.parquet", `+where), 300)
	wantEntries(t, dropping.mustGet(t, `{"path": "declared.parquet", `+where), 200)

	slice := declared.NewSlice(0, 2*run)
	wantEntries(t, newRelay(t, &pqflight.SendOptions{DropUnusedEntries: true}).pass(t, slice), 2)
	table, err := pqarrow.ReadFile(t.Context(), dir+"/kept.parquet", &pqarrow.ReadOptions{Limit: 3 * run})
	check(t, err)
	defer table.Release()
	reader := array.NewTableReader(table, run)
	relay := newRelay(t, nil)
	relay.readers <- reader
	wantEntries(t, relay.client.mustGet(t, ""), 3)
}

func TestDroppedEntriesAreNotListedInTheSchema(t *testing.T) {
	column, dir := dictionaryOf(texts(2, 2, 8), 0), t.TempDir()
	keys := arrow.NewMetadata([]string{"_PL_ENUM_VALUES2"}, []string{"6;secret"})
	schema := arrow.NewSchema([]arrow.Field{{Name: "e", Type: column.DataType(), Metadata: keys}}, nil)
	writeFile(t, dir, "enum.parquet", array.NewRecordBatch(schema, []arrow.Array{column}, 1), nil)
	for _, drop := range []bool{false, true} {
		const query = `{"path": "enum.parquet"}`
		client := serve(t, dir, pqflight.Options{DropUnusedEntries: drop})
		inInfo := bytes.Contains(client.info(t, command(query)).GetSchema(), []byte("secret"))
		inStream := client.mustGet(t, query).batches[0].Schema().Field(0).HasMetadata()
		if inInfo == drop || inStream == drop {
			t.Errorf("dropping %t: the list is in the info: %t, in the stream: %t", drop, inInfo, inStream)
		}
	}
}
