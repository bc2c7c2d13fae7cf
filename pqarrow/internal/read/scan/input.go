package scan

import (
	"context"
	"io"
	"sync/atomic"

	"github.com/chevron/chevron/internal/fetch"
	"github.com/chevron/chevron/pqarrow/internal/budget"
)

// Counters count the work of reads.
type Counters struct{ Bytes, Requests, RowGroups, Pages atomic.Int64 }

// An Input is a file's bytes, read under a context and counted.
type Input struct {
	Context  context.Context
	File     io.ReaderAt
	Counters *Counters
	// InMemory says that the bytes have been read, and counted, already.
	InMemory bool
	// Account is that of the worker which calls ReadAt, or nil if no worker does.
	Account *budget.Account

	prefetched *fetch.Reader // set by a scan, for a remote file
}

// IsRemote reports whether each read is a request.
func (in Input) IsRemote() bool {
	_, ok := in.File.(fetch.Remote)
	return ok
}

// ReadAt lends the caller's worker to others while it waits for a remote file.
func (in Input) ReadAt(p []byte, offset int64) (n int, err error) {
	if !in.IsRemote() {
		return in.ReadAtContext(in.Context, p, offset)
	}
	in.Account.Wait(func() {
		if in.prefetched != nil {
			n, err = in.prefetched.ReadAt(p, offset)
		} else {
			n, err = in.ReadAtContext(in.Context, p, offset)
		}
	})
	return n, err
}

// ReadAtContext implements [fetch.Source].
func (in Input) ReadAtContext(ctx context.Context, p []byte, offset int64) (n int, err error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	if remote, ok := in.File.(fetch.Remote); ok {
		n, err = remote.ReadAtContext(ctx, p, offset)
	} else {
		n, err = in.File.ReadAt(p, offset)
	}
	if !in.InMemory {
		in.Counters.Requests.Add(1)
		in.Counters.Bytes.Add(int64(n))
	}
	return n, err
}

// countPage also ends a cancelled scan, whose next pages may need no read.
func (in Input) countPage() error {
	in.Counters.Pages.Add(1)
	return in.Context.Err()
}

// announce starts to fetch bytes of a remote file. The lease is nil for a local one.
func (in Input) announce(ranges []fetch.Range) *fetch.Lease {
	if in.prefetched == nil || len(ranges) == 0 {
		return nil
	}
	return in.prefetched.Want(ranges)
}

// PageHeaders returns the file if its pages' headers are cheap to walk, or else nil.
// Those of a remote file would cost a request each.
func (in *Input) PageHeaders() io.ReaderAt {
	if in.IsRemote() {
		return nil
	}
	return in
}
