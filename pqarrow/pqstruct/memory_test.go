package pqstruct_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/chevron/chevron/pqarrow/pqstruct"
)

func TestAppendingToARowLeavesTheOthers(t *testing.T) {
	want := orders(100)
	got, err := pqstruct.ReadFile[order](t.Context(), written(t, want, nil), nil)
	check(t, err)
	for _, row := range got {
		_, _ = append(row.Items, item{"changed", 9}), append(row.Blob, 0xff)
	}
	sameRows(t, want, got)
}

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestOneRowPinsLittle(t *testing.T) {
	type page struct {
		Title string `parquet:",dict"`
		Body  *string
		Parts []struct{ Text string }
	}
	rows := make([]*page, 2000)
	for i := range rows {
		body := fmt.Sprint(i, strings.Repeat("x", 1000))
		rows[i] = &page{body[:400], &body, []struct{ Text string }{{body}}}
	}
	path := written(t, rows, nil)
	pinned := func(keep func() any) {
		t.Helper()
		before := liveBytes()
		kept := keep()
		if grown := liveBytes() - before; grown > 128<<10 {
			t.Errorf("a %T keeps %d bytes alive", kept, grown)
		}
		runtime.KeepAlive(kept)
	}
	pinned(func() any {
		got, err := pqstruct.ReadFile[page](t.Context(), path, nil)
		check(t, err)
		return got[1000]
	})
	pinned(func() any {
		got, err := pqstruct.ReadFile[*page](t.Context(), path, nil)
		check(t, err)
		return got[1000]
	})
}

func TestNothingIsAllocatedForEachValue(t *testing.T) {
	rows := orders(20_000)
	batch, err := pqstruct.ToBatch(rows)
	check(t, err)
	w, err := pqstruct.NewWriter[order](t.Context(), &recorder{})
	check(t, err)
	for name, work := range map[string]func(){
		"reading": func() { check(t, errorOf(pqstruct.FromBatch[order](t.Context(), batch))) },
		"writing": func() { check(t, w.Write(rows...)) },
		"writing single rows": func() {
			for i := range rows {
				check(t, w.Write(rows[i:i+1]...))
			}
		},
	} {
		if n := testing.AllocsPerRun(1, work); n > float64(len(rows))/20 {
			t.Errorf("%s takes %v allocations for %d rows", name, n, len(rows))
		}
	}
}
