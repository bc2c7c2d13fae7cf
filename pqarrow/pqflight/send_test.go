package pqflight_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow/pqflight"
)

// A relay is a user's own service, which sends the reader that it is handed.
type relay struct {
	flight.BaseFlightServer
	readers chan array.RecordReader
	opts    *pqflight.SendOptions
	client  client
}

func newRelay(t *testing.T, opts *pqflight.SendOptions, limits ...grpc.DialOption) *relay {
	r := &relay{readers: make(chan array.RecordReader, 1), opts: opts}
	r.client = dial(t, listen(t, r), limits...)
	return r
}

func (r *relay) DoGet(_ *flight.Ticket, stream flight.FlightService_DoGetServer) error {
	reader := <-r.readers
	defer reader.Release()
	return pqflight.Send(stream, reader, r.opts)
}

// pass checks that batches arrive with their rows.
func (r *relay) pass(t *testing.T, batches ...arrow.RecordBatch) *download {
	t.Helper()
	reader, err := array.NewRecordReader(batches[0].Schema(), batches)
	check(t, err)
	r.readers <- reader
	d := r.client.mustGet(t, "")
	sameRows(t, arrowtest.Rows(batches...), d.rows())
	return d
}

func dictionaryOf(entries arrow.Array, indices ...int32) arrow.Array {
	b := array.NewInt32Builder(heap)
	b.AppendValues(indices, nil)
	return array.NewDictionaryArray(&arrow.DictionaryType{IndexType: b.Type(), ValueType: entries.DataType()}, b.NewArray(), entries)
}

func TestEveryTypeSurvivesBeingCut(t *testing.T) {
	mem := memory.NewCheckedAllocator(heap)
	t.Cleanup(func() { mem.AssertSize(t, 0) })
	g := arrowtest.New(1, mem)
	var relays []*relay
	for compression := range pqflight.Zstd + 1 {
		relays = append(relays, newRelay(t, &pqflight.SendOptions{MessageBytes: 400, Compression: compression}))
	}
	for i, field := range arrowtest.Fields() {
		t.Run(field.Name, func(t *testing.T) {
			schema := arrow.NewSchema([]arrow.Field{field}, nil)
			batches := []arrow.RecordBatch{g.Batch(schema, 30), g.Batch(schema, 0), g.Batch(schema, 9)}
			for _, batch := range batches {
				defer batch.Release()
			}
			relays[i%len(relays)].pass(t, batches...)
		})
	}
}

func TestMessagesKeepToTheirLimitExactly(t *testing.T) {
	noise := array.NewInt64Builder(heap)
	for g := arrowtest.New(1, heap); noise.Len() < 64; {
		noise.Append(g.Int64())
	}
	values := noise.NewArray()
	batch := batchOf(values, values, dictionaryOf(texts(64, 64, 20), make([]int32, 64)...))
	for compression := range pqflight.Zstd + 1 {
		for limit := 700; limit < 2000; limit += 37 {
			opts := &pqflight.SendOptions{MessageBytes: limit, Compression: compression}
			newRelay(t, opts, grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(limit))).pass(t, batch)
		}
	}
}

func TestALargeBatchFitsTheDefaultLimit(t *testing.T) {
	if d := newRelay(t, nil).pass(t, batchOf(texts(100, 100, 100<<10))); len(d.batches) != 3 {
		t.Errorf("10 MB came in %d batches, want 3", len(d.batches))
	}
}

func TestARowOverTheLimitTravelsAlone(t *testing.T) {
	if d := newRelay(t, &pqflight.SendOptions{MessageBytes: 1000}).pass(t, batchOf(texts(3, 3, 5000))); len(d.batches) != 3 {
		t.Errorf("got %d batches, want one for each row", len(d.batches))
	}
}

func TestTheLeastChangeToADictionaryOfFloatsIsSent(t *testing.T) {
	var batches []arrow.RecordBatch
	for _, value := range []float64{1, math.Nextafter(1, 2), math.Nextafter(1, 2), 0, math.Copysign(0, -1)} {
		b := array.NewFloat64Builder(heap)
		b.Append(value)
		batches = append(batches, batchOf(dictionaryOf(b.NewArray(), 0)))
	}
	if d := newRelay(t, nil).pass(t, batches...); d.dictionaries() != 4 {
		t.Errorf("got %d dictionaries, want the 4 that differ from the one before", d.dictionaries())
	}
}

func TestAGrowingDictionaryIsNotSentAgain(t *testing.T) {
	const entries, size = 10_000, 100
	all := texts(entries, entries, size)
	var batches []arrow.RecordBatch
	for n := 100; n <= entries; n += 100 {
		batches = append(batches, batchOf(dictionaryOf(array.NewSlice(all, 0, int64(n)), 0, int32(n-1))))
	}
	// This one is longer still, but begins otherwise.
	batches = append(batches, batchOf(dictionaryOf(texts(entries+1, 3, 8), 0, 1, entries)))
	if d := newRelay(t, nil).pass(t, batches...); d.bytes > 1.3*entries*size {
		t.Errorf("%d bytes of entries took %d", entries*size, d.bytes)
	}
}

func TestADictionaryOfDictionariesFollowsItsInnerOne(t *testing.T) {
	var batches []arrow.RecordBatch
	for _, size := range []int{100, 101} { // the outer entries stay the same bytes
		inner, err := array.NewStructArray([]arrow.Array{dictionaryOf(texts(50, 50, size), 49, 0, 7)}, []string{"inner"})
		check(t, err)
		batches = append(batches, batchOf(dictionaryOf(inner, 2, 1, 0)))
	}
	newRelay(t, &pqflight.SendOptions{MessageBytes: 1000}).pass(t, batches...)
}

func TestScatteredViewsDoNotDragTheirBuffersAlong(t *testing.T) {
	b := array.NewStringViewBuilder(heap)
	b.SetBlockSize(8 << 20)
	var rows []int32
	for i := range 6000 {
		b.Append(fmt.Sprintf("%01000d", i))
		rows = append(rows, int32(i*2713%6000))
	}
	scattered, err := arrays.Take(heap, b.NewArray().Data(), rows[:200])
	check(t, err)
	if d := newRelay(t, nil).pass(t, batchOf(array.MakeFromData(scattered))); d.bytes > 250_000 {
		t.Errorf("200,000 bytes of values took %d", d.bytes)
	}
}

func TestTheReadersErrorEndsTheStream(t *testing.T) {
	r := newRelay(t, nil)
	r.readers <- array.ReaderFromIter(tripSchema, func(yield func(arrow.RecordBatch, error) bool) {
		_ = yield(trips(0, 3), nil) && yield(nil, status.Error(codes.Unavailable, "the source went away"))
	})
	_, err := r.client.get(t.Context(), "")
	wantCode(t, err, codes.Unavailable, "the source went away")
}
