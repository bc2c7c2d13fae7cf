package pqflight_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/pqflight"
)

var writable = pqflight.Options{Writable: true}

type messages []*flight.FlightData

func (m *messages) Send(data *flight.FlightData) error {
	*m = append(*m, proto.CloneOf(data))
	return nil
}

// encode returns the messages that arrow-go makes of batches.
func encode(t testing.TB, batches []arrow.RecordBatch, opts ...ipc.Option) (m messages) {
	w := flight.NewRecordWriter(&m, append(opts, ipc.WithSchema(batches[0].Schema()))...)
	for _, batch := range batches {
		check(t, w.Write(batch))
	}
	check(t, w.Close())
	return m
}

func encodeTrips(t testing.TB, n int) messages {
	return encode(t, []arrow.RecordBatch{trips(0, n/2), trips(n/2, n)})
}

// startPut sends messages, and leaves the stream open.
func (c client) startPut(ctx context.Context, t testing.TB, descriptor *flight.FlightDescriptor, m messages) flight.FlightService_DoPutClient {
	stream, err := c.DoPut(ctx)
	check(t, err)
	for _, data := range append(messages{{FlightDescriptor: descriptor}}, m...) {
		check(t, unlessEOF(stream.Send(data))) // Recv says why
	}
	return stream
}

func finishPut(stream flight.FlightService_DoPutClient) (receipt string, err error) {
	if err := stream.CloseSend(); err != nil {
		return "", err
	}
	for {
		result, err := stream.Recv()
		if err != nil {
			return receipt, unlessEOF(err)
		}
		receipt += string(result.AppMetadata)
	}
}

func (c client) put(t testing.TB, descriptor *flight.FlightDescriptor, m messages) error {
	_, err := finishPut(c.startPut(t.Context(), t, descriptor, m))
	return err
}

func filesIn(t testing.TB, dir string) (names []string) {
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func wantFiles(t testing.TB, dir string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, filesIn(t, dir)); diff != "" {
		t.Errorf("files (-want +got):\n%s", diff)
	}
}

func wantTrips(t testing.TB, dir, name string, n int) {
	t.Helper()
	table, err := pqarrow.ReadFile(t.Context(), filepath.Join(dir, name), nil)
	check(t, err)
	sameRows(t, arrowtest.Rows(trips(0, n)), arrowtest.TableRows(table))
}

func TestPutWritesAFileAndSaysWhatItHolds(t *testing.T) {
	for _, opts := range [][]ipc.Option{nil, {ipc.WithLZ4()}, {ipc.WithZstd()}} {
		dir := t.TempDir()
		m := encode(t, []arrow.RecordBatch{trips(0, 400), trips(400, 900)}, opts...)
		m = slices.Insert(m, 2, &flight.FlightData{AppMetadata: []byte("a note between batches")})
		receipt, err := finishPut(serve(t, dir, writable).startPut(t.Context(), t, path("new", "trips.parquet"), m))
		check(t, err)
		wantFiles(t, dir, "new/trips.parquet")
		wantTrips(t, dir, "new/trips.parquet", 900)
		info, err := os.Stat(filepath.Join(dir, "new/trips.parquet"))
		check(t, err)
		if want := fmt.Sprintf(`{"rows":900,"bytes":%d}`, info.Size()); receipt != want {
			t.Errorf("got %s, want %s", receipt, want)
		}
	}
}

func TestPutIsOffByDefault(t *testing.T) {
	dir := t.TempDir()
	wantCode(t, serve(t, dir, pqflight.Options{}).put(t, path("a.parquet"), encodeTrips(t, 4)), codes.PermissionDenied, "read-only")
	wantFiles(t, dir)
}

