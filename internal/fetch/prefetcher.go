// Package fetch reads remote bytes, and imports only fault and sizeclass.
//
// A [Prefetcher] hides latency. A scan announces the ranges that it will read;
// nearby ones are merged, large ones are cut, and the resulting blocks are fetched
// concurrently, within a budget of memory.
//
// An [Object] makes range requests dependable, for HTTP and S3 alike: it retries
// them, and checks that each answer holds the right bytes of the same file.
package fetch

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sync"
)

// A Remote is like an io.ReaderAt whose every call is a request.
type Remote interface {
	ReadAtContext(ctx context.Context, p []byte, off int64) (int, error)
}

// Options tune a Prefetcher. A zero field takes its default.
type Options struct {
	Budget   int64 // bytes held or on their way: 128 MiB
	Block    int64 // the largest request made ahead: 2 MiB
	Gap      int64 // unwanted bytes worth reading to save a request: 32 KiB
	Requests int   // requests made ahead at a time: 32

	// Account counts the bytes held. It has no default.
	Account Account
}

// An Account is memory that the Prefetcher shares with others.
type Account interface {
	// TryReserve takes bytes if there is room for them.
	TryReserve(bytes int64) bool
	// Charge takes bytes in any case, or gives them back if negative.
	Charge(bytes int64)
}

// assuredBytes may be held for waiting readers when the Account has no room. Without
// them, each of a thousand small chunks would be a request of its own.
const assuredBytes = 4 << 20

// A Prefetcher fetches the bytes of any number of sources, in one order and within
// one budget. It is safe for concurrent use.
type Prefetcher struct {
	ctx     context.Context
	cancel  context.CancelFunc
	opts    Options
	running sync.WaitGroup

	mu       sync.Mutex
	leases   []*Lease // oldest first
	queue    []*block // to be fetched, most urgent first
	spent    []*block // read through, and kept until their room is needed
	held     int64    // bytes of blocks that have a buffer
	requests int
}

// NewPrefetcher returns a Prefetcher whose requests run under ctx. Close it.
func NewPrefetcher(ctx context.Context, opts Options) *Prefetcher {
	opts.Budget = cmp.Or(opts.Budget, 128<<20)
	opts.Block = cmp.Or(opts.Block, 2<<20)
	opts.Gap = cmp.Or(opts.Gap, 32<<10)
	opts.Requests = cmp.Or(opts.Requests, 32)
	p := &Prefetcher{opts: opts}
	p.ctx, p.cancel = context.WithCancel(ctx)
	return p
}

// A Reader is an io.ReaderAt over one of a Prefetcher's sources.
type Reader struct {
	owner *Prefetcher
	src   Remote
}

// Reader returns a reader of src, which needs no closing.
func (p *Prefetcher) Reader(src Remote) *Reader { return &Reader{p, src} }

