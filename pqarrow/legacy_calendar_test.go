package pqarrow_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/internal/testkit/forge"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/verify"
	"github.com/chevron/chevron/thriftlite/format"
)

const secondsInDay = 86_400

// legacyFile has one column, a, and Spark's keys without their prefix, as "key=value".
func legacyFile(t *testing.T, dt arrow.DataType, values []int64, write pqarrow.WriteOptions, open pqarrow.OpenOptions, keys string) *pqarrow.File {
	t.Helper()
	column := parsedArray(t, dt, strings.ReplaceAll(fmt.Sprint(values), " ", ","))
	file := forge.Parse(t, encoded(t, &write, batchOfField(arrow.Field{Name: "a", Type: dt}, column)))
	for pair := range strings.FieldsSeq(keys) {
		key, value, _ := strings.Cut(pair, "=")
		file.Footer.KeyValueMetadata = append(file.Footer.KeyValueMetadata, format.KeyValue{Key: "org.apache.spark." + key, Value: format.Some(value)})
	}
	data := file.Bytes()
	f, err := pqarrow.NewFile(t.Context(), bytes.NewReader(data), int64(len(data)), &open)
	succeed(t, err)
	return f
}

// storedDay counts the days of the Julian calendar one year at a time. Its
// 1582-10-05 is the Gregorian 1582-10-15.
func storedDay(year int, month time.Month, day int) int64 {
	firstOf := func(year int) int64 {
		days := time.Date(1582, 10, 15, 0, 0, 0, 0, time.UTC).Unix()/secondsInDay - 277
		for y := 1581; y >= year; y-- {
			if days -= 365; y%4 == 0 {
				days--
			}
		}
		return days
	}
	like := 2001
	if year%4 == 0 {
		like = 2004
	}
	return firstOf(year) + int64(time.Date(like, month, day, 0, 0, 0, 0, time.UTC).YearDay()-1)
}

func TestWhichColumnsAreRebased(t *testing.T) {
	utc := &arrow.TimestampType{Unit: arrow.Millisecond, TimeZone: "UTC"}
	const ms = 1000 * secondsInDay
	for _, c := range []struct {
		dt         arrow.DataType
		int96      bool
		perDay     int64
		keys, kept string
		rebased    bool
	}{
		{arrow.FixedWidthTypes.Date32, false, 1, "version=4.1.2 legacyDateTime timeZone=Asia/Tokyo", "version", true},
		{arrow.FixedWidthTypes.Date64, false, ms, "version=2.4.8", "", true},
		{arrow.FixedWidthTypes.Date32, false, 1, "version=3.0.0", "", false},
		{arrow.FixedWidthTypes.Date32, false, 1, "version=3.1.0 legacyINT96 timeZone=UTC", "version", false},
		{utc, false, ms, "version=3.5.1 legacyDateTime timeZone=Etc/UTC", "version", true},
		{utc, false, ms, "version=3.5.1", "version", false},
		{utc, true, ms, "version=3.5.1 legacyDateTime timeZone=UTC", "version", false},
		{utc, true, ms, "version=3.5.1 legacyINT96 timeZone=UTC", "version", true},
		{utc, true, ms, "version=3.0.3 timeZone=UTC", "", true},
		{&arrow.TimestampType{Unit: arrow.Millisecond}, false, ms, "version=3.5.1 legacyDateTime timeZone=UTC", "version", false},
	} {
		for _, ignore := range []bool{false, true} {
			t.Run(fmt.Sprint(c, ignore), func(t *testing.T) {
				want := storedDay(1500, 6, 1) * c.perDay
				f := legacyFile(t, c.dt, []int64{want}, pqarrow.WriteOptions{Int96: c.int96}, pqarrow.OpenOptions{IgnoreLegacyCalendar: ignore}, c.keys)
				if c.rebased && !ignore {
					want = time.Date(1500, 6, 1, 0, 0, 0, 0, time.UTC).Unix() / secondsInDay * c.perDay
				}
				batches := batchesRead(t, f, pqarrow.ReadOptions{})
				expectEqual(t, "value", fmt.Sprint(want), fmt.Sprint(arrowtest.Rows(batches...)[0][0]))
				keys := slices.Sorted(maps.Keys(batches[0].Schema().Metadata().ToMap()))
				if ignore {
					expectEqual(t, "keys", len(strings.Fields(c.keys)), len(keys))
				} else {
					expectEqual(t, "keys", c.kept, strings.TrimPrefix(strings.Join(keys, " "), "org.apache.spark."))
				}
			})
		}
	}
}

