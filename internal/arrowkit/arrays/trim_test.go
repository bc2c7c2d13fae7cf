package arrays_test

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
)

// trimSlices trims every dictionary of a batch, which it gives out in slices of
// step rows from a row on. It returns how many were read for the first result too.
func trimSlices(t *testing.T, batch arrow.RecordBatch, from, step int64) (trimmed []arrow.RecordBatch, ahead int) {
	t.Helper()
	trimmer := arrays.NewTrimmer(batch.Schema(), func(arrow.Field) bool { return true }, func() (arrow.RecordBatch, error) {
		if from == batch.NumRows() {
			return nil, io.EOF
		}
		if trimmed == nil {
			ahead++
		}
		slice := batch.NewSlice(from, min(from+step, batch.NumRows()))
		t.Cleanup(slice.Release)
		from += slice.NumRows()
		return slice, nil
	})
	defer trimmer.Release()
	for {
		next, err := trimmer.Next()
		if errors.Is(err, io.EOF) {
			return trimmed, ahead
		} else if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(next.Release)
		trimmed = append(trimmed, next)
	}
}

func TestTrimmingChangesNoValue(t *testing.T) {
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	t.Cleanup(func() { mem.AssertSize(t, 0) })
	for seed := range uint64(500) {
		g := arrowtest.New(seed, mem)
		batch, from := g.Batch(g.Schema(), 30), g.IntN(30)
		t.Cleanup(batch.Release)
		trimmed, _ := trimSlices(t, batch, int64(from), int64(1+g.IntN(9)))
		for _, one := range trimmed {
			if err := arrowtest.ValidateBatch(one); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
		if diff := arrowtest.Diff(arrowtest.Rows(batch)[from:], arrowtest.Rows(trimmed...)); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
	}
}

func TestTrimmingLooksAheadOnlySoFar(t *testing.T) {
	const rows, step, entries = 3 << 20, 1 << 18, 100 // a slice takes 1 MiB
	for name, c := range map[string]struct {
		index func(row int) int
		ahead int
		sizes []int // of the successive dictionaries
	}{
		"all used at once":    {func(row int) int { return row % entries }, 1, []int{entries}},
		"a new entry a slice": {func(row int) int { return 50 - row/step }, 8, []int{8, 12}},
	} {
		indices, values := array.NewInt32Builder(memory.DefaultAllocator), array.NewStringBuilder(memory.DefaultAllocator)
		for row := range rows {
			indices.Append(int32(c.index(row)))
		}
		for i := range entries {
			values.Append(fmt.Sprint(i))
		}
		dt := &arrow.DictionaryType{IndexType: indices.Type(), ValueType: values.Type()}
		column := array.NewDictionaryArray(dt, indices.NewArray(), values.NewArray())
		trimmed, ahead := trimSlices(t, array.NewRecordBatch(arrow.NewSchema([]arrow.Field{{Type: dt}}, nil), []arrow.Array{column}, rows), 0, step)
		var sizes []int
		var last arrow.ArrayData
		for i, batch := range trimmed {
			if dictionary := batch.Column(0).Data().Dictionary(); dictionary != last {
				sizes, last = append(sizes, dictionary.Len()), dictionary
			}
			if got, want := batch.Column(0).ValueStr(0), fmt.Sprint(c.index(i*step)); got != want {
				t.Errorf("%s: slice %d starts with %s, want %s", name, i, got, want)
			}
		}
		if diff := arrowtest.Diff(c.sizes, sizes); diff != "" || ahead != c.ahead {
			t.Errorf("%s: read %d slices ahead, want %d; %s", name, ahead, c.ahead, diff)
		}
	}
}