// Want announces ranges, which must lie within the source. Each will be read
// front to back, and all of them side by side, as the columns of a row group are.
// Earlier calls are served first.
func (r *Reader) Want(ranges []Range) *Lease {
	p, l := r.owner, &Lease{Reader: r}
	l.spans, l.blocks = layOut(ranges, p.opts)
	for _, b := range l.blocks {
		b.src = r.src
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.leases = append(p.leases, l)
	p.queue = append(p.queue, byUrgency(l.blocks)...)
	p.advance()
	return l
}

// ReadAt never waits for the budget. Bytes that were not announced, that were
// dropped, or for whose block there is no room, are read by a request of their own.
func (r *Reader) ReadAt(dst []byte, off int64) (int, error) {
	if err := r.owner.ctx.Err(); err != nil {
		return 0, err
	}
	n := 0
	for n < len(dst) {
		got, err := r.readSome(dst[n:], off+int64(n))
		if n += got; err != nil {
			return n, err
		}
	}
	return n, nil
}

// readSome reads up to the end of the block that holds off, or else all of dst.
func (r *Reader) readSome(dst []byte, off int64) (n int, err error) {
	p, b := r.owner, r.acquire(off)
	if b == nil {
		n, err = readFull(p.ctx, r.src, dst, off)
	} else {
		n, err = b.read(dst, off)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if b != nil {
		b.readers--
		p.settle(b)
	}
	for _, l := range p.leases {
		if l.Reader == r {
			l.pass(Range{off, int64(n)})
		}
	}
	p.advance()
	return n, err
}

// acquire returns a started block that holds off, if there is or can be one.
func (r *Reader) acquire(off int64) *block {
	p := r.owner
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, l := range p.leases {
		b := l.blockAt(off)
		if l.Reader != r || b == nil || b.dropped || !b.started() && !p.start(b, p.opts.Budget, assuredBytes) {
			continue
		}
		b.readers++
		return b
	}
	return nil
}

// advance starts the blocks that are next in line. It leaves a quarter of the
// budget to blocks that are asked for out of turn.
func (p *Prefetcher) advance() {
	for len(p.queue) > 0 && p.requests < p.opts.Requests {
		if b := p.queue[0]; !b.dropped && !b.started() && !p.start(b, p.opts.Budget-p.opts.Budget/4, 0) {
			return
		}
		p.queue = p.queue[1:]
	}
}

// makeRoom finds room for more bytes within a limit. Up to assured, it does so whether
// the account has any or not.
func (p *Prefetcher) makeRoom(bytes, limit, assured int64) bool {
	for p.held+bytes > limit || !p.opts.Account.TryReserve(bytes) {
		if len(p.spent) == 0 {
			if p.held+bytes > min(limit, assured) {
				return false
			}
			p.opts.Account.Charge(bytes)
			break
		}
		p.drop(p.spent[0])
		p.spent = p.spent[1:]
	}
	return true
}

// start begins to fetch b, if there is room.
func (p *Prefetcher) start(b *block, limit, assured int64) bool {
	if p.ctx.Err() != nil || !p.makeRoom(b.Length, limit, assured) {
		return false
	}
	ctx, cancel := context.WithCancel(p.ctx)
	b.ready, b.cancel, b.fetching = make(chan struct{}), cancel, true
	p.held += b.Length
	p.requests++
	p.running.Go(func() {
		b.fill(ctx)
		p.mu.Lock()
		defer p.mu.Unlock()
		p.requests--
		b.fetching = false
		p.settle(b)
		p.advance()
	})
	return true
}

// spend notes that all of b's wanted bytes have been read or passed over.
func (p *Prefetcher) spend(b *block) {
	if b.started() {
		p.spent = append(p.spent, b)
	} else {
		b.dropped = true
	}
}

// drop gives b up. Its room is free once its request and its readers have ended.
func (p *Prefetcher) drop(b *block) {
	b.dropped = true
	p.settle(b)
}

// settle cancels or frees a dropped block, as far as its users allow.
func (p *Prefetcher) settle(b *block) {
	if !b.dropped || b.cancel == nil || b.readers > 0 {
		return
	}
	b.cancel()
	if !b.fetching {
		p.held -= b.Length
		p.opts.Account.Charge(-b.Length)
		b.free()
	}
}

// Close cancels all requests and waits for those made ahead. Later reads fail.
func (p *Prefetcher) Close() {
	p.mu.Lock()
	p.cancel()
	leases := slices.Clone(p.leases)
	p.mu.Unlock()
	for _, l := range leases {
		l.Release()
	}
	p.running.Wait()
}

// readFull makes one request, and returns an error exactly when it falls short.
func readFull(ctx context.Context, src Remote, dst []byte, off int64) (int, error) {
	n, err := src.ReadAtContext(ctx, dst, off)
	if n == len(dst) {
		return n, nil
	}
	return n, cmp.Or(err, io.ErrUnexpectedEOF)
}
