package pqflight

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow/flight"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow"
)

// requestBytes bounds the JSON of a command or a ticket.
const requestBytes = 4 << 20

// A query is a read, as a command descriptor spells it.
type query struct {
	Path    string   `json:"path"`
	Columns []string `json:"columns,omitzero"`
	Where   string   `json:"where,omitempty"`
}

// parseDescriptor puts a descriptor's path, or all of its command, into a struct
// that has the path among its fields.
func parseDescriptor(descriptor *flight.FlightDescriptor, command any, path *string) error {
	switch descriptor.GetType() {
	case flight.DescriptorPATH:
		*path = strings.Join(descriptor.GetPath(), "/")
	case flight.DescriptorCMD:
		if err := parseJSON(descriptor.GetCmd(), command); err != nil {
			return fmt.Errorf("the descriptor's command: %w", err)
		}
	default:
		return errors.New("the descriptor is neither a path nor a command")
	}
	return nil
}

// parseJSON is strict, so that a misspelt "where" does not return every row.
func parseJSON(text []byte, into any) error {
	switch {
	case len(text) > requestBytes:
		return fault.Limit("it is longer than %d bytes", requestBytes)
	case !utf8.Valid(text) || !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")):
		return errors.New(`it is not a JSON object, such as {"path": "trips.parquet"}`)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("text follows its JSON object")
	}
	return nil
}

// name returns the path as the store spells it.
func (q *query) name() string {
	if q.Path == "." {
		return ""
	}
	return q.Path
}

// A stream holds a few batches in the reader and two in gRPC. Keeping them small
// lets many streams run at once.
const (
	batchRows  = 64 << 10
	batchBytes = 1 << 20

	// mostThreads is for one stream, which one goroutine sends. Endpoints scale further.
	mostThreads = 4
)

func (s *service) readOptions(q *query) (opts *pqarrow.ReadOptions, err error) {
	opts = &pqarrow.ReadOptions{
		Columns: q.Columns, Dictionaries: s.Dictionaries, Allocator: s.Allocator, Budget: s.Budget,
		BatchRows: batchRows, BatchBytes: batchBytes, Threads: mostThreads, ReadAhead: mostThreads * batchBytes,
	}
	if q.Where != "" {
		opts.Filter, err = pqarrow.ParseFilter(q.Where)
		if err != nil {
			return nil, err
		}
	}
	return opts, checkName(q.name())
}
