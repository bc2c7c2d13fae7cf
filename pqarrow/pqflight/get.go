package pqflight

import (
	"context"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"

	"github.com/chevron/chevron/internal/arrowkit/ipcfile"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

func (s *service) DoGet(request *flight.Ticket, stream flight.FlightService_DoGetServer) error {
	ctx := stream.Context()
	return s.serve(ctx, "DoGet", func(c *call) error {
		t, err := parseTicket(request.GetTicket())
		c.query = t.query
		if err == nil {
			err = checkRowBytes(t.Split)
		}
		d := &delivery{stream: stream, rest: &t, trims: t.Where != "" || t.isWindow() || s.DropUnusedEntries}
		for err == nil && d.rest != nil {
			err = s.takeTurn(ctx, d)
		}
		c.rows = d.rows
		return err
	})
}

// takeTurn sends rows until they end, or until the client stalls while others wait.
func (s *service) takeTurn(ctx context.Context, d *delivery) (err error) {
	d.account, err = s.enter(ctx)
	if err != nil {
		return err
	}
	defer d.account.Close()
	d.rest, err = s.sendRows(ctx, d, *d.rest)
	return errors.Join(err, d.endTurn())
}

// sendRows returns the ticket of the rows that it has left for a later turn, or nil.
func (s *service) sendRows(ctx context.Context, d *delivery, t ticket) (rest *ticket, _ error) {
	p, err := s.plan(ctx, t)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	if t.isAggregate() {
		d.account.Pause(nil) // or its scan could wait for this account to give memory back
	}
	reader, err := p.rows(ctx)
	if err != nil {
		return nil, err
	}
	defer reader.Release()
	d.account.Stand(streamBytes(reader.Schema()))
	if d.trims {
		reader = pqarrow.TrimDictionaries(reader, &pqarrow.TrimOptions{Declared: s.DropUnusedEntries})
		defer reader.Release()
	}
	d.beginTurn(!t.isAggregate())
	// A dictionary that has grown is sent whole, since not every client takes deltas.
	rows, err := send(d.send, reader, ipcfile.SenderOptions{MessageBytes: messageBytes, Compression: ipcfile.Compression(s.Compression)})
	d.rows += rows
	if errors.Is(err, errStalled) {
		return p.after(ctx, rows)
	}
	return nil, err
}

// streamBytes returns about what sending holds: a batch, its message, and two in gRPC.
func streamBytes(s *arrow.Schema) int64 {
	const perLeaf = 2 << 10 // its array, and its place in the messages
	return 4*batchBytes + perLeaf*int64(len(schema.FromArrow(s).Paths()))
}
