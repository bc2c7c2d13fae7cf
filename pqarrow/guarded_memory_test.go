package pqarrow_test

import (
	"fmt"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/internal/testkit/guard"
	"github.com/chevron/chevron/pqarrow"
)

// Arrow rounds a buffer up to 64 bytes, so batches of 64 and 512 rows end exactly
// at the protected page.
func TestReadingStaysInsideItsBuffers(t *testing.T) {
	const rows = 600
	for i, s := range specimens() {
		t.Run(fmt.Sprint(s.dt, s.encoding), func(t *testing.T) {
			g := arrowtest.New(uint64(i), memory.DefaultAllocator)
			data, all := s.write(t, g, rows)
			var scattered []pqarrow.RowRange
			var some [][]any
			for row := range int64(rows) {
				if g.IntN(2) == 0 {
					scattered, some = append(scattered, pqarrow.RowRange{From: row, To: row + 1}), append(some, all[row])
				}
			}
			read := func(want [][]any, o pqarrow.ReadOptions) {
				reader, err := openData(t, data, nil).NewReader(t.Context(), &o)
				succeed(t, err)
				defer reader.Release()
				if diff := arrowtest.Diff(want, validRows(t, reader)); diff != "" || reader.Err() != nil {
					t.Errorf("under %+v: %v\n%s", o, reader.Err(), diff)
				}
			}
			atEnd := guard.Allocator{T: t}
			read(all, pqarrow.ReadOptions{Allocator: atEnd, BatchRows: 512, Dictionaries: pqarrow.Declared})
			read(all, pqarrow.ReadOptions{Allocator: atEnd, BatchRows: 64, Dictionaries: pqarrow.KeepAll})
			read(some, pqarrow.ReadOptions{Allocator: atEnd, BatchRows: 64, Dictionaries: pqarrow.Declared, Rows: scattered})
			read(all, pqarrow.ReadOptions{Allocator: guard.Allocator{T: t, AtStart: true}, Dictionaries: pqarrow.Declared})
		})
	}
}
