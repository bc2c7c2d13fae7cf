// Package httpstore reads files over HTTP and HTTPS by range requests. It imports
// store and net/http, and knows nothing of Arrow.
//
// Start at [Open] for one file, and at [Locate] for a dataset. No error's message
// holds a URL's password or query string.
package httpstore

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fetch"
	"github.com/chevron/chevron/pqarrow/store"
)

// Options say how requests are made. Nil and the zero value are good defaults.
// They must not change while a store or an object uses them.
type Options struct {
	// Client makes the requests. The default keeps enough idle connections for
	// concurrent reads, and does not send Header on to another origin.
	Client *http.Client

	// Header is added to each request, as for Authorization.
	Header http.Header

	// TailBytes is how much of a file's end is fetched on opening and then served
	// from memory. A footer that fits takes no other request. The default is 256 KiB.
	TailBytes int

	// WholeBytes is the largest file that is downloaded into memory when a server
	// ignores ranges. The default is 256 MiB.
	WholeBytes int64

	// Attempts is how often a read is tried when its failure may pass. The count
	// starts again whenever bytes arrive. The default is 5.
	Attempts int

	// Backoff is the longest wait before the second attempt, and doubles for each
	// later one. The default is 100 ms.
	Backoff time.Duration

	// Stall is how long a server may send nothing before the attempt has failed.
	// The default is 30 s.
	Stall time.Duration
}

// Open opens the file at a URL. Pass it and its size to pqarrow.NewFile. It is safe
// for concurrent use, the caller closes it, and the context covers only this call.
func Open(ctx context.Context, rawURL string, opts *Options) (store.RemoteObject, error) {
	s, err := newServer(rawURL, opts)
	if err != nil {
		return nil, err
	}
	return s.open(ctx, s.url)
}

// Locate returns the store of the server in a URL, and the name that the URL's
// path has there. Every request carries the URL's credentials and query string.
// The store opens files, and cannot list or write them. Locate makes no request.
func Locate(rawURL string, opts *Options) (store.Store, string, error) {
	s, err := newServer(rawURL, opts)
	if err != nil {
		return nil, "", err
	}
	return s, strings.TrimPrefix(s.url.Path, "/"), nil
}

type server struct {
	url  url.URL
	opts Options
}

func newServer(rawURL string, opts *Options) (*server, error) {
	// The parser's error would quote the URL, secrets and all.
	u, err := url.Parse(rawURL)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return nil, errors.New("not a valid http or https URL")
	}
	s := &server{url: *u}
	if opts != nil {
		s.opts = *opts
	}
	if s.opts.Client == nil {
		s.opts.Client = defaultClient
	}
	return s, nil
}

func (s *server) Open(ctx context.Context, name string) (store.Object, error) {
	return s.open(ctx, s.urlOf(name))
}

func (s *server) Reopen(name string, size int64, version string) (store.Object, error) {
	o, err := fetch.Reopen(s.getter(s.urlOf(name)), s.policy(), size, version)
	if err != nil {
		return nil, err
	}
	return o, nil
}

func (s *server) urlOf(name string) url.URL {
	// RawPath stays: it is used while it spells Path, as a signed URL needs.
	u := s.url
	u.Path = "/" + name
	return u
}

func (s *server) getter(u url.URL) fetch.Getter {
	return func(ctx context.Context, byteRange string) (*fetch.Response, error) {
		return s.get(ctx, u.String(), byteRange)
	}
}

func (s *server) policy() fetch.Policy {
	o := &s.opts
	return fetch.Policy{TailBytes: o.TailBytes, WholeBytes: o.WholeBytes, Attempts: o.Attempts, Backoff: o.Backoff, Stall: o.Stall}
}

func (s *server) open(ctx context.Context, u url.URL) (store.RemoteObject, error) {
	o, err := fetch.Open(ctx, s.getter(u), s.policy())
	if err != nil {
		return nil, fmt.Errorf("open %s://%s%s: %w", u.Scheme, u.Host, u.EscapedPath(), err)
	}
	return o, nil
}

func unsupported(verb string) error {
	return fault.Unsupported("files cannot be %s over HTTP: %w", verb, errors.ErrUnsupported)
}

func (*server) List(context.Context, string, func(string) bool) ([]store.Entry, error) {
	return nil, unsupported("listed")
}

func (*server) Create(context.Context, string) (store.Upload, error) {
	return nil, unsupported("written")
}

func (*server) Remove(context.Context, string) error { return unsupported("removed") }
