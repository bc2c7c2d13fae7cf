package blobstore

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"gocloud.dev/blob"

	"github.com/chevron/chevron/internal/fetch"
	"github.com/chevron/chevron/pqarrow/store"
)

const partsInFlight = 3

// An upload appears when its writer is closed, unless the writer's context has ended.
// That context is the upload's own, so that a commit under way can outlast the caller's.
type upload struct {
	*bucket
	ctx     context.Context
	key     string
	writer  *blob.Writer
	discard context.CancelFunc
	once    fetch.Policy // as no part can be written twice
	ended   bool
	failed  error
}

func (b *bucket) Create(ctx context.Context, key string) (store.Upload, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if isFolder(key) || b.partBytes < 0 {
		return nil, b.place("create", key, fs.ErrInvalid)
	}
	own, discard := context.WithCancel(context.WithoutCancel(ctx))
	w, err := b.blobs.NewWriter(own, key, &blob.WriterOptions{ContentType: "application/octet-stream", BufferSize: b.partBytes, MaxConcurrency: partsInFlight})
	if err != nil {
		discard()
		return nil, b.place("create", key, classify(err))
	}
	once := fetch.Policy{Attempts: 1, Stall: time.Duration(b.policy.Attempts) * b.policy.Stall}
	return &upload{bucket: b, ctx: ctx, key: key, writer: w, discard: discard, once: once}, nil
}

// step returns a request whose end, by a stall or by the caller, ends the upload.
func (u *upload) step(do func() error) fetch.Request {
	return func(ctx context.Context, _ func()) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		defer context.AfterFunc(ctx, u.discard)()
		return classify(do())
	}
}

func (u *upload) Write(p []byte) (n int, _ error) {
	if u.ended {
		return 0, u.place("write", u.key, fs.ErrClosed)
	}
	for part := range slices.Chunk(p, u.partBytes) {
		if u.failed != nil {
			break
		}
		u.failed = u.place("write", u.key, u.once.Do(u.ctx, u.step(func() error {
			written, err := u.writer.Write(part)
			n += written
			return err
		})))
	}
	return n, u.failed
}

func (u *upload) Commit() error {
	if u.ended {
		return u.place("commit", u.key, fs.ErrClosed)
	}
	defer u.discard()
	if u.failed == nil {
		u.failed = u.place("commit", u.key, u.once.Change(u.ctx, u.step(func() error {
			u.ended = true
			return u.writer.Close()
		})))
	}
	return errors.Join(u.failed, u.Abort())
}

func (u *upload) Abort() error {
	if !u.ended {
		u.ended = true
		u.discard()
		_ = u.writer.Close() // it can only report that it was cancelled
	}
	return nil
}
