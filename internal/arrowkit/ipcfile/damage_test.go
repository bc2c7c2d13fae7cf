package ipcfile_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/ipcfile"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
)

func samples(t testing.TB) [][]byte {
	deltas := []arrow.RecordBatch{dictionaryBatch(false, 1), dictionaryBatch(false, 1, 2, 3)}
	all := [][]byte{
		writeWithArrowGo(t, false, deltas, ipc.WithDictionaryDeltas(true), ipc.WithZstd()),
		writeWithArrowGo(t, true, deltas[1:], ipc.WithLZ4()),
	}
	for seed := range uint64(60) {
		g := arrowtest.New(seed, memory.DefaultAllocator)
		batch := g.Batch(g.Schema(), 4)
		data, err := write(seed%2 == 0, batch.Schema(), batch)
		check(t, err)
		all = append(all, data)
	}
	return all
}

// readAnything fails unless data gives an error of a known kind or valid batches.
func readAnything(t *testing.T, data []byte) {
	batches, err := read(data)
	if err != nil && !errors.Is(err, fault.ErrFormat) && !errors.Is(err, fault.ErrUnsupported) && !errors.Is(err, fault.ErrLimit) {
		t.Fatalf("an error of no kind: %v", err)
	}
	for _, batch := range batches {
		for _, column := range batch.Columns() {
			check(t, arrowtest.ValidateSafe(column.Data()))
		}
		_, err := write(false, batch.Schema(), batch)
		check(t, err)
	}
}

func FuzzRead(f *testing.F) {
	for _, data := range samples(f) {
		f.Add(data)
	}
	f.Fuzz(readAnything)
}

func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestDamageIsAnErrorOrValid(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, sample := range samples(t) {
		for range 150 {
			data := slices.Clone(sample)
			data[random.IntN(len(data))] ^= 1 << random.IntN(8)
			if size := allocatedBy(func() { readAnything(t, data) }); size > 32<<20 {
				t.Fatalf("%d bytes of input took %d", len(data), size)
			}
		}
	}
}

func TestCutInputIsAnError(t *testing.T) {
	batch := dictionaryBatch(false, 1, 2)
	for _, file := range []bool{false, true} {
		data, err := write(file, batch.Schema(), batch)
		check(t, err)
		whole := 0
		for size := range len(data) {
			if _, err := read(data[:size]); err == nil {
				whole++
			}
		}
		// A stream may end after any of its three messages.
		if want := map[bool]int{false: 3, true: 0}[file]; whole != want {
			t.Errorf("file=%t: %d cuts pass, want %d", file, whole, want)
		}
	}
}

func TestExpansionIsLimited(t *testing.T) {
	const rows = 20 << 20
	zeros := array.NewData(arrow.PrimitiveTypes.Int32, rows, []*memory.Buffer{nil, memory.NewBufferBytes(make([]byte, 4*rows))}, nil, 0, 0)
	for _, column := range []arrow.Array{array.NewNull(rows), array.MakeFromData(zeros)} {
		batch := array.NewRecordBatch(arrow.NewSchema([]arrow.Field{{Name: "a", Type: column.DataType(), Nullable: true}}, nil), []arrow.Array{column}, rows)
		data := writeWithArrowGo(t, false, []arrow.RecordBatch{batch}, ipc.WithZstd())
		if _, err := read(data); !errors.Is(err, fault.ErrLimit) || !strings.Contains(err.Error(), "Limits.ExpansionBytes") {
			t.Errorf("%s in %d bytes: got %v, want the limit", column.DataType(), len(data), err)
		}
		r, err := open(data, ipcfile.Limits{ExpansionBytes: 4 * rows})
		check(t, err)
		if got, err := r.Read(); err != nil || got.NumRows() != rows {
			t.Errorf("%s with a higher limit: %v", column.DataType(), err)
		}
	}
}

func TestNestedMapsAreLimited(t *testing.T) {
	dt := arrow.PrimitiveTypes.Int8
	for depth := 1; depth <= 9; depth++ {
		dt = arrow.ListOf(arrow.MapOf(arrow.PrimitiveTypes.Int8, dt))
		data, err := write(false, arrow.NewSchema([]arrow.Field{{Name: "a", Type: dt}}, nil))
		check(t, err)
		if _, err := read(data); errors.Is(err, fault.ErrLimit) != (depth > 8) {
			t.Errorf("%d deep: got %v", depth, err)
		}
		_, err = open(data, ipcfile.Limits{MapDepth: depth})
		check(t, err)
	}
}

type brokenSink struct{}

func (brokenSink) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestIOErrorsComeBack(t *testing.T) {
	batch := dictionaryBatch(false, 1, 2)
	data, err := write(false, batch.Schema(), batch)
	check(t, err)
	for size := range len(data) {
		r, err := ipcfile.NewStreamReader(io.MultiReader(bytes.NewReader(data[:size]), iotest.ErrReader(io.ErrClosedPipe)), ipcfile.Limits{})
		if err == nil {
			_, err = drain(r.Read)
		}
		if !errors.Is(err, io.ErrClosedPipe) {
			t.Fatalf("a read that fails after %d bytes: got %v", size, err)
		}
	}
	w, err := ipcfile.NewStreamWriter(brokenSink{}, batch.Schema())
	check(t, err)
	if written, closed := w.Write(batch), w.Close(); !errors.Is(written, io.ErrClosedPipe) || !errors.Is(closed, io.ErrClosedPipe) {
		t.Errorf("Write gave %v and Close %v", written, closed)
	}
}
