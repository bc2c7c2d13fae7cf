package httpstore

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fetch"
)

// net/http keeps two idle connections to a host, so a scan's concurrent requests
// would each pay for a handshake.
var defaultClient = &http.Client{
	CheckRedirect: checkRedirect,
	Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		MaxIdleConns:        256,
		MaxIdleConnsPerHost: 128,
		IdleConnTimeout:     90 * time.Second,
		// Cancelling a request neither ends its handshake nor gives up a dead HTTP/2
		// connection, on which every further attempt would stall too.
		TLSHandshakeTimeout: 30 * time.Second,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: 15 * time.Second},
	},
}

var errRedirects = errors.New("too many redirects")

// checkRedirect keeps secrets from other origins: the caller's headers, and the
// query string that net/http would send as the referrer.
func checkRedirect(next *http.Request, via []*http.Request) error {
	if len(via) >= 10 {
		return errRedirects
	}
	if first := via[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host {
		next.Header = http.Header{"Range": next.Header["Range"], "Accept-Encoding": {"identity"}}
	}
	return nil
}

// get is a fetch.Getter.
func (s *server) get(ctx context.Context, url, byteRange string) (*fetch.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, fetch.Discreet(err)
	}
	if s.opts.Header != nil {
		req.Header = s.opts.Header.Clone()
	}
	req.Header.Set("Range", byteRange)
	req.Header.Set("Accept-Encoding", "identity")
	resp, err := s.opts.Client.Do(req)
	if err != nil {
		if lasting(err) {
			return nil, fetch.Discreet(err)
		}
		return nil, fetch.Passing(fetch.Discreet(err), 0)
	}
	if err := check(resp, byteRange); err != nil {
		_ = resp.Body.Close() // the status says all
		return nil, err
	}
	return &fetch.Response{
		Body: resp.Body,
		// Some servers honour a range and still answer 200, so the header decides.
		ContentRange: resp.Header.Get("Content-Range"),
		Length:       resp.ContentLength,
		Version:      fetch.VersionOf(resp.Header.Get("ETag"), resp.Header.Get("Last-Modified")),
	}, nil
}

// lasting reports whether a failure to get a response would only recur.
func lasting(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	dns, lookup := errors.AsType[*net.DNSError](err)
	return untrusted || lookup && dns.IsNotFound || errors.Is(err, errRedirects) || errors.Is(err, http.ErrSchemeMismatch)
}

// check returns an error unless the body holds bytes of the file.
func check(resp *http.Response, byteRange string) error {
	switch code := resp.StatusCode; code {
	case http.StatusOK, http.StatusPartialContent:
		if coding := resp.Header.Get("Content-Encoding"); coding != "" && coding != "identity" {
			return fault.Unsupported("the server applies the content encoding %q, which rules out ranges", coding)
		}
		if code == http.StatusPartialContent && resp.Header.Get("Content-Range") == "" {
			return errors.New("the server sent part of the file without saying which")
		}
		return nil
	case http.StatusRequestedRangeNotSatisfiable:
		return fetch.ErrRange
	case http.StatusBadRequest, http.StatusNotImplemented:
		if strings.HasPrefix(byteRange, "bytes=-") {
			return fetch.ErrRange // how some servers refuse a suffix range
		}
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return fetch.Passing(statusError(code), retryAfter(resp.Header.Get("Retry-After")))
	}
	return statusError(resp.StatusCode)
}

// retryAfter reads a header that holds seconds or a date.
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return time.Until(date)
	}
	return 0
}

type statusError int

func (e statusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", int(e), http.StatusText(int(e)))
}

func (e statusError) Unwrap() error {
	switch e {
	case http.StatusNotFound, http.StatusGone:
		return fs.ErrNotExist
	case http.StatusUnauthorized, http.StatusForbidden:
		return fs.ErrPermission
	}
	return nil
}
