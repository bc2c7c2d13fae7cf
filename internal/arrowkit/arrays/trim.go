package arrays

import (
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// A Trimmer passes batches on without the dictionary entries that no row uses.
//
// A stream sends a dictionary again whenever it changes. So a batch that needs
// entries that were not yet passed on waits, while the Trimmer looks ahead through
// the batches that share its dictionary, and they all get one trimmed dictionary.
type Trimmer struct {
	source func() (arrow.RecordBatch, error)
	err    error // of the source

	paths  []dictionaryPath
	latest []*usage // by path, of the last batch from the source

	waiting      []waitingBatch
	waitingBytes int64
}

// A dictionaryPath leads from a batch to a dictionary array: a column, and then children.
type dictionaryPath []int

type waitingBatch struct {
	batch arrow.RecordBatch
	bytes int64
	// By path: the batch's dictionary, and how many of its entries were used up to this batch.
	usages []*usage
	needs  []int
}

const (
	// lookaheadBytes is how much may wait, or else as much as the dictionary takes.
	// Sending that again then costs no more than the batches between do.
	lookaheadBytes = 8 << 20
	// batchOverhead keeps tiny batches from waiting without end.
	batchOverhead = 1 << 10
)

// NewTrimmer trims the dictionaries of the fields that chosen picks, at any depth.
// The source lends each batch until its next call, and ends with io.EOF.
func NewTrimmer(schema *arrow.Schema, chosen func(arrow.Field) bool, source func() (arrow.RecordBatch, error)) *Trimmer {
	paths := dictionaryPaths(nil, nil, schema.Fields(), chosen)
	return &Trimmer{source: source, paths: paths, latest: make([]*usage, len(paths))}
}

func dictionaryPaths(paths []dictionaryPath, above dictionaryPath, fields []arrow.Field, chosen func(arrow.Field) bool) []dictionaryPath {
	for i, field := range fields {
		path := append(slices.Clip(above), i)
		switch dt := Storage(field.Type).(type) {
		case *arrow.DictionaryType:
			if chosen(field) {
				paths = append(paths, path)
			}
		case arrow.NestedType:
			paths = dictionaryPaths(paths, path, dt.Fields(), chosen)
		}
	}
	return paths
}

// Next returns a batch, which the caller releases. After the last it returns the
// source's error.
func (t *Trimmer) Next() (arrow.RecordBatch, error) {
	for t.err == nil && (len(t.waiting) == 0 || t.shouldWait(&t.waiting[0])) {
		var batch arrow.RecordBatch
		batch, t.err = t.source()
		if t.err == nil {
			t.add(batch)
		}
	}
	if len(t.waiting) == 0 {
		return nil, t.err
	}
	first := t.waiting[0]
	t.waiting, t.waitingBytes = slices.Delete(t.waiting, 0, 1), t.waitingBytes-first.bytes
	defer first.release()
	return t.trim(&first)
}

// shouldWait reports whether a batch needs a new dictionary, to which later ones may add.
func (t *Trimmer) shouldWait(w *waitingBatch) bool {
	for i, u := range w.usages {
		if !u.covers(w.needs[i]) && u == t.latest[i] && !u.isFull() && t.waitingBytes < max(lookaheadBytes, u.bytes) {
			return true
		}
	}
	return false
}

func (t *Trimmer) add(batch arrow.RecordBatch) {
	batch.Retain()
	w := waitingBatch{batch: batch, bytes: batchOverhead}
	for i, path := range t.paths {
		column := batch.Column(path[0]).Data()
		if leaf := follow(column, path[1:]); t.latest[i] == nil || !t.latest[i].isOf(leaf) {
			t.latest[i].release()
			t.latest[i] = newUsage(leaf)
		}
		u := t.latest[i]
		u.holders++
		u.mark(column, path[1:], 0, int(batch.NumRows()))
		w.usages, w.needs = append(w.usages, u), append(w.needs, u.count)
	}
	if t.shouldWait(&w) || len(t.waiting) > 0 {
		for _, column := range batch.Columns() {
			w.bytes += Size(column.Data(), 0, column.Len())
		}
	}
	t.waiting, t.waitingBytes = append(t.waiting, w), t.waitingBytes+w.bytes
}

func (t *Trimmer) trim(w *waitingBatch) (arrow.RecordBatch, error) {
	columns := slices.Clone(w.batch.Columns())
	for i, path := range t.paths {
		data, err := w.usages[i].trim(columns[path[0]].Data(), path[1:], w.needs[i])
		if err != nil {
			return nil, err
		}
		columns[path[0]] = array.MakeFromData(data)
		data.Release()
		defer columns[path[0]].Release()
	}
	return array.NewRecordBatch(w.batch.Schema(), columns, w.batch.NumRows()), nil
}

// Release lets go of the batches that wait, and of their dictionaries.
func (t *Trimmer) Release() {
	for i := range t.waiting {
		t.waiting[i].release()
	}
	for _, u := range t.latest {
		u.release()
	}
	t.waiting, t.latest, t.err = nil, nil, io.EOF
}

func (w *waitingBatch) release() {
	w.batch.Release()
	for _, u := range w.usages {
		u.release()
	}
}

func follow(data arrow.ArrayData, path dictionaryPath) arrow.ArrayData {
	for _, child := range path {
		data = data.Children()[child]
	}
	return data
}
