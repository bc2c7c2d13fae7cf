package pqflight_test

import (
	"context"
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/pqflight"
)

// A stallingStream holds up every third message, until the call has closed its files.
type stallingStream struct {
	flight.FlightService_DoGetServer
	t        *testing.T
	service  flight.FlightServer
	files    *watchedStore
	stalled  func()
	messages []*flight.FlightData
}

func (s *stallingStream) Context() context.Context { return s.t.Context() }

func (s *stallingStream) Send(message *flight.FlightData) error {
	for len(s.messages)%3 == 0 && s.files.open.Load() > 0 {
		// The budget has room for one call, so this one has to wait.
		if _, err := s.service.GetSchema(s.t.Context(), path("trips.parquet")); err != nil {
			return err
		}
		s.stalled()
	}
	s.messages = append(s.messages, proto.CloneOf(message))
	return nil
}

func (s *stallingStream) Recv() (message *flight.FlightData, _ error) {
	if len(s.messages) == 0 {
		return nil, io.EOF
	}
	message, s.messages = s.messages[0], s.messages[1:]
	return message, nil
}

func (s *stallingStream) rows() (rows [][]any) {
	reader, err := flight.NewRecordReader(s)
	check(s.t, err)
	defer reader.Release()
	for reader.Next() {
		rows = append(rows, arrowtest.Rows(reader.RecordBatch())...)
	}
	check(s.t, reader.Err())
	return rows
}

func tinyBudget(t *testing.T) *pqarrow.Budget {
	budget, err := pqarrow.NewBudget(&pqarrow.BudgetOptions{Memory: 1 << 10})
	check(t, err)
	return budget
}

func newStallingStream(t *testing.T, dir string, stalled func()) *stallingStream {
	files := &watchedStore{Store: rootStore(t, dir)}
	return &stallingStream{t: t, service: newService(t, files, pqflight.Options{Budget: tinyBudget(t)}), files: files, stalled: stalled}
}

func TestAStalledCallClosesItsFilesAndGoesOnFromTheSameRow(t *testing.T) {
	for _, query := range []string{
		`"path": "trips.parquet"`,
		`"path": "trips.parquet", "where": "city != 'Lima'", "offset": 150, "limit": 420`,
		`"path": "trips.parquet", "columns": ["id"], "limit": 300`,
		`"path": "trips.parquet", "columns": []`,
		`"path": "years", "row_index": "n", "offset": 10`,
		`"path": "years", "columns": ["year", "city"], "where": "year > 2020 and id < 900"`,
	} {
		t.Run(query, func(t *testing.T) {
			t.Parallel()
			dir, ticket, stalls := sampleDir(t), "{"+query+"}", 0
			want := serve(t, dir, pqflight.Options{}).mustGet(t, ticket).rows()
			s := newStallingStream(t, dir, func() {
				stalls++ // a file that comes later is no part of the result
				writeFile(t, dir, fmt.Sprintf("years/year=2021/a%d.parquet", stalls), trips(0, 5), nil)
			})
			check(t, s.service.DoGet(&flight.Ticket{Ticket: []byte(ticket)}, s))
			if sameRows(t, want, s.rows()); stalls < 2 {
				t.Errorf("the call stalled %d times", stalls)
			}
		})
	}
}

func TestAStalledCallDoesNotGoOnInAnotherVersionOfItsFile(t *testing.T) {
	dir := sampleDir(t)
	s := newStallingStream(t, dir, func() { writeFile(t, dir, "trips.parquet", trips(5, 2000), nil) })
	wantCode(t, s.service.DoGet(&flight.Ticket{Ticket: []byte(`{"path": "trips.parquet"}`)}, s), codes.Aborted, "changed")
}

func TestAnAggregateThatOutgrowsTheBudgetIsAnswered(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	c := serve(t, sampleDir(t), pqflight.Options{Budget: tinyBudget(t)})
	got, err := c.get(ctx, `{"path": "trips.parquet", "where": "city = 'Lima'", "aggregates": ["max(id)"]}`)
	check(t, err)
	sameRows(t, [][]any{{int64(997)}}, got.rows())
}
