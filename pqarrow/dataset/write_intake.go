package dataset

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// An intake is where batches come in. It checks each, and copies small ones together,
// since routing costs as much for one row of a partition as for a thousand.
//
//	Write → check → gather → route to an output → wait for a file → file
type intake struct {
	refuses      bool // whether a bad batch leaves the Writer as it was
	checkValues  func(arrow.RecordBatch) error
	releaseCheck func()

	given, stored *arrow.Schema // of the last batch
	taken         int64         // rows, in all

	// These are of the rows that have not been routed.
	first    arrival
	grouping grouping
	schema   *arrow.Schema
	columns  []*arrays.Appender // nil if nothing is gathered
	bytes    int64
	most     int64 // bytes
}

func (w *Writer) prepareIntake() (err error) {
	in := &w.intake
	if w.divider.keys != nil {
		in.most = min(w.opts.Memory/8, w.opts.FileBytes/4, 4<<20)
		w.opts.Memory -= in.most // the rest is the outputs'
	}
	in.grouping = grouping{divider: w.divider, strict: in.refuses, rootBytes: len(w.root), byKey: map[string]int32{}, byFolder: map[string]int32{}}
	if in.refuses {
		in.checkValues, in.releaseCheck, err = engine.NewChecker(w.divider.stored, w.opts.File)
	}
	return err
}

// take accepts all of a batch's rows, unless it returns a refusal.
func (w *Writer) take(batch arrow.RecordBatch) (refusal, err error) {
	in := &w.intake
	if refusal := in.acceptSchema(w.divider, batch.Schema()); refusal != nil || batch.NumRows() == 0 {
		return refusal, nil
	}
	stored := array.NewRecordBatch(in.stored, without(batch.Columns(), w.divider.keys), batch.NumRows())
	defer stored.Release()
	bytes := sizeOf(stored) + 4*stored.NumRows()
	isSmall := bytes <= in.most/8
	if !isSmall || !in.fits(stored) {
		if err := w.routeGathered(); err != nil {
			return nil, err
		}
	}
	if refusal := in.check(batch, stored); refusal != nil {
		return refusal, nil
	}
	if in.columns == nil {
		in.first = arrival{row: in.taken, at: time.Now()}
		w.watchAge()
	}
	in.taken += batch.NumRows()
	in.grouping.accept()
	if !isSmall || in.columns == nil && !in.startGathering(stored) {
		return nil, w.routeAll(stored)
	}
	for i, column := range in.columns {
		column.Append(stored.Column(i).Data(), 0, int(stored.NumRows()))
	}
	in.bytes += bytes
	if in.bytes >= in.most || w.fillsAFile() {
		return nil, w.routeGathered()
	}
	return nil, nil
}

func (in *intake) acceptSchema(d *divider, s *arrow.Schema) error {
	if s == in.given {
		return nil
	}
	if column, err := schema.Mismatch(d.schema, s); err != nil {
		return in.refusal(&pqarrow.BatchError{Row: -1, Column: column, Err: err})
	}
	in.given, in.stored = s, d.storedSchema(s)
	return nil
}

// check finds each row's partition, and returns the first row that cannot be written.
func (in *intake) check(batch, stored arrow.RecordBatch) error {
	bad := in.grouping.offer(batch)
	if in.refuses {
		if value, ok := errors.AsType[*pqarrow.BatchError](in.checkValues(stored)); ok && (bad == nil || 0 <= value.Row && value.Row < bad.Row) {
			bad = value
		}
	}
	if bad == nil {
		return nil
	}
	in.grouping.decline()
	return in.refusal(bad)
}

// refusal returns a BatchError only if the Writer goes on, as that type promises.
func (in *intake) refusal(bad *pqarrow.BatchError) error {
	switch {
	case in.refuses:
		return bad
	case bad.Column == "":
		return bad.Err
	}
	return fmt.Errorf("column %q: %w", bad.Column, bad.Err)
}

// fits reports whether a batch can join the gathered rows. A kept dictionary may have
// come in another form before.
func (in *intake) fits(stored arrow.RecordBatch) bool {
	for i, column := range in.columns {
		data := stored.Column(i).Data()
		if stored.Schema() != in.schema && !arrow.TypeEqual(data.DataType(), in.schema.Field(i).Type) || !column.Fits(data) {
			return false
		}
	}
	return true
}

func (in *intake) startGathering(stored arrow.RecordBatch) bool {
	in.schema = stored.Schema()
	for _, column := range stored.Columns() {
		in.columns = append(in.columns, arrays.NewAppender(column.DataType()))
	}
	if !in.fits(stored) {
		in.columns = nil
	}
	return in.columns != nil
}

// fillsAFile reports whether the last batch brought a partition to FileRows.
func (w *Writer) fillsAFile() bool {
	g := &w.intake.grouping
	return w.opts.FileRows < math.MaxInt64 && slices.ContainsFunc(g.offered, func(i int32) bool {
		rows := int64(len(g.groups[i].rows))
		if o := w.byName[g.groups[i].folder]; o != nil {
			rows += o.unfinishedRows()
		}
		return rows >= w.opts.FileRows
	})
}

func (w *Writer) routeGathered() error {
	in := &w.intake
	if in.columns == nil {
		return nil
	}
	columns := make([]arrow.Array, len(in.columns))
	defer arrays.ReleaseAll(columns)
	for i, column := range in.columns {
		data := column.Finish()
		columns[i] = array.MakeFromData(data)
		data.Release()
	}
	in.columns, in.bytes = nil, 0
	gathered := array.NewRecordBatch(in.schema, columns, in.taken-in.first.row)
	defer gathered.Release()
	return w.routeAll(gathered)
}

// routeAll hands the rows that have not been routed to their partitions.
func (w *Writer) routeAll(stored arrow.RecordBatch) error {
	first := w.intake.first
	if w.divider.keys == nil {
		o := w.outputFor("")
		o.expect(first, stored.NumRows())
		return w.deliver(o, stored)
	}
	groups := w.intake.grouping.finish()
	// All are expected first, so that none counts as durable if routing fails halfway.
	for _, g := range groups {
		w.outputFor(g.folder).expect(arrival{row: first.row + int64(g.rows[0]), at: first.at}, int64(len(g.rows)))
	}
	for _, g := range groups {
		rows, err := takeRows(stored, g.rows)
		if err != nil {
			return err
		}
		err = w.deliver(w.byName[g.folder], rows)
		rows.Release()
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) deliver(o *output, rows arrow.RecordBatch) error {
	err := w.route(o, rows)
	if err == nil && o.unfinishedRows() >= w.opts.FileRows {
		err = w.admit(o) // a whole file need not wait
	}
	if err != nil {
		return err
	}
	return w.makeRoom()
}

func (w *Writer) outputFor(folder string) *output {
	o := w.byName[folder]
	if o == nil {
		o = &output{owner: w, folder: folder}
		w.byName[folder], w.outputs = o, append(w.outputs, o)
		if _, ok := w.replaced[folder]; ok {
			w.replaced[folder] = true
		}
	}
	return o
}

func (in *intake) release() {
	arrays.ReleaseAll(in.columns)
	in.columns = nil
	if in.refuses {
		in.releaseCheck()
	}
}
