// Package blobstore reads and writes files in Google Cloud Storage, in Azure Blob Storage,
// and in any other bucket of gocloud.dev/blob. It is the only package that links those
// SDKs, and knows nothing of Arrow.
//
// Start at [Locate], or at [New] if you have a bucket.
package blobstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"time"

	"gocloud.dev/blob"

	"github.com/chevron/chevron/internal/fetch"
	"github.com/chevron/chevron/pqarrow/store"
)

// Options tune a store. Nil and the zero value are good defaults.
type Options struct {
	// TailBytes is how much of a file's end is fetched on opening and then served
	// from memory. The default is 256 KiB.
	TailBytes int

	// Attempts is how often a read, a listing or a removal is tried when it stalls or its
	// response breaks off. The default is 5. Requests that fail outright are the SDK's to retry.
	Attempts int

	// Stall is how long a server may send nothing before an attempt has failed. The
	// default is 30 s. An upload fails if one part takes Attempts times as long.
	Stall time.Duration

	// PartBytes is the size of an upload's parts. The default is 8 MiB. Azure takes 50,000.
	PartBytes int

	// Anonymous makes [Locate] look for no credentials, which is how a public bucket is read.
	Anonymous bool
}

// New returns the store of a bucket, in which names are keys. It is safe for concurrent use,
// a [store.PrefixLister] and a [store.Reopener], and the objects that it opens are
// [store.RemoteObject]s. The caller closes the bucket.
//
// The driver for Azure stores some characters of a key, such as %, in an escape of its own,
// which other programs do not know. A store from [Locate] does not.
func New(b *blob.Bucket, opts *Options) store.Store { return newBucket(b, "", opts) }

func newBucket(b *blob.Bucket, origin string, opts *Options) *bucket {
	o := cmp.Or(opts, &Options{})
	return &bucket{
		blobs: b, origin: origin, partBytes: cmp.Or(o.PartBytes, 8<<20),
		policy: fetch.Policy{TailBytes: o.TailBytes, Attempts: cmp.Or(o.Attempts, 5), Stall: cmp.Or(o.Stall, 30*time.Second)},
	}
}

type bucket struct {
	blobs     *blob.Bucket
	origin    string // comes before a key in errors
	policy    fetch.Policy
	partBytes int
}

func isFolder(key string) bool { return key == "" || strings.HasSuffix(key, "/") }

func (b *bucket) Open(ctx context.Context, key string) (store.Object, error) {
	if isFolder(key) {
		return nil, b.place("open", key, fs.ErrNotExist)
	}
	o, err := fetch.Open(ctx, b.getter(key), b.policy)
	if err != nil {
		return nil, b.place("open", key, err)
	}
	return o, nil
}

func (b *bucket) Reopen(key string, size int64, version string) (store.Object, error) {
	o, err := fetch.Reopen(b.getter(key), b.policy, size, version)
	if err != nil {
		return nil, b.place("open", key, err)
	}
	return o, nil
}

// getter serves a suffix range with two requests, as a bucket takes none.
func (b *bucket) getter(key string) fetch.Getter {
	return func(ctx context.Context, byteRange string) (*fetch.Response, error) {
		var first, last int64
		if _, err := fmt.Sscanf(byteRange, "bytes=%d-%d", &first, &last); first >= 0 {
			if err != nil {
				return nil, fetch.ErrRange
			}
			return b.get(ctx, key, first, last+1)
		}
		attributes, err := b.blobs.Attributes(ctx, key)
		switch {
		case err != nil:
			return nil, classify(err)
		case attributes.Size == 0:
			return &fetch.Response{Body: http.NoBody}, nil
		}
		return b.get(ctx, key, max(attributes.Size+first, 0), attributes.Size)
	}
}

func (b *bucket) get(ctx context.Context, key string, from, to int64) (*fetch.Response, error) {
	r, err := b.blobs.NewRangeReader(ctx, key, from, to-from, nil)
	if err != nil {
		return nil, classify(err)
	}
	if to = min(to, r.Size()); from >= to {
		return nil, errors.Join(fetch.ErrRange, r.Close())
	}
	return &fetch.Response{Body: r, ContentRange: fmt.Sprintf("bytes %d-%d/%d", from, to-1, r.Size()), Length: to - from, Version: versionOf(r)}, nil
}

func (b *bucket) List(ctx context.Context, folder string, _ func(string) bool) ([]store.Entry, error) {
	if !isFolder(folder) {
		folder += "/"
	}
	return b.ListPrefix(ctx, folder)
}

func (b *bucket) ListPrefix(ctx context.Context, prefix string) (found []store.Entry, _ error) {
	const pageSize = 1000
	for token := blob.FirstPageToken; len(token) > 0; {
		err := b.policy.Do(ctx, func(ctx context.Context, _ func()) error {
			page, next, err := b.blobs.ListPage(ctx, token, pageSize, &blob.ListOptions{Prefix: prefix})
			if err != nil {
				return classify(err)
			}
			for _, o := range page {
				if !isFolder(o.Key) {
					found = append(found, store.Entry{Name: o.Key, Size: o.Size})
				}
			}
			token = next
			return nil
		})
		if err != nil {
			return nil, b.place("list", prefix, err)
		}
	}
	return found, nil
}

// Remove takes a missing file as removed, since an attempt whose answer was lost may have done it.
func (b *bucket) Remove(ctx context.Context, key string) error {
	err := b.policy.Do(ctx, func(ctx context.Context, _ func()) error { return classify(b.blobs.Delete(ctx, key)) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return b.place("remove", key, err)
}

func (b *bucket) place(op, key string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: b.origin + key, Err: fetch.Discreet(err)}
}
