package pqflight_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema/flatbuf"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/pqflight"
)

// A sink is a server's stream without a network.
type sink[T any] struct {
	grpc.ServerStream
	take func(*T) error
}

func (sink[T]) Context() context.Context { return context.Background() }
func (s sink[T]) Send(message *T) error  { return s.take(message) }

// FuzzRequests offers the same bytes as a ticket, a command, a path and criteria. None
// may panic, fail the store, keep memory or reach the file outside the root, and a
// ticket that the service issues must be one that it answers.
func FuzzRequests(f *testing.F) {
	outside := f.TempDir()
	root := filepath.Join(outside, "root")
	writeFile(f, outside, "secret.parquet", batchOf(texts(1, 1, 20)), nil)
	writeFile(f, root, "trips.parquet", trips(0, 9), nil)
	writeFile(f, root, "years/year=1/a.parquet", trips(0, 3), nil)
	writeFile(f, root, "years/year=2/a.parquet", trips(3, 6), nil)
	check(f, os.Symlink("../secret.parquet", filepath.Join(root, "link.parquet")))
	mem := memory.NewCheckedAllocator(heap)
	service := newService(f, rootStore(f, root), pqflight.Options{Allocator: mem})

	var issued struct{ Split dataset.Split }
	for _, query := range []string{
		`{"path": "years", "columns": ["year", "city"], "where": "year in (1, 2) and not city like 'O%'"}`,
		`{"path": "trips.parquet", "where": "id between 2 and 5"}`,
	} {
		info, err := service.GetFlightInfo(f.Context(), command(query))
		check(f, err)
		f.Add([]byte(query), []byte(nil))
		f.Add(info.Endpoint[0].Ticket.Ticket, []byte(nil))
		_ = json.Unmarshal(info.Endpoint[0].Ticket.Ticket, &issued) // the last one is plain
	}
	schema, err := arrowschema.EncodeMessage(arrow.NewSchema(append(tripSchema.Fields(),
		arrow.Field{Name: "absent", Type: arrow.FixedSizeListOf(2, arrow.StructOf(tripSchema.Fields()...)), Nullable: true}), nil))
	check(f, err)
	issued.Split.Schema = "SCHEMA"
	f.Add([]byte(ticketOf(f, issued.Split)), schema)
	for _, name := range []string{"", "years/*=1/**", "../secret.parquet", "link.parquet"} {
		f.Add([]byte(name), []byte(nil))
	}

	get := func(ticket []byte) error {
		sent := 0
		return service.DoGet(&flight.Ticket{Ticket: ticket}, sink[flight.FlightData]{take: func(data *flight.FlightData) error {
			if strings.Contains(string(data.DataBody), "00000000xxxx") {
				return status.Error(codes.Internal, "the secret was sent")
			}
			if sent++; sent > 50 {
				return context.Canceled
			}
			return nil
		}})
	}
	f.Fuzz(func(t *testing.T, request, schema []byte) {
		// Base64 would hide a ticket's schema from the mutator, so it comes apart.
		text := strings.Replace(string(request), "SCHEMA", base64.StdEncoding.EncodeToString(flatbuf.Frame(schema)), 1)
		redeem := func(info *flight.FlightInfo) error {
			for _, endpoint := range info.GetEndpoint() {
				if err := get(endpoint.Ticket.Ticket); err != nil {
					t.Errorf("an issued ticket failed: %v", err)
				}
			}
			return nil
		}
		byCommand, commandErr := service.GetFlightInfo(t.Context(), command(text))
		byPath, pathErr := service.GetFlightInfo(t.Context(), path(text))
		listErr := service.ListFlights(&flight.Criteria{Expression: request}, sink[flight.FlightInfo]{take: redeem})
		for _, err := range []error{get([]byte(text)), commandErr, pathErr, listErr, errors.Join(redeem(byCommand), redeem(byPath))} {
			if code := status.Code(err); code == codes.Internal || code == codes.Unknown {
				t.Error(err)
			}
		}
		mem.AssertSize(t, 0)
	})
}