func TestOldTimestampsOutsideUTCNeedTheirZone(t *testing.T) {
	dt := &arrow.TimestampType{Unit: arrow.Millisecond, TimeZone: "UTC"}
	from1900 := time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC).UnixMilli()
	for _, keys := range []string{"version=2.4.8", "version=3.5.1 legacyDateTime timeZone=America/Los_Angeles"} {
		read := func(value int64, zone string) (string, error) {
			f := legacyFile(t, dt, []int64{value}, pqarrow.WriteOptions{}, pqarrow.OpenOptions{LegacyZone: zone}, keys)
			if _, err := f.Schema(t.Context(), nil); err != nil {
				return "", err
			}
			rows, err := rowsUntilError(t.Context(), t, f, pqarrow.ReadOptions{})
			return fmt.Sprint(rows), err
		}
		got, err := read(from1900, "")
		succeed(t, err)
		expectEqual(t, "1900", fmt.Sprint([][]int64{{from1900}}), got)
		_, err = read(from1900-1, "")
		expectError(t, err, `column "a"`, "OpenOptions.LegacyZone")
		_, err = read(0, "Nowhere")
		expectError(t, err, "OpenOptions.LegacyZone", "Nowhere")
		got, err = read(from1900-1, "UTC")
		succeed(t, err)
		expectEqual(t, "1899", fmt.Sprint([][]int64{{from1900 - 1}}), got)
	}
}

func TestValuesThatCannotBeReadSpoilOnlyTheirRows(t *testing.T) {
	dt := &arrow.TimestampType{Unit: arrow.Millisecond, TimeZone: "UTC"}
	old := time.Date(1500, 1, 1, 0, 0, 0, 0, time.UTC).UnixMilli()
	for option, open := range map[string]func(pqarrow.WriteOptions, []int64) *pqarrow.File{
		"OpenOptions.LegacyZone": func(write pqarrow.WriteOptions, values []int64) *pqarrow.File {
			return legacyFile(t, dt, values, write, pqarrow.OpenOptions{}, "legacyDateTime timeZone=Asia/Tokyo")
		},
		"OpenOptions.Int96Unit": func(write pqarrow.WriteOptions, values []int64) *pqarrow.File {
			write.Int96 = true
			return legacyFile(t, dt, values, write, pqarrow.OpenOptions{Int96Unit: format.Nanos}, "")
		},
	} {
		f := open(pqarrow.WriteOptions{Dictionary: pqarrow.On}, slices.Repeat([]int64{old, 0, old + 1, 0}, 50))
		for _, mode := range []pqarrow.DictionaryMode{pqarrow.KeepAll, pqarrow.Declared} {
			for _, ranges := range [][]pqarrow.RowRange{{{From: 1, To: 2}}, {{From: 1, To: 2}, {From: 3, To: 4}}} {
				rows := arrowtest.Rows(batchesRead(t, f, pqarrow.ReadOptions{Rows: ranges, Dictionaries: mode})...)
				expectEqual(t, option, fmt.Sprint(slices.Repeat([][]int{{0}}, len(ranges))), fmt.Sprint(rows))
			}
			_, err := rowsUntilError(t.Context(), t, f, pqarrow.ReadOptions{Offset: 1, Limit: 2, Dictionaries: mode})
			expectError(t, err, `column "a"`, option)
		}
		// The entries that are left must not rule the others out.
		_, err := rowsUntilError(t.Context(), t, f, *where(t, "a > '1700-01-01' and a < '1800-01-01'"))
		expectError(t, err, option)
	}
}

func TestVerifyNeedsNoLegacyZone(t *testing.T) {
	dt := &arrow.TimestampType{Unit: arrow.Millisecond, TimeZone: "UTC"}
	file := forge.Parse(t, encoded(t, nil, batchOfField(arrow.Field{Name: "a", Type: dt}, parsedArray(t, dt, `["1850-01-01T00:00:00Z"]`))))
	file.Footer.KeyValueMetadata = []format.KeyValue{{Key: "org.apache.spark.version", Value: format.Some("2.4.8")}}
	data := file.Bytes()
	f := fileOfBytes(t, data)
	succeed(t, verify.File(t.Context(), f, bytes.NewReader(data), func(err error) { t.Error(err) }))
	_, err := rowsUntilError(t.Context(), t, f, pqarrow.ReadOptions{})
	expectError(t, err, "OpenOptions.LegacyZone")
}

