package render

import (
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
)

type table struct{ *Grid }

// NewTable returns a writer of a [Grid].
func NewTable(sink io.Writer, schema *arrow.Schema, limit int) Writer {
	return newTable(sink, schema, limit)
}

func newTable(sink io.Writer, schema *arrow.Schema, limit int) table {
	names := make([]string, schema.NumFields())
	for i := range names {
		names[i] = schema.Field(i).Name
	}
	return table{NewGrid(sink, limit, names...)}
}

func (t table) Write(batch arrow.RecordBatch) error {
	return t.eachRow(batch, 0, batch.NumRows(), t.Add)
}

func (t table) eachRow(batch arrow.RecordBatch, from, to int64, visit func(cells ...string) error) error {
	var (
		k    compiler
		cell []byte
	)
	columns := k.columns(batch)
	for i := int(from); i < int(to) && k.err == nil; i++ {
		row := make([]string, len(columns))
		for j := range columns {
			cell = columns[j].appendShown(cell[:0], i)
			row[j], t.numbers[j] = string(cell), columns[j].number
		}
		if k.err == nil {
			k.err = visit(row...)
		}
	}
	return k.err
}

// EndRows is how many rows a preview shows at either end.
const EndRows = 20

type preview struct {
	table
	seen, unseen int64
	last         [][]string
}

// NewPreview is [NewTable] for the first and the last rows, and a count of all. So many
// between those have been left out of the batches already.
func NewPreview(sink io.Writer, schema *arrow.Schema, limit int, unseen int64) Writer {
	return &preview{table: newTable(sink, schema, limit), unseen: unseen}
}

func (p *preview) Write(batch arrow.RecordBatch) error {
	n := batch.NumRows()
	first := min(max(EndRows-p.seen, 0), n)
	p.seen += n
	if err := p.eachRow(batch, 0, first, p.Add); err != nil {
		return err
	}
	return p.eachRow(batch, max(first, n-EndRows), n, func(cells ...string) error {
		p.last = append(p.last[max(len(p.last)+1-EndRows, 0):], cells)
		return nil
	})
}

func (p *preview) Close() (err error) {
	total := p.seen + p.unseen
	isCut := total > 2*EndRows
	if isCut {
		p.last = slices.Insert(p.last, 0, slices.Repeat([]string{"…"}, len(p.header)))
	}
	for i := 0; i < len(p.last) && err == nil; i++ {
		err = p.Add(p.last[i]...)
	}
	if err == nil {
		err = p.Grid.Close()
	}
	if err == nil && isCut {
		_, err = fmt.Fprintf(p.sink, "%d rows, of which %d are shown: --all or a pipe gives all\n", total, 2*EndRows)
	}
	return err
}
