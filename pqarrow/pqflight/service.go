// Package pqflight serves Parquet files and datasets over Arrow Flight. It imports
// dataset, store and gRPC.
//
// A path descriptor names a file, a folder or a glob. A command descriptor is JSON,
// in which all but the path may be left out:
//
//	{"path": "trips", "columns": ["fare", "user.country"], "where": "fare > 10"}
//
// Its other keys are dictionaries, row_index, offset, limit, aggregates and group_by.
//
// That JSON is also a ticket for the whole read. The tickets of GetFlightInfo each
// stand for a split of it and refer to no state, so any service with the same store
// and options can answer them.
//
// Start at [NewService], or at [Send] for a service of your own.
package pqflight

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	protocol "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/internal/budget"
	"github.com/chevron/chevron/pqarrow/internal/friend"
	"github.com/chevron/chevron/pqarrow/internal/option"
	"github.com/chevron/chevron/pqarrow/store"
)

// Options say how files are served. Nil and the zero value serve them read-only, to
// anyone who can connect. What they point to must not change while a service runs.
type Options struct {
	// Folder is the root, if that is not the whole store: a prefix in a bucket, say.
	Folder string

	// Token, if set, must come with every call, in the header
	// "authorization: Bearer <token>". A Handshake takes it as the password of
	// any user. Only TLS keeps it secret.
	Token string

	// Writable lets DoPut write files and append to datasets, with the options in Write.
	Writable bool
	Write    *pqarrow.WriteOptions

	// Open is how each file is opened.
	Open *pqarrow.OpenOptions
	// RawTableFiles serves the folders of Delta, Iceberg and Hudi tables, as
	// [dataset.Options] describes.
	RawTableFiles bool
	// Dictionaries says which columns are sent as dictionaries, unless a query does.
	Dictionaries pqarrow.DictionaryMode
	// DropUnusedEntries sends only the entries of declared dictionaries that the rows
	// use. Without it, a filtered read has those of the rows that it leaves out too.
	DropUnusedEntries bool
	// SplitBytes is about how much Parquet an endpoint stands for. The default is 128 MiB.
	SplitBytes int64
	// Compression compresses the messages of DoGet.
	Compression Compression

	// Streams is how many calls may run at once, over all connections. One more is
	// refused with ResourceExhausted. The default is 128.
	Streams int
	// Budget is the threads and memory that all calls share, and that the program's other
	// reads and writes may share too. Calls for which it has no room wait their turn. The
	// default has a thread for each processor, and 1 GiB.
	Budget *pqarrow.Budget
	// Allocator gives batches their memory. The default reuses their buffers.
	Allocator memory.Allocator
	// Logger gets a line for each call. The default is [slog.Default].
	Logger *slog.Logger
}

type service struct {
	protocol.UnimplementedFlightServiceServer
	Options
	files   store.Store
	running atomic.Int64
	writing sync.Map // the names that DoPut is at work on
}

// NewService returns a service of the files in a store, for
// [flight.RegisterFlightServiceServer]. It answers Handshake, ListFlights,
// GetFlightInfo, GetSchema, DoGet and DoPut, is safe for concurrent use, and holds nothing between
// calls.
//
// It gives the store only relative names without "..". For a local directory use
// [store.Root], which keeps symbolic links inside it too.
func NewService(files store.Store, opts *Options) (flight.FlightServer, error) {
	s := &service{}
	if opts != nil {
		s.Options = *opts
	}
	switch {
	case files == nil:
		return nil, errors.New("a Flight service needs a store")
	case s.SplitBytes < 0 || s.Streams < 0:
		return nil, errors.New("Options.SplitBytes and Streams cannot be negative")
	case s.Dictionaries > pqarrow.Declared:
		return nil, errors.New("Options.Dictionaries is no mode")
	}
	s.SplitBytes, s.Streams = cmp.Or(s.SplitBytes, 128<<20), cmp.Or(s.Streams, 128)
	s.Logger = cmp.Or(s.Logger, slog.Default())
	if s.Allocator == nil {
		s.Allocator = pqarrow.NewRecyclingAllocator()
	}
	if s.Budget == nil {
		s.Budget, _ = pqarrow.NewBudget(&pqarrow.BudgetOptions{Memory: 1 << 30}) // fails only for a negative size
	}
	s.Write = new(option.ValueOf(s.Write))
	s.Write.Budget = cmp.Or(s.Write.Budget, s.Budget)
	s.files = confined{files, asFolder(s.Folder)}
	return s, s.Compression.check()
}

// A call is what the log says of one.
type call struct {
	query
	rows int64 // sent or received
}

// serve runs a call if it is let in, logs it, and gives its error a gRPC code.
func (s *service) serve(ctx context.Context, method string, work func(*call) error) error {
	var c call
	start := time.Now()
	cause := s.admit(ctx, method)
	if cause == nil {
		defer s.running.Add(-1)
		cause = work(&c)
	}
	answer := statusOf(cause)
	level, line := slog.LevelInfo, []any{
		"path", shorten(c.Path), "code", answer.Code().String(), "rows", c.rows, "duration", time.Since(start),
	}
	if client, ok := peer.FromContext(ctx); ok {
		line = append(line, "peer", client.Addr.String())
	}
	if c.Columns != nil {
		line = append(line, "columns", len(c.Columns))
	}
	if cause != nil {
		level, line = levelOf(answer.Code()), append(line, "error", shorten(cause.Error()))
	}
	s.Logger.Log(ctx, level, method, line...)
	return answer.Err()
}

func (s *service) admit(ctx context.Context, method string) error {
	if err := s.authenticate(ctx, method); err != nil {
		return err
	}
	if s.running.Add(1) > int64(s.Streams) {
		s.running.Add(-1)
		return status.Errorf(codes.ResourceExhausted, "the server is at its limit of %d calls at once: try again", s.Streams)
	}
	return nil
}

var engine = friend.Of(new(pqarrow.File))

// enter waits until the budget has room for a call's footers. The caller closes the account.
func (s *service) enter(ctx context.Context) (*budget.Account, error) {
	account := engine.Budget(s.Budget).Open(ctx, 0)
	if err := account.Enter(); err != nil {
		account.Close()
		return nil, err
	}
	return account, nil
}

func (s *service) datasetOptions() *dataset.Options {
	return &dataset.Options{Store: s.files, Open: s.Open, RawTableFiles: s.RawTableFiles}
}
