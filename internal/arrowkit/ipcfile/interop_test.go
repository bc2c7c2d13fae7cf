package ipcfile_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/ipcfile"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(file bool, schema *arrow.Schema, batches ...arrow.RecordBatch) ([]byte, error) {
	var out bytes.Buffer
	create := ipcfile.NewStreamWriter
	if file {
		create = ipcfile.NewFileWriter
	}
	w, err := create(&out, schema)
	if err != nil {
		return nil, err
	}
	for _, batch := range batches {
		_ = w.Write(batch) // Close reports it
	}
	err = w.Close()
	return out.Bytes(), err
}

func open(data []byte, limits ipcfile.Limits) (*ipcfile.Reader, error) {
	if bytes.HasPrefix(data, []byte(ipcfile.Magic)) {
		return ipcfile.NewFileReader(bytes.NewReader(data), int64(len(data)), limits)
	}
	return ipcfile.NewStreamReader(bytes.NewReader(data), limits)
}

func read(data []byte) ([]arrow.RecordBatch, error) {
	r, err := open(data, ipcfile.Limits{})
	if err != nil {
		return nil, err
	}
	return drain(r.Read)
}

func drain(next func() (arrow.RecordBatch, error)) (batches []arrow.RecordBatch, err error) {
	for {
		batch, err := next()
		if errors.Is(err, io.EOF) {
			return batches, nil
		} else if err != nil {
			return batches, err
		}
		batch.Retain()
		batches = append(batches, batch)
	}
}

func readWithArrowGo(data []byte) ([]arrow.RecordBatch, error) {
	if bytes.HasPrefix(data, []byte(ipcfile.Magic)) {
		r, err := ipc.NewFileReader(bytes.NewReader(data))
		if err != nil {
			return nil, err
		}
		return drain(r.Read)
	}
	r, err := ipc.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return drain(r.Read)
}

func sameRows(t *testing.T, want, got []arrow.RecordBatch) {
	t.Helper()
	for _, batch := range got {
		for _, column := range batch.Columns() {
			check(t, arrowtest.ValidateSafe(column.Data()))
		}
	}
	if diff := arrowtest.Diff(arrowtest.Rows(want...), arrowtest.Rows(got...)); diff != "" {
		t.Fatalf("%s\n%s", want[0].Schema(), diff)
	}
}

func TestEveryTypeReadsBackInArrowGo(t *testing.T) {
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	defer mem.AssertSize(t, 0)
	g := arrowtest.New(1, mem)
	for _, field := range arrowtest.Fields() {
		schema := arrow.NewSchema([]arrow.Field{field}, nil)
		want := []arrow.RecordBatch{g.Batch(schema, 13), g.Batch(schema, 0), g.Batch(schema, 9)}
		for _, file := range []bool{false, true} {
			data, err := write(file, schema, want...)
			if file && strings.HasPrefix(field.Name, "ordered") && errors.Is(err, fault.ErrUnsupported) {
				continue
			}
			check(t, err)
			for _, read := range []func([]byte) ([]arrow.RecordBatch, error){read, readWithArrowGo} {
				got, err := read(data)
				check(t, fault.At(err, "%s", field.Name))
				sameRows(t, want, got)
			}
		}
		for _, batch := range want {
			batch.Release()
		}
	}
}

func TestRandomSchemasReadBack(t *testing.T) {
	for seed := range uint64(400) {
		g := arrowtest.New(seed, memory.DefaultAllocator)
		schema := g.Schema()
		want := []arrow.RecordBatch{g.Batch(schema, 20), g.Batch(schema, 5)}
		data, err := write(seed%2 == 0, schema, want...)
		if seed%2 == 0 && errors.Is(err, fault.ErrUnsupported) {
			want = []arrow.RecordBatch{want[0], want[0].NewSlice(3, 11)}
			data, err = write(true, schema, want...)
		}
		check(t, err)
		got, err := read(data)
		check(t, fault.At(err, "seed %d", seed))
		sameRows(t, want, got)
	}
}

func writeWithArrowGo(t testing.TB, file bool, batches []arrow.RecordBatch, options ...ipc.Option) []byte {
	var out bytes.Buffer
	options = append(options, ipc.WithSchema(batches[0].Schema()))
	var w interface {
		Write(arrow.RecordBatch) error
		Close() error
	} = ipc.NewWriter(&out, options...)
	if file {
		var err error
		w, err = ipc.NewFileWriter(&out, options...)
		check(t, err)
	}
	for _, batch := range batches {
		check(t, w.Write(batch))
	}
	check(t, w.Close())
	return out.Bytes()
}

