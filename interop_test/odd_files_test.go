package interop

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/interop_test/internal/peer"
	"github.com/chevron/chevron/pqarrow"
)

func TestDuckDBsNullArrays(t *testing.T) {
	for _, version := range []string{"v1", "v2"} {
		path := scratch(t, "arrays.parquet")
		tell(t, peer.Engines, "odd_files.write_arrays", path, version)
		want := duckDB.read(t, path)
		inEveryMode(t, path, want)
		for _, column := range []string{"flat", "twice", "in_struct.a", "in_map", "long"} {
			for _, condition := range []string{column + " is null", column + " is not null"} {
				filter, err := pqarrow.ParseFilter(condition)
				check(t, err)
				if got, want := read(t, path, pqarrow.ReadOptions{Filter: filter}).NumRows(), len(duckDB.passing(t, path, condition)); got != int64(want) {
					t.Errorf("%s has %d rows, want %d", condition, got, want)
				}
			}
		}
	}
}

func TestSparksLegacyCalendar(t *testing.T) {
	for _, c := range []struct {
		zone, timestampType string
		dictionary          bool
	}{
		{"UTC", "INT96", true},
		{"UTC", "TIMESTAMP_MICROS", false},
		{"UTC", "TIMESTAMP_MILLIS", true},
		{"America/Los_Angeles", "INT96", false},
		{"Asia/Kolkata", "TIMESTAMP_MICROS", true},
	} {
		t.Run(c.zone+" "+c.timestampType, func(t *testing.T) {
			path := scratch(t, "legacy.parquet")
			tell(t, peer.Spark, "legacy_calendar.write", path, c.zone, c.timestampType, c.dictionary)
			want := spark.read(t, path)
			if c.zone == "UTC" {
				inEveryMode(t, path, want)
			} else if _, err := pqarrow.ReadFile(t.Context(), path, nil); !errors.Is(err, pqarrow.ErrUnsupported) {
				t.Errorf("without a zone, got the error %v", err)
			}
			got := read(t, path, pqarrow.ReadOptions{Open: &pqarrow.OpenOptions{LegacyZone: c.zone}})
			sameValues(t, want, got)
			sameValues(t, want, spark.read(t, write(t, got, nil)))

			copied := scratch(t, "copy.parquet")
			tell(t, peer.Spark, "legacy_calendar.copy", path, copied)
			sameValues(t, want, read(t, copied, pqarrow.ReadOptions{Open: &pqarrow.OpenOptions{LegacyZone: c.zone}}))
			_, err := runChevron(t, "verify", path, copied)
			check(t, err)
		})
	}
}

func TestPyarrowTakesAStreamOfNamesThatWereNotUTF8(t *testing.T) {
	metadata := arrow.NewMetadata([]string{"keyQ"}, []string{"\xff"})
	schema := arrow.NewSchema([]arrow.Field{{Name: "nameQ", Type: arrow.StructOf(arrow.Field{Name: "innerQ", Type: arrow.PrimitiveTypes.Int8})}}, &metadata)
	table, err := array.TableFromJSON(memory.DefaultAllocator, schema, []string{`[{"nameQ": {"innerQ": 1}}]`})
	check(t, err)
	path := write(t, table, &pqarrow.WriteOptions{SkipArrowSchema: true})
	data, err := os.ReadFile(path)
	check(t, err)
	for _, name := range []string{"key", "name", "inner"} {
		data = bytes.ReplaceAll(data, []byte(name+"Q"), []byte(name+"\xe9"))
	}
	check(t, os.WriteFile(path, data, 0o600))
	got := ask[[]string](t, peer.Engines, "odd_files.names", writeIPC(t, read(t, path, pqarrow.ReadOptions{})))
	if want := []string{"name%E9", "key%E9"}; !slices.Equal(want, got) {
		t.Errorf("got %q, want %q", got, want)
	}
}
