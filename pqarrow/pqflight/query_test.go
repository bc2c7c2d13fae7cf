package pqflight_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc/codes"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow/pqflight"
	"github.com/chevron/chevron/pqarrow/pqstruct"
)

func TestQueriesWindowNumberAndAggregate(t *testing.T) {
	c := serve(t, sampleDir(t), pqflight.Options{SplitBytes: 1})
	for query, want := range map[string]struct {
		rows             string
		total, endpoints int
	}{
		`"offset": 249, "limit": 2`:                                            {"[[249 Oslo 2020] [250 Lima 2021]]", 2, 1},
		`"offset": 999, "limit": 2, "columns": ["id"]`:                         {"[[999]]", 1, 1},
		`"offset": 2000`:                                                       {"[]", 0, 1},
		`"limit": 0`:                                                           {"[]", 0, 1},
		`"limit": 1, "where": "year > 2021 and id > 600"`:                      {"[[601 Lima 2022]]", -1, 1},
		`"row_index": "n", "columns": [], "where": "id in (3, 900)"`:           {"[[3] [900]]", -1, 4},
		`"aggregates": ["count(*)", "max(city)"], "where": "id < 7"`:           {"[[7 Pune]]", 1, 1},
		`"aggregates": ["min(id)"], "group_by": ["year"], "where": "id > 700"`: {"[[2022 701] [2023 750]]", -1, 1},
		`"aggregates": ["min(id)"], "group_by": ["year"], "where": "id < 0"`:   {"[]", -1, 1},
	} {
		info := c.info(t, command(`{"path": "years", `+query+`}`))
		if got := fmt.Sprint(c.redeem(t, info)); got != want.rows || int(info.TotalRecords) != want.total || len(info.Endpoint) != want.endpoints {
			t.Errorf("%s: got %s, counted as %d, in %d endpoints; want %v", query, got, info.TotalRecords, len(info.Endpoint), want)
		}
	}
	for query, words := range map[string]string{
		`"limit": -1`:                                    "negative",
		`"dictionaries": "none"`:                         `"declared"`,
		`"row_index": "id"`:                              "has that name",
		`"group_by": ["year"]`:                           "at least one",
		`"aggregates": ["sum(id)"]`:                      "count",
		`"aggregates": ["count(*)"], "limit": 1`:         "cannot go with",
		`"aggregates": ["count(*)"], "group_by": ["id"]`: "partition",
	} {
		_, err := c.get(t.Context(), `{"path": "years", `+query+`}`)
		wantCode(t, err, codes.InvalidArgument, words)
	}
}

func TestAQueryChoosesItsDictionaries(t *testing.T) {
	c := serve(t, sampleDir(t), pqflight.Options{SplitBytes: 1})
	for mode, want := range map[string]arrow.Type{"": arrow.DICTIONARY, "strings": arrow.DICTIONARY, "declared": arrow.STRING} {
		info := c.info(t, command(fmt.Sprintf(`{"path": "trips.parquet", "dictionaries": %q}`, mode)))
		sameRows(t, arrowtest.Rows(trips(0, 1000)), c.redeem(t, info))
		if got := c.mustGet(t, string(info.Endpoint[1].Ticket.Ticket)).schema.Field(1).Type; got.ID() != want {
			t.Errorf("%q gives %v", mode, got)
		}
	}
	if entries := c.mustGet(t, `{"path": "trips.parquet", "limit": 1}`).batches[0].Column(1).Data().Dictionary().Len(); entries != 1 {
		t.Errorf("one row came with %d entries", entries)
	}
}

func TestPutAppendsToADataset(t *testing.T) {
	dir := t.TempDir()
	c := serve(t, dir, pqflight.Options{Writable: true})
	receipt, err := finishPut(c.startPut(t.Context(), t, command(`{"path": "t", "append": true, "partition_by": ["city"]}`), encodeTrips(t, 30)))
	if check(t, err); !strings.HasPrefix(receipt, `{"rows":30,`) || !strings.HasSuffix(receipt, `"files":3}`) {
		t.Errorf("got the receipt %s", receipt)
	}
	check(t, c.put(t, command(`{"path": "t", "append": true}`), encodeTrips(t, 2)))
	before := filesIn(t, dir)

	for target, words := range map[string]string{
		`"t", "append": true, "partition_by": ["id"]`: `partitioned by ["city"]`,
		`"t", "partition_by": ["city"]`:               `"append": true`,
		`"t", "append": true, "replace": true`:        `no "replace"`,
		`"u", "append": true, "partition_by": ["x"]`:  `"x"`,
		`"u.parquet", "append": true`:                 "folder",
		`".git/u", "append": true`:                    "folder",
		`"/u", "append": true`:                        "below the root",
	} {
		wantCode(t, c.put(t, command(`{"path": `+target+`}`), encodeTrips(t, 2)), codes.InvalidArgument, words)
	}
	names := trips(0, 2).Column(1)
	swapped := array.NewRecordBatch(arrow.NewSchema([]arrow.Field{{Name: "id", Type: arrow.BinaryTypes.String}, tripSchema.Field(1)}, nil), []arrow.Array{names, names}, 2)
	wantCode(t, c.put(t, command(`{"path": "t", "append": true}`), encode(t, []arrow.RecordBatch{swapped})), codes.InvalidArgument, "the upload")
	broken := append(encodeTrips(t, 30), &flight.FlightData{DataHeader: []byte("no message")})
	wantCode(t, c.put(t, command(`{"path": "t", "append": true}`), broken), codes.InvalidArgument, "")

	wantFiles(t, dir, before...)
	if got := fmt.Sprint(c.mustGet(t, `{"path": "t", "aggregates": ["count(*)"], "group_by": ["city"]}`).rows()); got != "[[Lima 11] [Oslo 11] [Pune 10]]" {
		t.Errorf("the dataset has %s", got)
	}
}

func TestAHandshakeTradesThePasswordForTheToken(t *testing.T) {
	for token, password := range map[string]string{"open:sesame": "open:sesame", "": "anything"} {
		c := serve(t, sampleDir(t), pqflight.Options{Token: token})
		ctx, err := c.AuthenticateBasicToken(context.Background(), "anyone", password)
		check(t, err)
		_, err = c.get(ctx, `{"path": "trips.parquet"}`)
		check(t, err)
	}
	_, err := serve(t, t.TempDir(), pqflight.Options{Token: "sesame"}).AuthenticateBasicToken(t.Context(), "sesame", "wrong")
	wantCode(t, err, codes.Unauthenticated, "password")
}

func TestAStreamReadsAsStructs(t *testing.T) {
	type trip struct {
		ID   int64  `parquet:"id"`
		City string `parquet:"city"`
	}
	stream, err := serve(t, sampleDir(t), pqflight.Options{}).DoGet(t.Context(), &flight.Ticket{Ticket: []byte(`{"path": "trips.parquet"}`)})
	check(t, err)
	batches, err := flight.NewRecordReader(stream)
	check(t, err)
	defer batches.Release()
	var got [][]any
	for row, err := range pqstruct.Rows[trip](t.Context(), batches) {
		check(t, err)
		got = append(got, []any{row.ID, row.City})
	}
	sameRows(t, arrowtest.Rows(trips(0, 1000)), got)
}
