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

	Dictionaries string `json:"dictionaries,omitempty"`
	RowIndex     string `json:"row_index,omitempty"`
	Offset       int64  `json:"offset,omitempty"`
	Limit        *int64 `json:"limit,omitempty"`

	Aggregates []string `json:"aggregates,omitzero"`
	GroupBy    []string `json:"group_by,omitzero"`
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

func (q *query) isAggregate() bool { return q.Aggregates != nil || q.GroupBy != nil }

func (q *query) isWindow() bool { return q.Offset != 0 || q.Limit != nil }

func (q *query) check() error {
	const mostAggregates = 4096
	_, isMode := dictionaryModes[q.Dictionaries]
	switch {
	case !isMode && q.Dictionaries != "":
		return fmt.Errorf(`"dictionaries" is "strings", "all" or "declared", not %.40q`, q.Dictionaries)
	case q.Offset < 0 || q.Limit != nil && *q.Limit < 0:
		return errors.New(`"offset" and "limit" cannot be negative`)
	case q.isAggregate() && len(q.Aggregates) == 0:
		return errors.New(`"aggregates" needs at least one, such as "count(*)"`)
	case q.isAggregate() && (q.isWindow() || q.Columns != nil || q.RowIndex != ""):
		return errors.New(`"aggregates" cannot go with "columns", "row_index", "offset" or "limit"`)
	case len(q.Aggregates)+len(q.GroupBy) > mostAggregates:
		return fault.Limit("a query can have at most %d aggregates and keys", mostAggregates)
	}
	return checkName(q.name())
}

func (q *query) parseAggregates() (aggregates []pqarrow.Aggregate, err error) {
	aggregates = make([]pqarrow.Aggregate, len(q.Aggregates))
	for i := 0; i < len(aggregates) && err == nil; i++ {
		aggregates[i], err = pqarrow.ParseAggregate(q.Aggregates[i])
	}
	return aggregates, err
}

var dictionaryModes = map[string]pqarrow.DictionaryMode{"strings": pqarrow.KeepStrings, "all": pqarrow.KeepAll, "declared": pqarrow.Declared}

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
		Columns: q.Columns, RowIndex: q.RowIndex, Offset: q.Offset, Dictionaries: s.Dictionaries, Allocator: s.Allocator, Budget: s.Budget,
		BatchRows: batchRows, BatchBytes: batchBytes, Threads: mostThreads, ReadAhead: mostThreads * batchBytes,
	}
	if q.Dictionaries != "" {
		opts.Dictionaries = dictionaryModes[q.Dictionaries]
	}
	if q.Limit != nil {
		if opts.Limit = *q.Limit; opts.Limit == 0 {
			opts.Rows = []pqarrow.RowRange{}
		}
	}
	if q.Where != "" {
		opts.Filter, err = pqarrow.ParseFilter(q.Where)
		if err != nil {
			return nil, err
		}
	}
	return opts, q.check()
}
