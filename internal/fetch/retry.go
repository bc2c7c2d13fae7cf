package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"time"
)

// A Policy says how a remote store makes its requests. A zero field takes its default.
type Policy struct {
	TailBytes  int           // fetched on opening: 256 KiB
	WholeBytes int64         // the most to hold from a server that ignores ranges: 256 MiB
	Attempts   int           // that may fail in a row: 5
	Backoff    time.Duration // before the second attempt, doubling thereafter: 100 ms
	Stall      time.Duration // of silence, after which an attempt has failed: 30 s
}

func (p Policy) withDefaults() (Policy, error) {
	if p.TailBytes < 0 || p.WholeBytes < 0 || p.Attempts < 0 || p.Backoff < 0 || p.Stall < 0 {
		return p, errors.New("an option is negative")
	}
	return Policy{
		TailBytes:  cmp.Or(p.TailBytes, 256<<10),
		WholeBytes: cmp.Or(p.WholeBytes, 256<<20),
		Attempts:   cmp.Or(p.Attempts, 5),
		Backoff:    cmp.Or(p.Backoff, 100*time.Millisecond),
		Stall:      cmp.Or(p.Stall, 30*time.Second),
	}, nil
}

// passing marks a failure that another attempt may not meet.
type passing struct {
	error
	wait time.Duration
}

func (e *passing) Unwrap() error { return e.error }

// Passing marks err as worth another attempt, after at least wait.
func Passing(err error, wait time.Duration) error { return &passing{err, wait} }

// A Request is one attempt at something that is safe to repeat. It calls alive whenever
// bytes move either way, as [Watch] does, and ends soon after its context.
type Request func(ctx context.Context, alive func()) error

// Do makes a request, and repeats it while it stalls or fails with [Passing].
func (p Policy) Do(ctx context.Context, request Request) error {
	p, err := p.withDefaults()
	if err != nil {
		return err
	}
	return p.retry(ctx, func() error { return p.attempt(ctx, request) })
}

// changeGrace is how long a change may go on after its context has ended.
const changeGrace = 5 * time.Second

// Change is Do for a request that makes something appear. A server carries out a
// request even if nobody waits for the answer, and perhaps only after the caller has
// tidied up. So an attempt that is under way when the context ends gets time to finish.
func (p Policy) Change(ctx context.Context, request Request) error {
	p, err := p.withDefaults()
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	lenient, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(changeGrace, cancel) })
	defer stop()
	return p.retry(ctx, func() error { return p.attempt(lenient, request) })
}

const longestWait = 20 * time.Second

// retry runs attempt until it succeeds, fails for good or has run too often.
func (p Policy) retry(ctx context.Context, attempt func() error) error {
	return p.resume(ctx, func() (bool, error) { return false, attempt() })
}

// resume is retry for attempts that keep what they get. The count starts again at each
// one that advances, so a long transfer outlasts any number of breaks.
func (p Policy) resume(ctx context.Context, attempt func() (advanced bool, err error)) error {
	backoff := p.Backoff
	for n := 1; ; n++ {
		advanced, err := attempt()
		if advanced {
			n, backoff = 1, p.Backoff
		}
		failure, again := errors.AsType[*passing](err)
		switch {
		case err != nil && ctx.Err() != nil:
			return ctx.Err()
		case !again:
			return err
		case n >= p.Attempts:
			return fmt.Errorf("gave up at attempt %d: %w", n, err)
		}
		// Jitter keeps concurrent requests from coming back together.
		wait := max(failure.wait, backoff/2+rand.N(backoff/2+1))
		select {
		case <-time.After(min(wait, longestWait)):
		case <-ctx.Done():
			return ctx.Err()
		}
		backoff = min(2*backoff, longestWait)
	}
}

// attempt makes a request once, and cuts it off if it stalls.
func (p Policy) attempt(ctx context.Context, request Request) error {
	watched, cancel := context.WithCancel(ctx)
	defer cancel()
	timer := time.AfterFunc(p.Stall, cancel)
	defer timer.Stop()
	err := request(watched, func() { timer.Reset(p.Stall) })
	if err != nil && watched.Err() != nil && ctx.Err() == nil {
		return Passing(fmt.Errorf("the server sent nothing for %v", p.Stall), 0)
	}
	return err
}

// Watch returns a body that calls alive whenever it yields bytes, and whose failures pass.
func Watch(body io.ReadCloser, alive func()) io.ReadCloser { return watched{body, alive} }

type watched struct {
	io.ReadCloser
	alive func()
}

func (w watched) Read(p []byte) (int, error) {
	n, err := w.ReadCloser.Read(p)
	if n > 0 {
		w.alive()
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = Passing(err, 0)
	}
	return n, err
}
