package pqflight_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc/codes"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/pqflight"
	"github.com/chevron/chevron/pqarrow/store"
)

func TestAnotherServerAnswersTheTickets(t *testing.T) {
	dir := sampleDir(t)
	writeFile(t, dir, "empty.parquet", trips(0, 0), nil)
	planner, replica := serve(t, dir, pqflight.Options{SplitBytes: 1}), serve(t, dir, pqflight.Options{})
	trip := func(id int64) []any { return []any{id, cities[id%3]} }
	withYear := func(id int64) []any { return append(trip(id), 2020+id/250) }
	for _, c := range []struct {
		descriptor *flight.FlightDescriptor
		from, to   int64
		row        func(id int64) []any
		endpoints  int
		total      int64
	}{
		{path("trips.parquet"), 0, 1000, trip, 10, 1000},
		{path("empty.parquet"), 0, 0, trip, 1, 0},
		{path("years"), 0, 1000, withYear, 4, 1000},
		{path("years/"), 0, 1000, withYear, 4, 1000},
		{path("years", "year=2021", "part.parquet"), 250, 500, trip, 1, 250},
		{path("years/year=202[23]"), 500, 1000, withYear, 2, 500},
		{command(`{"path": "trips.parquet", "columns": ["city"], "where": "id >= 150 and id < 420"}`),
			150, 420, func(id int64) []any { return trip(id)[1:] }, 10, -1},
		{command(`{"path": "years", "columns": ["year", "id"], "where": "year = 2021 and id > 300"}`),
			301, 500, func(id int64) []any { return []any{int64(2021), id} }, 1, -1},
		{command(`{"path": "years", "where": "year = 1999"}`), 0, 0, withYear, 1, -1},
	} {
		t.Run(c.descriptor.String(), func(t *testing.T) {
			var want [][]any
			for id := c.from; id < c.to; id++ {
				want = append(want, c.row(id))
			}
			info := planner.info(t, c.descriptor)
			sameRows(t, want, replica.redeem(t, info))
			if len(info.Endpoint) != c.endpoints || info.TotalRecords != c.total || !info.Ordered {
				t.Errorf("got %d endpoints and %d records, want %d and %d in order", len(info.Endpoint), info.TotalRecords, c.endpoints, c.total)
			}
			schema, err := replica.GetSchema(t.Context(), c.descriptor)
			if check(t, err); !bytes.Equal(schema.Schema, info.Schema) {
				t.Error("GetSchema and GetFlightInfo differ")
			}
			if c.descriptor.Cmd != nil {
				sameRows(t, want, replica.mustGet(t, string(c.descriptor.Cmd)).rows())
			}
		})
	}
}

func TestNoColumnsCountsRows(t *testing.T) {
	c := serve(t, sampleDir(t), pqflight.Options{})
	for _, name := range []string{"trips.parquet", "years"} {
		info := c.info(t, command(`{"path": "`+name+`", "columns": [], "where": "id < 333"}`))
		if rows := c.redeem(t, info); len(rows) != 333 || len(rows[0]) != 0 {
			t.Errorf("%s: got %d rows, want 333 without columns", name, len(rows))
		}
	}
}

func TestTheRootOrAFolderOfTheStoreIsADataset(t *testing.T) {
	c := serve(t, sampleDir(t), pqflight.Options{Folder: "years"})
	for _, descriptor := range []*flight.FlightDescriptor{path(), path("."), command("{}")} {
		if rows := c.redeem(t, c.info(t, descriptor)); len(rows) != 1000 || len(rows[0]) != 3 {
			t.Errorf("%v: got %d rows, want 1000 with their year", descriptor, len(rows))
		}
	}
	_, err := c.GetFlightInfo(t.Context(), path("trips.parquet"))
	wantCode(t, err, codes.NotFound, "")
}

func TestListFlightsGivesTablesAndPassesOverTheRest(t *testing.T) {
	dir := sampleDir(t)
	writeFile(t, dir, "mixed/a.parquet", trips(0, 5), nil)
	writeFile(t, dir, "mixed/deeper/b.parquet", trips(0, 7), nil)
	writeFile(t, dir, ".hidden.parquet", trips(0, 1), nil)
	for _, name := range []string{"README.md", "mixed/notes.txt", "years/_SUCCESS"} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte("this is not Parquet"), 0o666))
	}
	c := serve(t, dir, pqflight.Options{})
	for criteria, want := range map[string][]string{
		"":               {"mixed/a.parquet 5", "mixed/deeper 7", "trips.parquet 1000", "years 1000"},
		"years":          {"years/year=2020 250", "years/year=2021 250", "years/year=2022 250", "years/year=2023 250"},
		"*/*/b*.parquet": {"mixed/deeper/b.parquet 7"},
		"trips.parquet":  {"trips.parquet 1000"},
		"nothing":        nil,
	} {
		flights, err := c.list(t.Context(), criteria)
		check(t, err)
		var got []string
		for _, info := range flights {
			got = append(got, fmt.Sprint(strings.Join(info.FlightDescriptor.Path, "/"), " ", len(c.redeem(t, info))))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q (-want +got):\n%s", criteria, diff)
		}
	}
}

