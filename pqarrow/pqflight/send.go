package pqflight

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"

	"github.com/chevron/chevron/internal/arrowkit/ipcfile"
	"github.com/chevron/chevron/pqarrow"
)

// messageBytes is the most that a gRPC client takes unless it is told otherwise.
const messageBytes = 4 << 20

// A Compression is a scheme for the buffers of Arrow messages.
type Compression uint8

// The schemes. Compression costs time at both ends, and pays on a slow network.
const (
	Uncompressed = Compression(ipcfile.Uncompressed)
	LZ4          = Compression(ipcfile.LZ4)
	Zstd         = Compression(ipcfile.Zstd)
)

func (c Compression) check() error {
	if c > Zstd {
		return fmt.Errorf("the Compression %d is no scheme", c)
	}
	return nil
}

// SendOptions say what the messages of a stream are like. Nil and the zero value
// suit a client with gRPC's default limits.
type SendOptions struct {
	// MessageBytes is the most that a message takes, unless it holds the schema, a
	// single row or entry, or a dictionary of values that hold dictionaries. The
	// default is 4 MiB.
	MessageBytes int
	Compression  Compression
	// DropUnusedEntries leaves out the entries of declared dictionaries that no row
	// uses. Those of dictionaries that a reader kept are always left out.
	DropUnusedEntries bool
}

// Send sends a reader's schema and batches down a DoGet stream. They may have any
// type but unions. It reads no faster than the client does, stops when the client
// leaves, and does not release the reader, whose error it returns as it is.
//
// Large batches are cut between rows. A dictionary is sent when it changes, and as
// deltas if it has only grown or does not fit a message. Dictionaries go through
// [pqarrow.TrimDictionaries], which may read some MiB ahead of the client.
//
// The messages share a buffer, so a stream that is not gRPC's must not keep one.
func Send(stream flight.FlightService_DoGetServer, reader array.RecordReader, opts *SendOptions) error {
	opts = cmp.Or(opts, &SendOptions{})
	if opts.MessageBytes < 0 {
		return errors.New("SendOptions.MessageBytes cannot be negative")
	}
	if err := opts.Compression.check(); err != nil {
		return err
	}
	reader = pqarrow.TrimDictionaries(reader, &pqarrow.TrimOptions{Declared: opts.DropUnusedEntries})
	defer reader.Release()
	_, err := send(stream.Send, reader, ipcfile.SenderOptions{
		MessageBytes: cmp.Or(opts.MessageBytes, messageBytes), Compression: ipcfile.Compression(opts.Compression), Extend: true,
	})
	return err
}

// send returns the rows of the messages that it has passed on, the last one included if that failed.
func send(pass func(*flight.FlightData) error, reader array.RecordReader, opts ipcfile.SenderOptions) (rows int64, _ error) {
	const fieldOverhead = 16 // the tags and lengths in a FlightData
	opts.MessageBytes = max(opts.MessageBytes-fieldOverhead, 1)
	var body []byte
	sender, err := ipcfile.NewSender(reader.Schema(), opts, func(message ipcfile.Message) error {
		// gRPC marshals a message before Send returns, and blocks while the last one is unread.
		body, rows = message.AppendBody(body[:0]), rows+int64(message.Rows)
		return pass(&flight.FlightData{DataHeader: message.Header, DataBody: body})
	})
	if err != nil {
		return 0, err
	}
	defer sender.Release()
	for reader.Next() {
		if err := sender.Send(reader.RecordBatch()); err != nil {
			return rows, err
		}
	}
	return rows, reader.Err()
}
