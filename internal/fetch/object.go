package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync/atomic"

	"github.com/chevron/chevron/internal/fault"
)

// ErrChanged says that an object is no longer the one that was opened.
var ErrChanged = errors.New("the file changed while it was being read")

// An Object is a file behind range requests. It is safe for concurrent use.
type Object struct {
	get     Getter
	policy  Policy
	size    int64
	version string
	tail    []byte
	// whole is set when a reopened object finds that its server ignores ranges.
	whole atomic.Pointer[[]byte]
}

// Open learns an object's size and version and fetches its tail, where Parquet
// keeps its footer, all in one request if the server takes a suffix range.
func Open(ctx context.Context, get Getter, p Policy) (*Object, error) {
	p, err := p.withDefaults()
	if err != nil {
		return nil, err
	}
	o := &Object{get: get, policy: p}
	err = o.openByTail(ctx)
	if errors.Is(err, ErrRange) {
		err = o.ask(ctx, fmt.Sprintf("bytes=0-%d", p.TailBytes-1), o.takeHead)
	}
	if errors.Is(err, ErrRange) {
		return &Object{}, nil // only an empty object lacks a first byte
	}
	if err == nil && o.size < 0 {
		err = o.findEnd(ctx)
	}
	if err != nil {
		return nil, err
	}
	return o, nil
}

// Reopen returns an object whose size and version are known, and makes no request.
func Reopen(get Getter, p Policy, size int64, version string) (*Object, error) {
	p, err := p.withDefaults()
	if err != nil {
		return nil, err
	}
	return &Object{get: get, policy: p, size: size, version: version}, nil
}

// openByTail asks for a suffix range, and returns ErrRange if the answer is something else.
func (o *Object) openByTail(ctx context.Context) error {
	var tail []byte
	got, want := 0, int64(o.policy.TailBytes)
	err := o.ask(ctx, fmt.Sprintf("bytes=-%d", want), func(r *Response) error {
		part, size, err := r.extent()
		if size < 0 && part.Length == want {
			size = part.end() // a suffix that is there in full ends where the object does
		}
		if err != nil || size < 0 || part.end() != size || part.Length > want {
			return ErrRange
		}
		o.size, o.version, tail = size, r.Version, make([]byte, part.Length)
		got, err = r.read(tail, 0)
		if got > 0 && r.ContentRange != "" && o.policy.Attempts > 1 {
			return nil // a read can fetch the rest
		}
		return err
	})
	if err == nil && got < len(tail) {
		_, err = o.ReadAtContext(ctx, tail[got:], o.size-int64(len(tail)-got))
	}
	if err == nil {
		o.tail = tail
	}
	return err
}

// findEnd learns the size from a server that does not state it, by asking for all
// from the last byte that is known until no more comes. It reads no body.
func (o *Object) findEnd(ctx context.Context) error {
	o.size = 1
	for known := int64(0); known < o.size; {
		known = o.size
		err := o.ask(ctx, fmt.Sprintf("bytes=%d-", known-1), func(r *Response) error {
			part, _, err := r.extent()
			o.size = part.end()
			return err
		})
		if err != nil {
			return err
		}
		if o.size < known {
			return errors.New("the server does not say how long the file is")
		}
	}
	return nil
}

// takeHead learns the size, if it is stated, from the answer to a range at the start.
// If the server ignored this range too, the whole object becomes the tail.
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
func (o *Object) Version() string { return shortVersion(o.version) }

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
	err := o.policy.resume(ctx, func() (advanced bool, err error) {
		// An attempt resumes where the last broke off, and a server may send less than was asked.
		before := n
		for n < len(front) && err == nil {
			var got int
			got, err = o.readPart(ctx, front[n:], off+int64(n))
			n += got
		}
		return n > before, cmp.Or(err, ctx.Err())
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
	if whole := o.whole.Load(); whole != nil {
		return copy(dst, (*whole)[off:]), nil
	}
	err = o.request(ctx, fmt.Sprintf("bytes=%d-%d", off, off+int64(len(dst))-1), func(r *Response) error {
		part, size, err := r.extent()
		switch {
		case err != nil:
			return err
		case !SameVersion(r.Version, o.version) || size >= 0 && size != o.size || part.end() > o.size:
			return ErrChanged
		case r.ContentRange == "" && o.tail == nil && o.size <= o.policy.WholeBytes:
			whole := make([]byte, o.size)
			if _, err = r.read(whole, 0); err == nil {
				o.whole.Store(&whole)
				n = copy(dst, whole[off:])
			}
			return err
		case part.Length < 0:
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

// ask repeats a request until use takes its response.
func (o *Object) ask(ctx context.Context, byteRange string, use func(*Response) error) error {
	return o.policy.retry(ctx, func() error { return o.request(ctx, byteRange, use) })
}

// request hands one response to use, and cuts it off if it stalls.
func (o *Object) request(ctx context.Context, byteRange string, use func(*Response) error) error {
	return o.policy.attempt(ctx, func(ctx context.Context, alive func()) error {
		r, err := o.get(ctx, byteRange)
		if err != nil {
			return err
		}
		r.Body = Watch(r.Body, alive)
		defer r.Body.Close() // what was read has been checked
		return use(r)
	})
}
