package bridge

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/pqarrow"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func rowsIn(slice reflect.Value) Rows {
	return Rows{slice.UnsafePointer(), slice.Type().Elem().Size(), slice.Len()}
}

// A scribbler overwrites what is freed, so that a row which refers to a batch changes.
type scribbler struct{ memory.Allocator }

func (scribbler) Free(b []byte) {
	for i := range b {
		b[i] = 0xAA
	}
}

// The race detector turns checkptr on too.
func TestGeneratedTypesRoundTrip(t *testing.T) {
	for seed := range uint64(150) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			g := generator{rand.New(rand.NewPCG(seed, 0))}
			row, count := g.structure(3), g.IntN(100)
			if seed%25 == 0 {
				row, count = g.structure(1), 3000
			}
			want := reflect.MakeSlice(reflect.SliceOf(row.Type), count, count)
			for i := range count {
				row.set(want.Index(i))
			}
			plan, err := PlanOf(row.Type)
			check(t, err)
			got := readRows(t, g, plan, writeRows(t, g, plan, want), want.Type())
			if seed%10 == 0 {
				runtime.GC() // frees whatever the rows refer to without the collector knowing
			}
			for i := range count {
				if a, b := want.Index(i).Interface(), got.Index(i).Interface(); !reflect.DeepEqual(a, b) {
					t.Fatalf("row %d of %v\nwant %.1000s\n got %.1000s", i, row.Type, fmt.Sprintf("%+v", a), fmt.Sprintf("%+v", b))
				}
			}
		})
	}
}

// writeRows adds rows in pieces of any size.
func writeRows(t *testing.T, g generator, plan *Plan, rows reflect.Value) []byte {
	var file bytes.Buffer
	w, err := pqarrow.NewWriter(t.Context(), &file, plan.Schema, &pqarrow.WriteOptions{RowGroupRows: 1 + int64(rows.Len()/2)})
	check(t, err)
	e := plan.NewEncoder(t.Context(), Options{Threads: 3}, func(batches []arrow.RecordBatch) error {
		for _, batch := range batches {
			for _, column := range batch.Columns() {
				check(t, arrays.Validate(column.Data()))
			}
			check(t, w.Write(batch))
		}
		return nil
	})
	for from := 0; from < rows.Len(); {
		to := from + 1 + g.IntN(rows.Len()-from)
		check(t, e.Add(rowsIn(rows.Slice(from, to))))
		if from = to; g.IntN(3) == 0 {
			check(t, e.Flush())
		}
	}
	check(t, e.Flush())
	check(t, w.Close())
	return file.Bytes()
}

// readRows decodes slices of batches, whose dictionaries are of any type.
func readRows(t *testing.T, g generator, plan *Plan, file []byte, slice reflect.Type) reflect.Value {
	f, err := pqarrow.NewFile(t.Context(), bytes.NewReader(file), int64(len(file)), nil)
	check(t, err)
	mem := memory.NewCheckedAllocator(scribbler{memory.NewGoAllocator()})
	defer mem.AssertSize(t, 0)
	options := &pqarrow.ReadOptions{Dictionaries: pqarrow.DictionaryMode(g.IntN(3)), Allocator: mem}
	options.Columns, err = plan.Projection(plan.Schema, g.IntN(2) == 0, false)
	check(t, err)
	rows, done := reflect.MakeSlice(slice, int(f.NumRows()), int(f.NumRows())), 0
	d := plan.NewDecoder(Options{Strict: true, Threads: 3})
	for batch, err := range f.Batches(t.Context(), options) {
		check(t, err)
		check(t, d.Check(batch.Schema()))
		cut := g.Int64N(batch.NumRows())
		for _, some := range []arrow.RecordBatch{batch.NewSlice(0, cut), batch.NewSlice(cut, batch.NumRows())} {
			end := done + int(some.NumRows())
			check(t, d.Decode(t.Context(), some, rowsIn(rows.Slice(done, end))))
			some.Release()
			done = end
		}
	}
	return rows
}
