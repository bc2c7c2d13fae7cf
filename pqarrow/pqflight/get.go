package pqflight

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow/flight"

	"github.com/chevron/chevron/internal/ipcfile"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
)

func (s *service) DoGet(request *flight.Ticket, stream flight.FlightService_DoGetServer) error {
	ctx := stream.Context()
	return s.serve(ctx, "DoGet", func(c *call) error {
		t, err := parseTicket(request.GetTicket())
		if c.query = t.query; err != nil {
			return err
		}
		p, err := s.redeem(ctx, t)
		if err != nil {
			return err
		}
		defer p.Close()
		reader, err := p.NewReader(ctx, p.read)
		if err != nil {
			return err
		}
		defer reader.Release()
		if t.Where != "" || s.DropUnusedEntries {
			reader = pqarrow.TrimDictionaries(reader, &pqarrow.TrimOptions{Declared: s.DropUnusedEntries})
			defer reader.Release()
		}
		// A dictionary that has grown is sent whole, since not every client takes deltas.
		c.rows, err = send(stream, reader, ipcfile.SenderOptions{MessageBytes: messageBytes, Compression: ipcfile.Compression(s.Compression)})
		return err
	})
}

func (s *service) redeem(ctx context.Context, t ticket) (*plan, error) {
	if t.Split == nil {
		return s.plan(ctx, t.query)
	}
	read, err := s.readOptions(&t.query)
	if err != nil {
		return nil, err
	}
	if read.BatchRows, err = rowsPerBatch(t.Split); err != nil {
		return nil, err
	}
	d, err := dataset.OpenSplit(ctx, *t.Split, s.datasetOptions())
	return &plan{d, t.query, read}, err
}
