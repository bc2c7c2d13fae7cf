package interop

import (
	"database/sql"
	"encoding/json"
	"os/exec"
	"testing"
	"time"

	"github.com/chevron/chevron/interop_test/internal/peer"
	"github.com/chevron/chevron/pqarrow/pqstruct"
)

func TestParquetGoAndChevronReadEachOthersStructs(t *testing.T) {
	python(t, peer.Engines) // the other module is fetched, so this is a live test too
	process := exec.CommandContext(t.Context(), "go", "run", "-C", "parquetgo", ".", "exchange", "-dir", t.TempDir())
	if complaint, err := process.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, complaint)
	}
}

func TestEnginesSeeTheTypesOfStructs(t *testing.T) {
	type item struct{ A, B string }
	type row struct {
		Small    int8
		Unsigned uint64
		Text     string
		Bytes    []byte
		Missing  *float32
		Null     sql.NullInt32
		At       time.Time `parquet:",timestamp(microsecond)"`
		Local    time.Time `parquet:",timestamp(millisecond:local)"`
		Day      time.Time `parquet:",date"`
		Took     time.Duration
		Cents    int64    `parquet:",decimal(2:18)"`
		Exact    string   `parquet:",decimal(4:30)"`
		ID       [16]byte `parquet:",uuid"`
		Raw      json.RawMessage
		Vector   [2]float32
		Items    []item
		Counts   map[string]int
		Tags     []string
		ByName   map[string][]item
	}
	at, path := time.Date(2024, 2, 29, 13, 14, 15, 5e8, time.UTC), scratch(t, "row.parquet")
	check(t, pqstruct.WriteFile(t.Context(), path, []row{{
		-8, 1 << 63, "é", []byte("A"), nil, sql.NullInt32{Int32: 3, Valid: true}, at, at, at, time.Second, -1250, "12345678901234567890.5",
		[16]byte{15: 1}, json.RawMessage(`{"a":1}`), [2]float32{1, 2}, []item{{"x", "y"}}, map[string]int{"k": 7},
		[]string{"a", "b"}, map[string][]item{"k": {{"x", "y"}}},
	}}, nil))
	pyarrow, duckdb := ask[map[string]string](t, peer.Engines, "described.by_pyarrow", path), ask[map[string]string](t, peer.Engines, "described.by_duckdb", path)
	for column, want := range map[string][2]string{
		"Small":    {"int8 = -8", "TINYINT = -8"},
		"Unsigned": {"uint64 = 9223372036854775808", "UBIGINT = 9223372036854775808"},
		"Text":     {"string = é", "VARCHAR = é"},
		"Bytes":    {"binary = b'A'", "BLOB = A"},
		"Missing":  {"float = None", "FLOAT = None"},
		"Null":     {"int32 = 3", "INTEGER = 3"},
		"At":       {"timestamp[us, tz=UTC] = 2024-02-29 13:14:15.500000+00:00", "TIMESTAMP WITH TIME ZONE = 2024-02-29 13:14:15.5+00"},
		"Local":    {"timestamp[ms] = 2024-02-29 13:14:15.500000", "TIMESTAMP = 2024-02-29 13:14:15.5"},
		"Day":      {"date32[day] = 2024-02-29", "DATE = 2024-02-29"},
		"Took":     {"duration[ns] = 0 days 00:00:01", "BIGINT = 1000000000"},
		"Cents":    {"decimal128(18, 2) = -12.50", "DECIMAL(18,2) = -12.50"},
		"Exact":    {"decimal128(30, 4) = 12345678901234567890.5000", "DECIMAL(30,4) = 12345678901234567890.5000"},
		"ID":       {"extension<arrow.uuid> = 00000000-0000-0000-0000-000000000001", "UUID = 00000000-0000-0000-0000-000000000001"},
		"Raw":      {`extension<arrow.json> = {"a":1}`, `JSON = {"a":1}`},
		"Vector":   {"fixed_size_list<element: float not null>[2] = [1.0, 2.0]", "FLOAT[] = [1.0, 2.0]"},
		"Items":    {"list<Items: struct<A: string not null, B: string not null> not null> = [{'A': 'x', 'B': 'y'}]", "STRUCT(A VARCHAR, B VARCHAR)[] = [{'A': x, 'B': y}]"},
		"Tags":     {"list<Tags: string not null> = ['a', 'b']", "VARCHAR[] = [a, b]"},
		"ByName":   {"map<string, list<value: struct<A: string not null, B: string not null> not null> ('ByName')> = [('k', [{'A': 'x', 'B': 'y'}])]", "MAP(VARCHAR, STRUCT(A VARCHAR, B VARCHAR)[]) = {k=[{'A': x, 'B': y}]}"},
		"Counts":   {"map<string, int64 ('Counts')> = [('k', 7)]", "MAP(VARCHAR, BIGINT) = {k=7}"},
	} {
		if got := [2]string{pyarrow[column], duckdb[column]}; got != want {
			t.Errorf("%s:\n got %q\nwant %q", column, got, want)
		}
	}
}
