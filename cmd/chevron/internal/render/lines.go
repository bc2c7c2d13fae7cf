package render

import (
	"bytes"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
)

// flushSize is how many bytes are gathered for one write.
const flushSize = 64 << 10

// lines prints a line for each row.
type lines struct {
	sink   io.Writer
	buffer []byte
	line   func(columns []column) printer
}

func (l *lines) Write(batch arrow.RecordBatch) error {
	var k compiler
	line := l.line(k.columns(batch))
	for i := 0; i < int(batch.NumRows()) && k.err == nil; i++ {
		if longer := line(l.buffer, i); k.err == nil {
			l.buffer = append(longer, '\n')
		}
		if len(l.buffer) >= flushSize {
			k.fail(l.Close())
		}
	}
	k.fail(l.Close())
	return k.err
}

func (l *lines) Close() (err error) {
	if len(l.buffer) > 0 {
		_, err = l.sink.Write(l.buffer)
	}
	l.buffer = l.buffer[:0]
	return err
}

// NewJSONL returns a writer of one JSON object a row.
func NewJSONL(sink io.Writer, schema *arrow.Schema) Writer {
	keys := keysOf(schema.Fields())
	return &lines{sink: sink, line: func(columns []column) printer { return objectOf(keys, columns) }}
}

// CSVOptions say how far text is changed so that it stays text.
type CSVOptions struct {
	// Formulas leaves out the apostrophe before text that a spreadsheet would run.
	Formulas bool
	// Terminal passes text through [Escape].
	Terminal bool
}

// NewCSV returns a writer of a header and then rows. A null is an empty cell,
// and empty text is "".
func NewCSV(sink io.Writer, schema *arrow.Schema, options CSVOptions) Writer {
	var header []byte
	for _, field := range schema.Fields() {
		header = append(options.finishCell(append(header, field.Name...), len(header), true), ',')
	}
	header = append(bytes.TrimSuffix(header, []byte(",")), '\n')
	return &lines{sink: sink, buffer: header, line: func(columns []column) printer {
		return func(dst []byte, i int) []byte {
			for j := range columns {
				if j > 0 {
					dst = append(dst, ',')
				}
				switch c := &columns[j]; {
				case c.null(i):
				case c.number:
					dst = c.cell(dst, i)
				default:
					dst = options.finishCell(c.cell(dst, i), len(dst), c.text)
				}
			}
			return dst
		}
	}}
}

// Some spreadsheets split cells at semicolons and tabs.
var needsQuotes = [256]bool{',': true, '"': true, '\n': true, '\r': true, ';': true, '\t': true}

// finishCell guards and quotes the cell in dst[start:].
func (o CSVOptions) finishCell(dst []byte, start int, text bool) []byte {
	cell := dst[start:]
	if text && !o.Formulas && isFormula(cell) {
		cell = append([]byte{'\''}, cell...)
	}
	if text && o.Terminal {
		cell = []byte(Escape(string(cell)))
	}
	quote := len(cell) == 0
	for _, c := range cell {
		quote = quote || needsQuotes[c]
	}
	if !quote {
		return append(dst[:start], cell...)
	}
	cell = bytes.ReplaceAll(cell, []byte(`"`), []byte(`""`))
	return append(append(append(dst[:start], '"'), cell...), '"')
}

func isFormula(cell []byte) bool {
	for _, c := range cell {
		if c != ' ' && c != '\n' {
			return c == '=' || c == '+' || c == '-' || c == '@' || c == '\t' || c == '\r'
		}
	}
	return false
}
