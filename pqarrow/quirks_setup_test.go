package pqarrow_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pages/encoding"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/thriftlite/format"
)

// quirkFields are a piece of a schema, depth first.
type quirkFields = []format.SchemaElement

func quirkLeaf(r format.Repetition, name string, t format.Type, annotation ...format.ConvertedType) quirkFields {
	leaf := format.SchemaElement{Name: name, RepetitionType: format.Some(r), Type: format.Some(t)}
	for _, converted := range annotation {
		leaf.ConvertedType = format.Some(converted)
	}
	return quirkFields{leaf}
}

func quirkGroup(r format.Repetition, name string, children ...quirkFields) quirkFields {
	group := format.SchemaElement{Name: name, RepetitionType: format.Some(r), NumChildren: format.Some(int32(len(children)))}
	return append(quirkFields{group}, slices.Concat(children...)...)
}

// quirkPlain returns numbers, or else strings, as PLAIN stores them.
func quirkPlain[T any](values ...T) (plain []byte) {
	for _, value := range values {
		if text, ok := any(value).(string); ok {
			plain = append(binary.LittleEndian.AppendUint32(plain, uint32(len(text))), text...)
		} else {
			plain, _ = binary.Append(plain, binary.LittleEndian, value)
		}
	}
	return plain
}

// A quirkPage is a page's content. Its levels are digits, one for each value.
type quirkPage struct {
	rep, def string
	values   []byte
}

func (p quirkPage) encode(leaf *format.Node) *pages.DataPage {
	levels := func(digits string, maxLevel uint8) (rle []byte) {
		for _, digit := range []byte(digits) {
			rle = encoding.AppendLevelRun(rle, digit-'0', 1, maxLevel)
		}
		return rle
	}
	page := &pages.DataPage{
		NumValues: len(p.def), NumRows: len(p.def), NumNulls: len(p.def) - strings.Count(p.def, fmt.Sprint(leaf.MaxDef)),
		Rep: levels(p.rep, leaf.MaxRep), Def: levels(p.def, leaf.MaxDef), Values: p.values,
	}
	if leaf.MaxRep > 0 {
		page.NumRows = strings.Count(p.rep, "0")
	}
	return page
}

// A quirkFile is one row group from the pages writer, which takes a schema and
// statistics as they come.
type quirkFile struct {
	schema  quirkFields
	chunks  [][]quirkPage
	info    pages.ChunkInfo
	options pages.WriterOptions
}

func (q quirkFile) bytes(t *testing.T) []byte {
	t.Helper()
	var sink bytes.Buffer
	w, err := pages.NewWriter(&sink, q.schema, &q.options)
	succeed(t, err)
	var rows int64
	for i, leaf := range w.Schema().Leaves {
		var chunk pages.ChunkWriter
		succeed(t, chunk.Reset(leaf, pages.ChunkOptions{Codec: codecs.Uncompressed}))
		for _, page := range q.chunks[i] {
			succeed(t, chunk.WritePage(page.encode(leaf)))
		}
		rows = chunk.Rows()
		succeed(t, w.WriteChunk(&chunk, &q.info))
	}
	succeed(t, w.EndRowGroup(rows, nil))
	succeed(t, w.Close(nil))
	return sink.Bytes()
}

// quirkRows reads a file, and returns its types and its rows as text.
func quirkRows(t *testing.T, data []byte, options pqarrow.ReadOptions) (types string, rows []string) {
	t.Helper()
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	defer mem.AssertSize(t, 0)
	options.Allocator = mem
	f, err := pqarrow.NewFile(t.Context(), bytes.NewReader(data), int64(len(data)), nil)
	succeed(t, err)
	r, err := f.NewReader(t.Context(), &options)
	succeed(t, err)
	defer r.Release()
	for r.Next() {
		succeed(t, arrowtest.ValidateBatch(r.RecordBatch()))
		for _, row := range arrowtest.Rows(r.RecordBatch()) {
			rows = append(rows, strings.ReplaceAll(strings.TrimSpace(fmt.Sprintln(row...)), "<nil>", "null"))
		}
	}
	succeed(t, r.Err())
	for _, field := range r.Schema().Fields() {
		types += fmt.Sprintf("%s: %s; ", field.Name, field.Type)
	}
	return strings.TrimSuffix(types, "; "), rows
}

// expectQuirkRows reads a file in each dictionary mode: whole, in batches of one
// row, and skipping to each row.
func expectQuirkRows(t *testing.T, data []byte, want ...string) {
	t.Helper()
	for _, mode := range []pqarrow.DictionaryMode{pqarrow.KeepStrings, pqarrow.KeepAll, pqarrow.Declared} {
		for batchRows := range 2 {
			_, got := quirkRows(t, data, pqarrow.ReadOptions{Dictionaries: mode, BatchRows: batchRows})
			expectEqual(t, "rows", want, got)
		}
		for i := range int64(len(want)) {
			_, got := quirkRows(t, data, pqarrow.ReadOptions{Dictionaries: mode, Rows: []pqarrow.RowRange{{From: i, To: i + 1}}})
			expectEqual(t, fmt.Sprint("row ", i), want[i:i+1], got)
		}
	}
}