func TestReadsArrowGo(t *testing.T) {
	schema := arrow.NewSchema(arrowtest.Fields(), nil)
	want := []arrow.RecordBatch{arrowtest.New(2, memory.DefaultAllocator).Batch(schema, 11)}
	// arrow-go's writer fails on some slices, and a trip through IPC leaves none.
	data, err := write(false, schema, want...)
	check(t, err)
	unsliced, err := readWithArrowGo(data)
	check(t, err)
	for _, options := range [][]ipc.Option{nil, {ipc.WithLZ4()}, {ipc.WithZstd(), ipc.WithMinSpaceSavings(0.1)}} {
		for _, file := range []bool{false, true} {
			got, err := read(writeWithArrowGo(t, file, unsliced, options...))
			check(t, err)
			sameRows(t, want, got)
		}
	}
}

// dictionaryBatch has a row for each entry, last first.
func dictionaryBatch(ordered bool, entries ...float64) arrow.RecordBatch {
	values, indices := array.NewFloat64Builder(memory.DefaultAllocator), array.NewInt8Builder(memory.DefaultAllocator)
	for i, entry := range entries {
		values.Append(entry)
		indices.Append(int8(len(entries) - 1 - i))
	}
	dt := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.PrimitiveTypes.Float64, Ordered: ordered}
	column := array.NewDictionaryArray(dt, indices.NewArray(), values.NewArray())
	return array.NewRecordBatch(arrow.NewSchema([]arrow.Field{{Name: "d", Type: dt}}, nil), []arrow.Array{column}, -1)
}

func TestDictionaryIsSentWhenABitChanges(t *testing.T) {
	var bodies [][]byte
	sender, err := ipcfile.NewSender(dictionaryBatch(false).Schema(), ipcfile.SenderOptions{MessageBytes: math.MaxInt}, func(message ipcfile.Message) error {
		bodies = append(bodies, message.AppendBody(nil))
		return nil
	})
	check(t, err)
	defer sender.Release()
	for _, test := range []struct {
		entry    float64
		messages int
	}{{1, 2}, {1, 1}, {1 + 1e-12, 2}, {0, 2}, {math.Copysign(0, -1), 2}, {math.NaN(), 2}, {math.NaN(), 1}} {
		bodies = nil
		check(t, sender.Send(dictionaryBatch(false, test.entry)))
		if len(bodies) != test.messages || len(bodies[0]) != 8 {
			t.Errorf("entry %v: got the bodies %x, want %d that start with one of 8 bytes", test.entry, bodies, test.messages)
		}
	}
}

func TestFileMergesDictionaries(t *testing.T) {
	count := func(from float64) (entries []float64) {
		for i := range 100 {
			entries = append(entries, from+float64(i))
		}
		return entries
	}
	for _, test := range []struct {
		ordered       bool
		first, second []float64
		want          string
	}{
		{false, []float64{2, 1}, []float64{3, 1}, "[2 1 3]"},
		{false, nil, []float64{3, 1}, "[3 1]"},
		{true, []float64{1, 2}, []float64{2, 3}, "[1 2 3]"},
		{true, []float64{1, 2, 1}, []float64{1, 2, 1}, "[1 2 1]"},
		{true, []float64{2, 3}, []float64{1, 2}, `column "d": its ordered dictionaries`},
		{false, count(0), count(100), `column "d": its dictionaries have more entries together than int8`},
	} {
		want := []arrow.RecordBatch{dictionaryBatch(test.ordered, test.first...), dictionaryBatch(test.ordered, test.second...)}
		data, err := write(true, want[0].Schema(), want...)
		if err != nil {
			if !strings.HasPrefix(err.Error(), test.want) || bytes.HasSuffix(data, []byte(ipcfile.Magic)) {
				t.Errorf("got %v, want %s and no footer", err, test.want)
			}
			continue
		}
		got, err := readWithArrowGo(data)
		check(t, err)
		sameRows(t, want, got)
		if entries := got[0].Column(0).(*array.Dictionary).Dictionary().String(); entries != test.want {
			t.Errorf("got %s, want %s", entries, test.want)
		}
	}
}

func TestReadsDeltasAndReplacements(t *testing.T) {
	want := []arrow.RecordBatch{dictionaryBatch(false, 1), dictionaryBatch(false, 1, 2, 3), dictionaryBatch(false, 7), dictionaryBatch(false, 7, 8)}
	got, err := read(writeWithArrowGo(t, false, want, ipc.WithDictionaryDeltas(true)))
	check(t, err)
	sameRows(t, want, got)
}
