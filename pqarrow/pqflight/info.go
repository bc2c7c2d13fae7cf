package pqflight

import (
	"context"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/protobuf/proto"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema/flatbuf"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

func (s *service) GetSchema(ctx context.Context, descriptor *flight.FlightDescriptor) (result *flight.SchemaResult, _ error) {
	err := s.serve(ctx, "GetSchema", func(c *call) error {
		if err := parseDescriptor(descriptor, &c.query, &c.Path); err != nil {
			return err
		}
		return s.inspect(ctx, c.query, func(p *plan) error {
			schema, err := p.schema(ctx, s.DropUnusedEntries)
			result = &flight.SchemaResult{Schema: schema}
			return err
		})
	})
	return result, err
}

func (s *service) GetFlightInfo(ctx context.Context, descriptor *flight.FlightDescriptor) (info *flight.FlightInfo, _ error) {
	err := s.serve(ctx, "GetFlightInfo", func(c *call) (err error) {
		if err = parseDescriptor(descriptor, &c.query, &c.Path); err == nil {
			info, err = s.describe(ctx, descriptor, c.query)
		}
		return err
	})
	return info, err
}

// schema returns the schema as Flight has it: one framed message.
func (p *plan) schema(ctx context.Context, dropUnused bool) ([]byte, error) {
	sent, err := p.resultSchema(ctx)
	if err != nil {
		return nil, err
	}
	if dropUnused {
		sent, _ = schema.WithoutEntryLists(sent)
	}
	message, err := arrowschema.EncodeMessage(sent)
	return flatbuf.Frame(message), err
}

func (s *service) describe(ctx context.Context, descriptor *flight.FlightDescriptor, q query) (*flight.FlightInfo, error) {
	info := &flight.FlightInfo{FlightDescriptor: descriptor, Ordered: true, TotalBytes: unknown}
	return info, s.inspect(ctx, q, func(p *plan) (err error) {
		info.Schema, err = p.schema(ctx, s.DropUnusedEntries)
		if err != nil {
			return err
		}
		info.TotalRecords, err = p.numRows(ctx)
		if err != nil {
			return err
		}
		info.Endpoint, err = p.endpoints(ctx, s.SplitBytes, messageBytes-proto.Size(info))
		return err
	})
}

// endpoints returns one for each split, in so much room: the splits grow until they
// fit. If none do, or none has rows, or the query cannot be split, one stands for all of it.
func (p *plan) endpoints(ctx context.Context, splitBytes int64, room int) ([]*flight.FlightEndpoint, error) {
	var stored int64
	for _, file := range p.Files() {
		stored += file.Size
	}
	for ; !p.isAggregate() && !p.isWindow(); splitBytes *= 4 {
		splits, err := p.Splits(ctx, p.read, splitBytes)
		if err != nil {
			return nil, err
		}
		endpoints, err := p.fit(splits, room)
		if err != nil || len(endpoints) > 0 {
			return endpoints, err
		}
		if len(splits) <= 1 || splitBytes >= stored {
			break
		}
	}
	whole, err := endpointOf(ticket{query: p.query})
	return []*flight.FlightEndpoint{whole}, err
}

// fit returns no endpoints if they take more than room.
func (p *plan) fit(splits []dataset.Split, room int) (endpoints []*flight.FlightEndpoint, _ error) {
	const filesInTicket, fieldOverhead = 1024, 5
	for _, split := range splits {
		for split.Pieces = range slices.Chunk(split.Pieces, filesInTicket) {
			endpoint, err := endpointOf(ticket{p.query, &split})
			if room -= proto.Size(endpoint) + fieldOverhead; room < 0 || errors.Is(err, errLongTicket) {
				return nil, nil
			} else if err != nil {
				return nil, err
			}
			endpoints = append(endpoints, endpoint)
		}
	}
	return endpoints, nil
}

// endpointOf names no location, which to a client means the server that it asked.
func endpointOf(t ticket) (*flight.FlightEndpoint, error) {
	encoded, err := t.encode()
	return &flight.FlightEndpoint{Ticket: &flight.Ticket{Ticket: encoded}}, err
}
