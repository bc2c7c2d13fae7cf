package pqflight

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/chevron/chevron/internal/arrowkit/ipcfile"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow"
)

// putBytes bounds a batch of DoPut with its dictionaries, once decompressed.
const putBytes = 256 << 20

// A target is what DoPut's command descriptor holds.
type target struct {
	Path    string `json:"path"`
	Replace bool   `json:"replace"`
	// Append adds files to the dataset that the path names.
	Append      bool     `json:"append"`
	PartitionBy []string `json:"partition_by"`
}

// A receipt is the one result of DoPut.
type receipt struct {
	Rows  int64 `json:"rows"`
	Bytes int64 `json:"bytes"`
	Files int   `json:"files,omitempty"` // of an append
}

// DoPut writes one file, which appears when the client has ended its stream, or appends to a dataset.
func (s *service) DoPut(stream flight.FlightService_DoPutServer) error {
	ctx := stream.Context()
	return s.serve(ctx, "DoPut", func(c *call) error {
		if !s.Writable {
			return status.Error(codes.PermissionDenied, "the server is read-only")
		}
		first, err := stream.Recv()
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		var t target
		err = parseDescriptor(first.GetFlightDescriptor(), &t, &t.Path)
		c.Path = t.Path
		if err != nil {
			return err
		}
		write := s.putFile
		if t.Append || t.PartitionBy != nil {
			write = s.appendTo
		}
		written, err := write(ctx, t, func() (*ipcfile.Reader, error) { return ipcfile.NewReceiver(messagesOf(stream, first), putBytes) })
		c.rows = written.Rows
		if err != nil {
			return err
		}
		text, err := json.Marshal(written)
		if err != nil {
			return err
		}
		return stream.Send(&flight.PutResult{AppMetadata: text})
	})
}

// checkTarget keeps clients from files that are not data, such as a key or a script.
func (s *service) checkTarget(ctx context.Context, t target) error {
	if err := checkName(t.Path); err != nil {
		return err
	}
	if !strings.HasSuffix(t.Path, ".parquet") || strings.Contains("/"+t.Path, "/.") {
		return fmt.Errorf(`cannot write %q: the path must end in ".parquet", and no name in it may begin with "."`, t.Path)
	}
	if t.Replace {
		return nil
	}
	existing, err := s.files.Open(ctx, t.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer existing.Close()
	return status.Errorf(codes.AlreadyExists, `%q exists: to replace it, send a command with "path" and "replace": true`, t.Path)
}

// messagesOf yields a stream's Arrow messages. Others hold only a descriptor or metadata.
func messagesOf(stream flight.FlightService_DoPutServer, first *flight.FlightData) func() (header, body []byte, err error) {
	return func() (_, _ []byte, err error) {
		data := first
		for first = nil; err == nil && len(data.GetDataHeader())+len(data.GetDataBody()) == 0; {
			data, err = stream.Recv()
		}
		return data.GetDataHeader(), data.GetDataBody(), err
	}
}

// A receiver waits for the client's schema, once the target has been checked.
type receiver func() (*ipcfile.Reader, error)

func (s *service) putFile(ctx context.Context, t target, receive receiver) (written receipt, err error) {
	if _, taken := s.writing.LoadOrStore(t.Path, nil); taken {
		return written, status.Errorf(codes.Aborted, "another call is writing %q", t.Path)
	}
	defer s.writing.Delete(t.Path)
	if err := s.checkTarget(ctx, t); err != nil {
		return written, err
	}
	batches, err := receive()
	if err != nil {
		return written, blameClient(err)
	}
	upload, err := s.files.Create(ctx, t.Path)
	if err != nil {
		return written, err
	}
	defer func() { err = errors.Join(err, mark(upload.Abort())) }()
	w, err := pqarrow.NewWriter(ctx, upload, batches.Schema(), s.Write)
	if err != nil {
		return written, blameClient(err)
	}
	defer w.Abort()
	if written.Rows, err = copyBatches(w.Write, batches); err != nil {
		return written, err
	}
	if err := w.Close(); err != nil {
		return written, err
	}
	written.Bytes = w.Written()
	return written, upload.Commit()
}

func copyBatches(write func(arrow.RecordBatch) error, batches *ipcfile.Reader) (rows int64, _ error) {
	for {
		batch, err := batches.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return rows, blameClient(err)
		}
		err = write(batch)
		rows += batch.NumRows()
		if batch.Release(); err != nil {
			return rows, blameClient(err)
		}
	}
}

// blameClient keeps Arrow that is malformed, or that Parquet cannot hold, from passing
// for a damaged file or a missing method.
func blameClient(err error) error {
	if errors.Is(err, fault.ErrFormat) || errors.Is(err, fault.ErrUnsupported) {
		return status.Error(codes.InvalidArgument, err.Error())
	}
	return err
}
