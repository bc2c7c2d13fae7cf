package pqarrow

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/pqarrow/internal/write/encode"
)

// A BatchError says why a batch or a table was refused whole. None of its rows was
// written, and the writer can go on. See [WriteOptions.RefuseBadBatches].
type BatchError struct {
	// Row is the first one that cannot be written, counted from the start of the batch.
	// It is -1 if the fault is in no row: in the batch's schema, or in an entry of a
	// declared dictionary that no row uses.
	Row int64
	// Column is the dotted name of the column. It is empty if the batch has too many
	// or too few columns.
	Column string
	// Err is the cause.
	Err error
}

// Error names the row, the column and the cause.
func (e *BatchError) Error() string {
	switch {
	case e.Row >= 0:
		return fmt.Sprintf("the batch is refused: row %d, column %q: %v", e.Row, e.Column, e.Err)
	case e.Column != "":
		return fmt.Sprintf("the batch is refused: column %q: %v", e.Column, e.Err)
	}
	return fmt.Sprintf("the batch is refused: %v", e.Err)
}

// Unwrap returns the cause.
func (e *BatchError) Unwrap() error { return e.Err }

// A batchChecker refuses what a [Writer] of the same schema and options would fail on.
// It is for one goroutine at a time.
type batchChecker struct {
	schema, accepted *arrow.Schema
	values           *encode.Checker
}

func newBatchChecker(s *arrow.Schema, columns []*encode.Column) *batchChecker {
	return &batchChecker{schema: s, accepted: s, values: encode.NewChecker(columns)}
}

// Check returns a [*BatchError], or nil if all of the batch can be written.
func (c *batchChecker) Check(batch arrow.RecordBatch) error {
	return c.check(batch.Schema(), batchParts(batch))
}

func (c *batchChecker) check(s *arrow.Schema, parts []encode.Part) error {
	if s != c.accepted {
		if column, err := schema.Mismatch(c.schema, s); err != nil {
			return &BatchError{Row: -1, Column: column, Err: err}
		}
		c.accepted = s
	}
	var first int64
	for _, part := range parts {
		if bad := c.values.Check(part); bad != nil {
			refusal := &BatchError{Row: -1, Column: bad.Column.Leaf.String(), Err: bad.Err}
			if bad.Row >= 0 {
				refusal.Row = first + int64(bad.Row)
			}
			return refusal
		}
		first += int64(part.Rows)
	}
	return nil
}

// Release lets go of the dictionaries of the last batch.
func (c *batchChecker) Release() { c.values.Release() }
