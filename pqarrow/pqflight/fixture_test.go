package pqflight_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/pqflight"
	"github.com/chevron/chevron/pqarrow/store"
)

var heap = memory.DefaultAllocator

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantCode(t testing.TB, err error, want codes.Code, words string) {
	t.Helper()
	if status.Code(err) != want || !strings.Contains(fmt.Sprint(err), words) {
		t.Errorf("got %v, want %s with %q", err, want, words)
	}
}

func sameRows(t testing.TB, want, got [][]any) {
	t.Helper()
	if diff := arrowtest.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
}

// eventually waits for what another goroutine brings about.
func eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never saw that", what)
		}
	}
}

var (
	cities     = []string{"Oslo", "Lima", "Pune"}
	tripSchema = arrow.NewSchema([]arrow.Field{
		{Name: "id", Type: arrow.PrimitiveTypes.Int64},
		{Name: "city", Type: arrow.BinaryTypes.String},
	}, nil)
)

// trips returns the rows with ids from up to to.
func trips(from, to int) arrow.RecordBatch {
	b := array.NewRecordBuilder(heap, tripSchema)
	for id := from; id < to; id++ {
		b.Field(0).(*array.Int64Builder).Append(int64(id))
		b.Field(1).(*array.StringBuilder).Append(cities[id%len(cities)])
	}
	return b.NewRecordBatch()
}

func batchOf(columns ...arrow.Array) arrow.RecordBatch {
	var fields []arrow.Field
	for i, column := range columns {
		fields = append(fields, arrow.Field{Name: fmt.Sprint("c", i), Type: column.DataType(), Nullable: true})
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, int64(columns[0].Len()))
}

// texts returns n values of the given size, which differ unless they are period apart.
func texts(n, period, size int) arrow.Array {
	b, filling := array.NewStringBuilder(heap), strings.Repeat("x", size-8)
	for i := range n {
		b.Append(fmt.Sprintf("%08d", i*7919%period) + filling)
	}
	return b.NewArray()
}

func writeFile(t testing.TB, dir, name string, batch arrow.RecordBatch, opts *pqarrow.WriteOptions) {
	t.Helper()
	path := filepath.Join(dir, name)
	check(t, os.MkdirAll(filepath.Dir(path), 0o777))
	check(t, pqarrow.WriteFile(t.Context(), path, array.NewTableFromRecords(batch.Schema(), []arrow.RecordBatch{batch}), opts))
}

// sampleDir holds trips 0 to 1000 twice: in a file of ten row groups, and in partitions.
func sampleDir(t testing.TB) string {
	dir := t.TempDir()
	writeFile(t, dir, "trips.parquet", trips(0, 1000), &pqarrow.WriteOptions{RowGroupRows: 100})
	for i := range 4 {
		writeFile(t, dir, fmt.Sprintf("years/year=%d/part.parquet", 2020+i), trips(250*i, 250*i+250), nil)
	}
	return dir
}

func rootStore(t testing.TB, dir string) store.Store {
	root, err := os.OpenRoot(dir)
	check(t, err)
	t.Cleanup(func() { check(t, root.Close()) })
	return store.Root(root)
}

// newService returns a service whose batches must all be released by the test's end.
func newService(t testing.TB, files store.Store, opts pqflight.Options) flight.FlightServer {
	if opts.Allocator == nil {
		mem := memory.NewCheckedAllocator(pqarrow.NewRecyclingAllocator())
		t.Cleanup(func() { mem.AssertSize(t, 0) })
		opts.Allocator = mem
	}
	if opts.Logger == nil {
		opts.Logger = slog.New(slog.DiscardHandler)
	}
	service, err := pqflight.NewService(files, &opts)
	check(t, err)
	return service
}

// listen serves on loopback until the test ends, and returns the address.
func listen(t testing.TB, service flight.FlightServer) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	server := grpc.NewServer(grpc.WaitForHandlers(true))
	flight.RegisterFlightServiceServer(server, service)
	go func() { _ = server.Serve(listener) }() // it fails only if the test ends first
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

// A client is arrow-go's, with gRPC's default limits.
type client struct{ flight.Client }

func dial(t testing.TB, address string, opts ...grpc.DialOption) client {
	conn, err := grpc.NewClient(address, append(opts, grpc.WithTransportCredentials(insecure.NewCredentials()))...)
	check(t, err)
	t.Cleanup(func() { _ = conn.Close() }) // a test may have closed it
	return client{flight.NewClientFromConn(conn, nil)}
}

func serve(t testing.TB, dir string, opts pqflight.Options) client {
	return dial(t, listen(t, newService(t, rootStore(t, dir), opts)))
}

func path(levels ...string) *flight.FlightDescriptor {
	return &flight.FlightDescriptor{Type: flight.DescriptorPATH, Path: levels}
}

func command(text string) *flight.FlightDescriptor {
	return &flight.FlightDescriptor{Type: flight.DescriptorCMD, Cmd: []byte(text)}
}

// A download is what came down a DoGet stream.
type download struct {
	flight.FlightService_DoGetClient
	schema          *arrow.Schema
	batches         []arrow.RecordBatch
	messages, bytes int
}

func (d *download) Recv() (*flight.FlightData, error) {
	data, err := d.FlightService_DoGetClient.Recv()
	if err == nil {
		d.messages, d.bytes = d.messages+1, d.bytes+len(data.DataHeader)+len(data.DataBody)
	}
	return data, err
}

func (d *download) rows() [][]any { return arrowtest.Rows(d.batches...) }

// dictionaries counts the messages that held one.
func (d *download) dictionaries() int { return d.messages - len(d.batches) - 1 }

func (c client) get(ctx context.Context, ticket string) (d *download, err error) {
	d = &download{}
	if d.FlightService_DoGetClient, err = c.DoGet(ctx, &flight.Ticket{Ticket: []byte(ticket)}); err != nil {
		return d, err
	}
	reader, err := flight.NewRecordReader(d)
	if err != nil {
		return d, err
	}
	defer reader.Release()
	for d.schema = reader.Schema(); reader.Next(); {
		reader.RecordBatch().Retain()
		d.batches = append(d.batches, reader.RecordBatch())
	}
	return d, reader.Err()
}

func (c client) mustGet(t testing.TB, ticket string) *download {
	t.Helper()
	d, err := c.get(t.Context(), ticket)
	check(t, err)
	return d
}

func (c client) info(t testing.TB, descriptor *flight.FlightDescriptor) *flight.FlightInfo {
	t.Helper()
	info, err := c.GetFlightInfo(t.Context(), descriptor)
	check(t, err)
	return info
}

// redeem reads every endpoint, each of which must have the flight's schema.
func (c client) redeem(t testing.TB, info *flight.FlightInfo) (rows [][]any) {
	t.Helper()
	schema, err := flight.DeserializeSchema(info.Schema, heap)
	check(t, err)
	for _, endpoint := range info.Endpoint {
		d := c.mustGet(t, string(endpoint.Ticket.Ticket))
		if diff := arrowtest.DiffSchemas(schema, d.schema); diff != "" {
			t.Fatal(diff)
		}
		rows = append(rows, d.rows()...)
	}
	return rows
}

func (c client) list(ctx context.Context, criteria string) (flights []*flight.FlightInfo, err error) {
	stream, err := c.ListFlights(ctx, &flight.Criteria{Expression: []byte(criteria)})
	for err == nil {
		var info *flight.FlightInfo
		if info, err = stream.Recv(); err == nil {
			flights = append(flights, info)
		}
	}
	return flights, unlessEOF(err)
}

func unlessEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