func TestPutReplacesOnlyOnRequestAndAllAtOnce(t *testing.T) {
	dir := t.TempDir()
	c, replace := serve(t, dir, writable), command(`{"path": "a.parquet", "replace": true}`)
	check(t, c.put(t, path("a.parquet"), encodeTrips(t, 4)))
	wantCode(t, c.put(t, path("a.parquet"), encodeTrips(t, 6)), codes.AlreadyExists, `"replace": true`)

	stream := c.startPut(t.Context(), t, replace, encodeTrips(t, 8))
	eventually(t, "the upload began", func() bool { return len(filesIn(t, dir)) == 2 })
	wantCode(t, c.put(t, replace, encodeTrips(t, 10)), codes.Aborted, "another call")
	wantTrips(t, dir, "a.parquet", 4)
	_, err := finishPut(stream)
	check(t, err)
	wantTrips(t, dir, "a.parquet", 8)
	wantFiles(t, dir, "a.parquet")
}

func TestAClientThatLeavesInMidPutLeavesNothing(t *testing.T) {
	for _, hangUp := range []bool{false, true} {
		dir := t.TempDir()
		c := serve(t, dir, writable)
		ctx, cancel := context.WithCancel(t.Context())
		c.startPut(ctx, t, path("a.parquet"), encodeTrips(t, 100))
		eventually(t, "the upload began", func() bool { return len(filesIn(t, dir)) == 1 })
		if hangUp {
			check(t, c.Close())
		}
		cancel()
		eventually(t, "the upload was removed", func() bool { return len(filesIn(t, dir)) == 0 })
	}
}

func TestBadPutsAreRefusedAndLeaveNothing(t *testing.T) {
	dir := t.TempDir()
	c, good := serve(t, dir, writable), encodeTrips(t, 100)
	cut := proto.CloneOf(good[1])
	cut.DataBody = cut.DataBody[:20]
	null := array.MakeArrayOfNull(heap, arrow.PrimitiveTypes.Int64, 1)
	requiredNull := encode(t, []arrow.RecordBatch{array.NewRecordBatch(tripSchema, []arrow.Array{null, texts(1, 1, 8)}, 1)})
	for words, m := range map[string]messages{
		"does not start with a schema": good[1:],
		"start with a schema":          nil,
		"among the batches":            {good[0], good[1], good[0]},
		"does not fit a body":          {good[0], good[1], cut},
		`column "id"`:                  requiredNull,
	} {
		wantCode(t, c.put(t, path("a.parquet"), m), codes.InvalidArgument, words)
	}
	for _, name := range []string{"", "run.sh", ".a.parquet", ".ssh/a.parquet", "a.parquet/"} {
		wantCode(t, c.put(t, path(name), good), codes.InvalidArgument, "must end in")
	}
	wantCode(t, c.put(t, nil, good), codes.InvalidArgument, "neither a path nor a command")
	wantFiles(t, dir)
}

func TestPutRefusesWhatWouldExpandPastItsLimit(t *testing.T) {
	m := encode(t, []arrow.RecordBatch{trips(0, 100)}, ipc.WithZstd())
	m[1].DataBody = append(m[1].DataBody, make([]byte, 1<<20)...) // a size that could well hold what is claimed
	binary.LittleEndian.PutUint64(m[1].DataBody, 300<<20)
	wantCode(t, serve(t, t.TempDir(), writable).put(t, path("a.parquet"), m), codes.ResourceExhausted, "268435456 bytes")
}

func TestNoFlippedBitOfAHeaderBringsTheServerDown(t *testing.T) {
	c, good := serve(t, t.TempDir(), writable), encodeTrips(t, 4)[:2]
	refused := 0
	for i, data := range good {
		for at := range data.DataHeader {
			m := slices.Clone(good)
			m[i] = proto.CloneOf(data)
			m[i].DataHeader[at] ^= 0x40
			// The last message spares the disk a commit.
			err := c.put(t, path("a.parquet"), append(m, good[0]))
			if wantRefusal(t, err); !strings.Contains(fmt.Sprint(err), "among the batches") {
				refused++
			}
		}
	}
	if refused < 100 {
		t.Errorf("only %d flipped bits were noticed", refused)
	}
}

func wantRefusal(t testing.TB, err error) {
	t.Helper()
	if !slices.Contains([]codes.Code{codes.InvalidArgument, codes.ResourceExhausted}, status.Code(err)) {
		t.Errorf("got %v, want a refusal", err)
	}
}
