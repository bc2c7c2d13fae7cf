package interop

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/chevron/chevron/pqarrow"
)

// A grid is a table in which each value follows from its row and column.
type grid struct{ columns, rows, groupRows int }

func (grid) value(row, column int) int64 { return int64(row+1) * int64(column+1) * 0x1e3779b97f4a7c15 }

func (g grid) write(t *testing.T) string {
	fields, columns := make([]arrow.Field, g.columns), make([][]arrow.Array, g.columns)
	for c := range fields {
		b := array.NewInt64Builder(memory.DefaultAllocator)
		for row := range g.rows {
			b.Append(g.value(row, c))
		}
		fields[c], columns[c] = arrow.Field{Name: fmt.Sprint("c", c), Type: arrow.PrimitiveTypes.Int64}, []arrow.Array{b.NewArray()}
	}
	return write(t, array.NewTableFromSlice(arrow.NewSchema(fields, nil), columns), &pqarrow.WriteOptions{RowGroupRows: int64(g.groupRows)})
}

// fetch checks every value of one stream, and calls begun after its first batch.
func (g grid) fetch(ctx context.Context, address, name string, begun func()) error {
	defer begun()
	// A small window keeps the client from taking what the server would else have to hold.
	client, err := flight.NewClientWithMiddleware(address, nil, nil,
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithStaticStreamWindowSize(256<<10))
	if err != nil {
		return err
	}
	defer client.Close()
	stream, err := client.DoGet(ctx, &flight.Ticket{Ticket: fmt.Appendf(nil, `{"path": %q}`, name)})
	if err != nil {
		return err
	}
	reader, err := flight.NewRecordReader(stream)
	if err != nil {
		return err
	}
	defer reader.Release()
	first := 0
	for ; reader.Next(); first += int(reader.RecordBatch().NumRows()) {
		for c, column := range reader.RecordBatch().Columns() {
			for i, got := range column.(*array.Int64).Int64Values() {
				if got != g.value(first+i, c) {
					return fmt.Errorf("row %d of column %d is wrong", first+i, c)
				}
			}
		}
		begun()
	}
	if reader.Err() == nil && first != g.rows {
		return fmt.Errorf("got %d of %d rows", first, g.rows)
	}
	return reader.Err()
}

// peakMiB returns the most that the server has had resident.
func (s flightServer) peakMiB(t *testing.T) int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.pid))
	check(t, err)
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int
	_, err = fmt.Sscan(line, &kibibytes)
	check(t, err)
	return kibibytes >> 10
}

var wideGrid = grid{columns: 5000, rows: 200, groupRows: 100}

// A load is 128 streams of one file at once.
type load struct {
	grid
	onS3 bool
	// stalling makes each client stop after its first batch, until all have theirs.
	stalling bool
}

func TestManyStreamsStayNearTheServersMemory(t *testing.T) {
	load{grid: wideGrid, onS3: true}.test(t)
}

func (l load) test(t *testing.T) {
	const streams, memoryMiB = 128, 512
	path := l.write(t)
	root, file := filepath.Split(path)
	if l.onS3 {
		data, err := os.ReadFile(path)
		check(t, err)
		startS3(t, map[string][]byte{file: data})
		root = "s3://bucket"
	}
	server := startFlightServer(t, root, "--memory", fmt.Sprint(memoryMiB, "MiB"))
	address := strings.TrimPrefix(server.location, "grpc://")
	var clients errgroup.Group
	var begun sync.WaitGroup
	begun.Add(streams)
	for range streams {
		clients.Go(func() error {
			return l.fetch(t.Context(), address, file, sync.OnceFunc(func() {
				begun.Done()
				if l.stalling {
					begun.Wait()
				}
			}))
		})
	}
	check(t, clients.Wait())
	peak := server.peakMiB(t)
	t.Logf("the server peaked at %d MiB", peak)
	if peak > memoryMiB*3/2 {
		t.Errorf("that is over 1.5 times its %d MiB", memoryMiB)
	}
}
