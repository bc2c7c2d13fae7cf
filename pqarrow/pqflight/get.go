package pqflight

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"

	"github.com/chevron/chevron/internal/arrowkit/ipcfile"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/internal/budget"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

func (s *service) DoGet(request *flight.Ticket, stream flight.FlightService_DoGetServer) error {
	ctx := stream.Context()
	return s.serve(ctx, "DoGet", func(c *call) error {
		t, err := parseTicket(request.GetTicket())
		c.query = t.query
		if err != nil {
			return err
		}
		p, err := s.plan(ctx, t)
		if err != nil {
			return err
		}
		defer p.Close()
		reader, err := p.rows(ctx)
		if err != nil {
			return err
		}
		defer reader.Release()
		p.account.Stand(streamBytes(reader.Schema()))
		if t.Where != "" || t.isWindow() || s.DropUnusedEntries {
			reader = pqarrow.TrimDictionaries(reader, &pqarrow.TrimOptions{Declared: s.DropUnusedEntries})
			defer reader.Release()
		}
		// A dictionary that has grown is sent whole, since not every client takes deltas.
		c.rows, err = send(budgetedStream{stream, p.account}, reader, ipcfile.SenderOptions{MessageBytes: messageBytes, Compression: ipcfile.Compression(s.Compression)})
		return err
	})
}

// streamBytes returns about what sending holds: a batch, its message, and two in gRPC.
func streamBytes(s *arrow.Schema) int64 {
	const perLeaf = 2 << 10 // its array, and its place in the messages
	return 4*batchBytes + perLeaf*int64(len(schema.FromArrow(s).Paths()))
}

// A budgetedStream tells the budget when its client last took a message, so that calls
// whose clients have stalled do not keep others out.
type budgetedStream struct {
	flight.FlightService_DoGetServer
	account *budget.Account
}

func (s budgetedStream) Send(message *flight.FlightData) error {
	s.account.Pause(nil)
	return s.FlightService_DoGetServer.Send(message)
}
