package arrays_test

import (
	"errors"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
)

func TestASpreadTakesRowsOfChunksOfAnyLengths(t *testing.T) {
	words := 0
	forEachSample(t, func(s sample) {
		var (
			chunks  []arrow.ArrayData
			lengths []int
			all     []any
		)
		defer func() { arrays.ReleaseAll(chunks) }()
		for nullable := s.IntN(2) == 0; len(all) == 0 || s.IntN(4) > 0; {
			whole := s.Array(arrow.Field{Type: s.data.DataType(), Nullable: nullable}, s.IntN(1<<s.IntN(8)))
			from := s.IntN(whole.Len()/2 + 1)
			chunks, lengths = append(chunks, array.NewSliceData(whole.Data(), int64(from), int64(whole.Len()))), append(lengths, whole.Len()-from)
			all = append(all, arrowtest.Values(whole)[from:]...)
			whole.Release()
		}
		indices, want := make([]int32, 1+s.IntN(40)), []any(nil)
		for i := range indices {
			indices[i] = int32(s.IntN(len(all)))
			want = append(want, all[indices[i]])
		}
		if arrays.AreWords(chunks) {
			words++
		}
		if taken, err := arrays.NewSpread(lengths, indices).Take(s.mem, chunks); !errors.Is(err, arrays.ErrOverflow) {
			s.same(want, s.valuesOf(taken, err))
		}
	})
	if words == 0 {
		t.Error("no sample was of plain words")
	}
}
