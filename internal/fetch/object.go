package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/chevron/chevron/internal/fault"
)

// ErrChanged says that an object is no longer the one that was opened.
var ErrChanged = errors.New("the file changed while it was being read")

// A Policy says how an Object makes its requests. A zero field takes its default.
type Policy struct {
	TailBytes  int           // fetched on opening: 256 KiB
	WholeBytes int64         // the most to hold from a server that ignores ranges: 256 MiB
	Attempts   int           // for each read: 5
	Backoff    time.Duration // before the second attempt, doubling thereafter: 100 ms
	Stall      time.Duration // of silence, after which an attempt has failed: 30 s
}

// An Object is a file behind range requests. It is safe for concurrent use.
type Object struct {
	get     Getter
	policy  Policy
	size    int64
	version string
	tail    []byte
}

// Open learns an object's size and version and fetches its tail, where Parquet
// keeps its footer, all in one request if the server takes a suffix range.
func Open(ctx context.Context, get Getter, p Policy) (*Object, error) {
	if p.TailBytes < 0 || p.WholeBytes < 0 || p.Attempts < 0 || p.Backoff < 0 || p.Stall < 0 {
		return nil, errors.New("an option is negative")
	}
	o := &Object{get: get, policy: Policy{
		TailBytes:  cmp.Or(p.TailBytes, 256<<10),
		WholeBytes: cmp.Or(p.WholeBytes, 256<<20),
		Attempts:   cmp.Or(p.Attempts, 5),
		Backoff:    cmp.Or(p.Backoff, 100*time.Millisecond),
		Stall:      cmp.Or(p.Stall, 30*time.Second),
	}}
	err := o.policy.retry(ctx, func() error {
		return o.request(ctx, fmt.Sprintf("bytes=-%d", o.policy.TailBytes), o.takeTail)
	})
	if errors.Is(err, ErrRange) {
		err = o.policy.retry(ctx, func() error {
			return o.request(ctx, fmt.Sprintf("bytes=0-%d", o.policy.TailBytes-1), o.takeHead)
		})
	}
	if errors.Is(err, ErrRange) {
		return &Object{}, nil // only an empty object lacks a first byte
	}
	if err != nil {
		return nil, err
	}
	return o, nil
}

// takeTail keeps the answer to a suffix range, or returns ErrRange if it is something else.
func (o *Object) takeTail(r *Response) error {
	part, size, err := r.extent()
	if err != nil || size < 0 || part.end() != size || part.Length > int64(o.policy.TailBytes) {
		return ErrRange
	}
	o.size, o.version, o.tail = size, r.Version, make([]byte, part.Length)
	_, err = r.read(o.tail, 0)
	return err
}

// takeHead learns the size from the answer to a range at the start. If the server
// ignored this range too, the whole object becomes the tail.
func (o *Object) takeHead(r *Response) error {
	part, size, err := r.extent()
	o.size, o.version, o.tail = size, r.Version, nil
	if err != nil || part.Length != size {
		return err
	}
	limit := o.policy.WholeBytes
	if size <= limit {
		o.tail, err = io.ReadAll(io.LimitReader(r.Body, max(limit, limit+1)))
		if err != nil {
			return err
		}
		o.size = int64(len(o.tail))
	}
	switch {
	case o.size > limit:
		return fault.Limit("the server ignores ranges, and the file is larger than the %d bytes of %v", limit, fault.Option("Options.WholeBytes"))
	case size >= 0 && size != o.size:
		return Passing(fmt.Errorf("the response broke off: %w", io.ErrUnexpectedEOF), 0)
	}
	return nil
}

// Size returns the object's length.
func (o *Object) Size() int64 { return o.size }

// Version returns what the server first gave as the object's version.
func (o *Object) Version() string { return o.version }

// Close does nothing: an Object holds no connection between reads.
func (o *Object) Close() error { return nil }

// ReadAt is ReadAtContext without a deadline.
func (o *Object) ReadAt(p []byte, off int64) (int, error) {
	return o.ReadAtContext(context.Background(), p, off)
}

// ReadAtContext reads as an io.ReaderAt does, and requests only what the tail lacks.
func (o *Object) ReadAtContext(ctx context.Context, p []byte, off int64) (int, error) {
	if off < 0 {
		return 0, fmt.Errorf("read at %d: %w", off, fs.ErrInvalid)
	}
	tailAt := o.size - int64(len(o.tail))
	front := p[:max(0, min(int64(len(p)), tailAt-off))]
	n := 0
	err := o.policy.retry(ctx, func() error {
		// An attempt resumes where the last broke off, and a server may send less than was asked.
		for n < len(front) {
			got, err := o.readPart(ctx, front[n:], off+int64(n))
			if n += got; err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return n, err
	}
	if at := off + int64(n); at >= tailAt && at < o.size {
		n += copy(p[n:], o.tail[at-tailAt:])
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// readPart makes one request, and reads at least one byte or fails.
func (o *Object) readPart(ctx context.Context, dst []byte, off int64) (n int, err error) {
	err = o.request(ctx, fmt.Sprintf("bytes=%d-%d", off, off+int64(len(dst))-1), func(r *Response) error {
		part, size, err := r.extent()
		switch {
		case err != nil:
			return err
		case r.Version != o.version || size >= 0 && size != o.size:
			return ErrChanged
		case size < 0:
			part.Length = o.size
		case off < part.Offset || off >= part.end():
			return fmt.Errorf("the server sent %q when asked for bytes from %d", r.ContentRange, off)
		}
		n, err = r.read(dst[:min(int64(len(dst)), part.end()-off)], off-part.Offset)
		return err
	})
	if errors.Is(err, ErrRange) || errors.Is(err, fs.ErrNotExist) {
		err = ErrChanged
	}
	return n, err
}
