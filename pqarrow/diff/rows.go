package diff

import (
	"bytes"
	"cmp"
	"context"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/fault"
)

// A Row is a row that differs between two tables.
type Row struct {
	// Kind is Values, or else OnlyInA or OnlyInB for a row past the other table's end.
	Kind Kind
	// Index counts the rows before it.
	Index int64
	// Cells are the columns in which the values differ, in the first table's order.
	Cells []Cell
}

// A Cell is a top-level column of a row, as each table has it.
type Cell struct{ A, B Value }

// A Value is one row of an array.
type Value struct {
	Field arrow.Field
	Array arrow.Array
	Index int
}

// Rows yields the rows that differ, in order, and at most one error, last. It holds one
// batch of each reader at a time, and releases neither reader. A Row's arrays are valid
// for its turn of the loop, unless they are retained.
//
// It compares the fields that both tables have, with one type. A null equals a null, and
// a NaN any other NaN, but -0 differs from 0. The order of a map's entries counts.
func Rows(ctx context.Context, a, b array.RecordReader) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		x, y := &cursor{reader: a, fields: a.Schema().Fields()}, &cursor{reader: b, fields: b.Schema().Fields()}
		columns := comparablePairs(x.fields, y.fields)
		for index := int64(0); ; {
			err := cmp.Or(ctx.Err(), x.fill(), y.fill())
			n := min(x.left(), y.left())
			var rows iter.Seq[Row]
			switch {
			case err != nil:
			case n > 0:
				rows, err = differing(x, y, columns, n)
			case x.left() > 0:
				n, rows = x.left(), unmatched(OnlyInA, x.left())
			case y.left() > 0:
				n, rows = y.left(), unmatched(OnlyInB, y.left())
			default:
				return
			}
			if err != nil {
				yield(Row{}, err)
				return
			}
			for row := range rows {
				row.Index += index
				if !yield(row, nil) {
					return
				}
			}
			x.row, y.row, index = x.row+n, y.row+n, index+int64(n)
		}
	}
}

// A cursor is a place in a reader.
type cursor struct {
	reader    array.RecordReader
	fields    []arrow.Field
	row, rows int // of the reader's current batch
	ended     bool
}

func (c *cursor) left() int { return max(c.rows-c.row, 0) }

// fill leaves no rows only at the end.
func (c *cursor) fill() error {
	for c.left() == 0 && !c.ended {
		if !c.reader.Next() {
			c.ended = true
			return c.reader.Err()
		}
		c.row, c.rows = 0, int(c.reader.RecordBatch().NumRows())
	}
	return nil
}

func (c *cursor) value(column, ahead int) Value {
	return Value{c.fields[column], c.reader.RecordBatch().Column(column), c.row + ahead}
}

func unmatched(kind Kind, n int) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for i := 0; i < n && yield(Row{Kind: kind, Index: int64(i)}); i++ {
		}
	}
}

// differing compares the next n rows. It goes down the columns first, since most are the same.
func differing(x, y *cursor, columns []pair, n int) (iter.Seq[Row], error) {
	type suspect struct {
		pair
		equal equality
	}
	var (
		suspects []suspect
		m        matcher
	)
	for _, p := range columns {
		a, b := x.value(p.a, 0), y.value(p.b, 0)
		equal := m.equality(a.Array, b.Array)
		if m.err != nil {
			return nil, fault.At(m.err, "column %q", a.Field.Name)
		}
		if !sameBytes(a, b, n) && !equal.over(x.row, y.row, n) {
			suspects = append(suspects, suspect{p, equal})
		}
	}
	return func(yield func(Row) bool) {
		for i := 0; i < n && suspects != nil; i++ {
			row := Row{Kind: Values, Index: int64(i)}
			for _, s := range suspects {
				if !s.equal(x.row+i, y.row+i) {
					row.Cells = append(row.Cells, Cell{x.value(s.a, i), y.value(s.b, i)})
				}
			}
			if row.Cells != nil && !yield(row) {
				return
			}
		}
	}, nil
}

// A pair is the indices of a field among its siblings in each table.
type pair struct{ a, b int }

func comparablePairs(a, b []arrow.Field) (pairs []pair) {
	for i, j := range match(a, b) {
		if j >= 0 && sameOutline(a[i], b[j]) {
			pairs = append(pairs, pair{i, j})
		}
	}
	return pairs
}

// sameBytes is a quick way to tell that n rows of a fixed width are equal.
func sameBytes(a, b Value, n int) bool {
	dt, fixed := a.Array.DataType().(arrow.FixedWidthDataType)
	if !fixed || arrays.Unwrap(dt) != nil || dt.ID() == arrow.BOOL || dt.ID() != b.Array.DataType().ID() || a.Array.NullN()+b.Array.NullN() != 0 {
		return false
	}
	return bytes.Equal(slotsOf(a.Array, a.Index, n), slotsOf(b.Array, b.Index, n))
}
