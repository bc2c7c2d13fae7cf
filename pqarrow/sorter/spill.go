package sorter

import (
	"bufio"
	"bytes"
	"io"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/arrowkit/ipcfile"
	"github.com/chevron/chevron/internal/fault"
)

// A spiller writes runs to one temporary file, each as an Arrow stream.
type spiller struct {
	*job
	file *spillFile // nil until there are rows
	runs []run

	// Of the run that is being written.
	segment *segmentWriter
	writer  *ipcfile.Writer
	last    []byte // key
	bytes   int64  // to merge it
}

func spilling(err error) error { return fault.At(err, "temporary file of the sort") }

// add writes sorted rows, and closes their stream. They go on with the current run if they
// can, so an input that is in order makes one run however long it is.
func (s *spiller) add(sorted stream) error {
	defer sorted.close()
	for {
		batch, err := sorted.next()
		if err == io.EOF { //nolint:errorlint // a wrapped one is a failure
			return nil
		} else if err != nil {
			return err
		}
		err = s.write(batch)
		batch.Release()
		if err != nil {
			return err
		}
	}
}

func (s *spiller) write(batch arrow.RecordBatch) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	key := s.order.Encoder(batch)
	if s.writer == nil || bytes.Compare(key(nil, 0), s.last) < 0 {
		if err := s.startRun(); err != nil {
			return err
		}
	}
	s.last = key(s.last[:0], int(batch.NumRows())-1)
	size := footprintOf(batch)
	// A merge would otherwise hold a large dictionary for each run, and unite them in each round.
	if size.dictionaries > size.values {
		trimmed, err := trim(batch, arrowschema.IsKept)
		if err != nil {
			return err
		}
		defer trimmed.Release()
		batch, size = trimmed, footprintOf(trimmed)
	}
	s.bytes = max(s.bytes, mergeCopies*size.bytes())
	return spilling(s.writer.Write(batch))
}

// trim returns a batch in which the chosen dictionaries have only the entries that it uses.
func trim(batch arrow.RecordBatch, chosen func(arrow.Field) bool) (arrow.RecordBatch, error) {
	var end error
	trimmer := arrays.NewTrimmer(batch.Schema(), chosen, func() (_ arrow.RecordBatch, err error) {
		err, end = end, io.EOF
		return batch, err
	})
	defer trimmer.Release()
	return trimmer.Next()
}

func (s *spiller) startRun() (err error) {
	if err := s.endRun(); err != nil {
		return err
	}
	if s.file == nil {
		s.file, err = createSpillFile(s.TempDir)
		if err != nil {
			return spilling(err)
		}
		s.files = append(s.files, s.file)
	}
	s.segment, s.bytes = s.file.newSegment(), 0
	s.writer, err = ipcfile.NewStreamWriter(s.segment, s.schema)
	return spilling(err)
}

func (s *spiller) endRun() error {
	if s.writer == nil {
		return nil
	}
	err := s.writer.Close()
	j, written := s.job, s.segment.segment
	s.writer, s.runs = nil, append(s.runs, run{s.bytes, func() (stream, error) { return j.readSpill(written) }})
	return spilling(err)
}

// abandon lets go of a run that was not ended. The job closes the file.
func (s *spiller) abandon() {
	if s.writer != nil {
		s.writer.Release()
	}
}

// spilled is the stream of a run in a temporary file.
type spilled struct {
	segment segment
	reader  *ipcfile.Reader
	schema  *arrow.Schema
}

func (j *job) readSpill(s segment) (stream, error) {
	reader, err := ipcfile.NewStreamReader(bufio.NewReader(s.reader()), ipcfile.Limits{ExpansionBytes: math.MaxInt, MapDepth: math.MaxInt})
	return &spilled{s, reader, j.schema}, spilling(err)
}

func (s *spilled) next() (arrow.RecordBatch, error) {
	batch, err := s.reader.Read()
	if err == io.EOF { //nolint:errorlint // a wrapped one is a failure
		return nil, err
	} else if err != nil {
		return nil, spilling(err)
	}
	columns := batch.Columns() // in Go's heap, so nothing needs releasing
	for i, column := range columns {
		if dt := s.schema.Field(i).Type; !arrow.TypeEqual(column.DataType(), dt, arrow.CheckMetadata()) {
			columns[i] = array.MakeFromData(withType(column.Data(), dt))
		}
	}
	return array.NewRecordBatch(s.schema, columns, batch.NumRows()), nil
}

func (s *spilled) close() { s.segment.release() }

// withType restores the extension types, which a stream is read back without.
func withType(data arrow.ArrayData, dt arrow.DataType) arrow.ArrayData {
	children := make([]arrow.ArrayData, len(data.Children()))
	for i, child := range data.Children() {
		children[i] = withType(child, arrays.Storage(dt).(arrow.NestedType).Fields()[i].Type)
	}
	typed := array.NewData(dt, data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
	if dictionary, ok := arrays.Storage(dt).(*arrow.DictionaryType); ok {
		typed.SetDictionary(withType(data.Dictionary(), dictionary.ValueType))
	}
	return typed
}