func TestEveryTypeArrives(t *testing.T) {
	dir := t.TempDir()
	var fields []arrow.Field
	for i, dt := range arrowtest.Types {
		fields = append(fields, arrow.Field{Name: fmt.Sprint("c", i), Type: dt, Nullable: true})
	}
	want := arrowtest.New(1, heap).Batch(arrow.NewSchema(fields, nil), 100)
	writeFile(t, dir, "types.parquet", want, &pqarrow.WriteOptions{RowGroupRows: 64})
	for _, opts := range []pqflight.Options{
		{}, {Compression: pqflight.LZ4, Dictionaries: pqarrow.KeepAll}, {Compression: pqflight.Zstd, Dictionaries: pqarrow.Declared},
	} {
		c := serve(t, dir, opts)
		sameRows(t, arrowtest.Rows(want), c.redeem(t, c.info(t, path("types.parquet"))))
	}
}

func TestADictionaryIsSentOnceForEachChunk(t *testing.T) {
	dir := t.TempDir()
	// Each chunk has several batches, and its dictionary begins as the last one's did.
	const chunkRows = 140_000
	b := array.NewStringBuilder(heap)
	for row := range 3 * chunkRows {
		b.Append(cities[row%chunkRows%(1+row/chunkRows)])
	}
	writeFile(t, dir, "cities.parquet", batchOf(b.NewArray()), &pqarrow.WriteOptions{RowGroupRows: chunkRows})
	d := serve(t, dir, pqflight.Options{}).mustGet(t, `{"path": "cities.parquet"}`)
	if dt := d.schema.Field(0).Type; dt.ID() != arrow.DICTIONARY || d.dictionaries() != 3 || len(d.batches) < 9 {
		t.Errorf("got %s in %d dictionaries and %d batches, want 3 dictionaries in 9 or more", dt, d.dictionaries(), len(d.batches))
	}
}

func TestLargeValuesAndDictionariesFitTheDefaultLimit(t *testing.T) {
	whole := &pqarrow.WriteOptions{Dictionary: pqarrow.On, DictionaryBytes: 64 << 20}
	for name, c := range map[string]struct {
		batch arrow.RecordBatch
		write *pqarrow.WriteOptions
		want  arrow.Type
	}{
		"values":       {batchOf(texts(40, 40, 300<<10)), &pqarrow.WriteOptions{Dictionary: pqarrow.Off}, arrow.STRING},
		"dictionaries": {batchOf(texts(900, 600, 10<<10), texts(900, 500, 10<<10)), whole, arrow.DICTIONARY},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			writeFile(t, dir, "large.parquet", c.batch, c.write)
			d := serve(t, dir, pqflight.Options{}).mustGet(t, `{"path": "large.parquet"}`)
			sameRows(t, arrowtest.Rows(c.batch), d.rows())
			if got := d.schema.Field(0).Type; got.ID() != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestCompressionShrinksTheStream(t *testing.T) {
	dir := t.TempDir()
	want := batchOf(texts(1000, 1000, 500))
	writeFile(t, dir, "text.parquet", want, nil)
	for _, compression := range []pqflight.Compression{pqflight.LZ4, pqflight.Zstd} {
		d := serve(t, dir, pqflight.Options{Compression: compression}).mustGet(t, `{"path": "text.parquet"}`)
		if sameRows(t, arrowtest.Rows(want), d.rows()); d.bytes > 50_000 {
			t.Errorf("scheme %d made %d bytes of 500,000", compression, d.bytes)
		}
	}
}

func TestSplitsGrowUntilTheirTicketsFitAMessage(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "trips.parquet", trips(0, 100), &pqarrow.WriteOptions{RowGroupRows: 5})
	c := serve(t, dir, pqflight.Options{SplitBytes: 1})
	// The answer repeats the descriptor, so this one leaves little room.
	info := c.info(t, command(`{"path": "trips.parquet"}`+strings.Repeat(" ", 4<<20-2500)))
	if sameRows(t, arrowtest.Rows(trips(0, 100)), c.redeem(t, info)); len(info.Endpoint) < 2 || len(info.Endpoint) >= 20 {
		t.Errorf("got %d endpoints, want several but not one for each of 20 row groups", len(info.Endpoint))
	}
}

func TestAThousandFilesShareTickets(t *testing.T) {
	one, err := os.ReadFile(filepath.Join(sampleDir(t), "years/year=2020/part.parquet"))
	check(t, err)
	files := fstest.MapFS{}
	for i := range 1100 {
		files[fmt.Sprintf("n=%04d.parquet", i)] = &fstest.MapFile{Data: one}
	}
	c := dial(t, listen(t, newService(t, store.FS(files), pqflight.Options{})))
	info := c.info(t, command(`{"columns": ["id"], "where": "id = 7"}`))
	sameRows(t, slices.Repeat([][]any{{int64(7)}}, 1100), c.redeem(t, info))
	if size := len(info.Endpoint[0].Ticket.Ticket); len(info.Endpoint) != 2 || size > 20<<10 {
		t.Errorf("got %d tickets, the first of %d bytes; want two small ones", len(info.Endpoint), size)
	}
}