// The days are those around which rebasing repeats a date or skips some.
func TestFiltersAndAggregatesSeeRebasedValues(t *testing.T) {
	type instant struct{ stored, shown int64 } // in seconds
	var days []instant
	for _, d := range [][3]int{{1, 1, 1}, {1000, 2, 27}, {1000, 2, 28}, {1000, 2, 29}, {1000, 3, 1}, {1000, 3, 2}, {1200, 2, 29}, {1582, 10, 4}, {1582, 10, 15}, {1582, 10, 16}, {2020, 1, 1}} {
		shown := time.Date(d[0], time.Month(d[1]), d[2], 0, 0, 0, 0, time.UTC).Unix()
		stored := shown
		if shown < time.Date(1582, 10, 15, 0, 0, 0, 0, time.UTC).Unix() {
			stored = storedDay(d[0], time.Month(d[1]), d[2]) * secondsInDay
		}
		days = append(days, instant{stored, shown})
	}
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 150 {
		isDate := trial%3 == 0
		dt, layout := arrow.DataType(&arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"}), time.RFC3339
		ticks := func(seconds int64) int64 { return seconds * 1e6 }
		if isDate {
			dt, layout, ticks = arrow.FixedWidthTypes.Date32, time.DateOnly, func(seconds int64) int64 { return seconds / secondsInDay }
		}
		var stored, shown []int64
		for first := random.IntN(len(days) - 2); len(stored) < 8; {
			day, hours := days[first+random.IntN(3)], int64(0)
			if !isDate {
				hours = random.Int64N(3) * 11 * 3600
			}
			stored, shown = append(stored, ticks(day.stored+hours)), append(shown, day.shown+hours)
		}
		write := pqarrow.WriteOptions{RowGroupRows: 4, PageRows: 2, Dictionary: []pqarrow.Switch{pqarrow.On, pqarrow.Off}[trial%2], Int96: trial%3 == 2, TotalOrder: true,
			Columns: map[string]pqarrow.ColumnOptions{"a": {Bloom: pqarrow.On}}}
		f := legacyFile(t, dt, stored, write, pqarrow.OpenOptions{}, "legacyDateTime legacyINT96 timeZone=UTC")

		sought := shown[random.IntN(len(shown))]
		for operator, signs := range map[string]string{"<": "<", "<=": "<=", "=": "=", "!=": "<>", ">": ">", ">=": ">="} {
			var want, got []string
			for _, value := range shown {
				if value < sought && strings.Contains(signs, "<") || value == sought && strings.Contains(signs, "=") || value > sought && strings.Contains(signs, ">") {
					want = append(want, fmt.Sprint(ticks(value)))
				}
			}
			condition := fmt.Sprintf("a %s '%s'", operator, time.Unix(sought, 0).UTC().Format(layout))
			for _, row := range arrowtest.Rows(batchesRead(t, f, *where(t, condition))...) {
				got = append(got, fmt.Sprint(row[0]))
			}
			expectEqual(t, fmt.Sprint(condition, " of ", stored), want, got)
		}
		answers, err := f.Aggregate(t.Context(), nil, pqarrow.Aggregate{Func: pqarrow.Min, Column: "a"}, pqarrow.Aggregate{Func: pqarrow.Max, Column: "a"})
		succeed(t, err)
		for i, want := range []int64{slices.Min(shown), slices.Max(shown)} {
			expectEqual(t, fmt.Sprint("an extreme of ", stored), fmt.Sprint(ticks(want)), fmt.Sprint(arrowtest.Value(answers[i].Value, 0)))
		}
	}
}

func TestModernValuesInALegacyFileStillPrune(t *testing.T) {
	dt := &arrow.TimestampType{Unit: arrow.Millisecond, TimeZone: "UTC"}
	f := legacyFile(t, dt, []int64{0, 1, 2, 3}, pqarrow.WriteOptions{RowGroupRows: 1}, pqarrow.OpenOptions{}, "version=2.4.8")
	expectPassing(t, f, "a > '1970-01-01T00:00:00.002Z'", []int{3}, 3)
	bounds, err := f.ChunkBounds(1, "a")
	succeed(t, err)
	expectEqual(t, "exact bounds", true, bounds.MinExact && bounds.MaxExact)
}
