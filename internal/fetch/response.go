package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
)

// A Getter makes one request for an object, with byteRange as its Range header.
// It marks failures that are worth repeating with [Passing].
type Getter func(ctx context.Context, byteRange string) (*Response, error)

// ErrRange is a Getter's error when the server refuses the range.
var ErrRange = errors.New("the server refused the range")

// A Response is a Getter's successful answer.
type Response struct {
	Body         io.ReadCloser
	ContentRange string // "" if the body is the whole object
	Length       int64  // of the body; negative if unknown
	Version      string // see [VersionOf]
}

// extent returns the part of the object that the body holds, and the object's size.
// The size is negative if the server does not state it, and so is the length of a whole
// object of unknown size.
func (r *Response) extent() (part Range, size int64, err error) {
	if r.ContentRange == "" {
		return Range{0, r.Length}, r.Length, nil
	}
	var first, last int64
	var total string
	_, err = fmt.Sscanf(r.ContentRange, "bytes %d-%d/%s", &first, &last, &total)
	part, size = Range{first, last - first + 1}, -1
	bound := int64(math.MaxInt64)
	if err == nil && total != "*" {
		size, err = strconv.ParseInt(total, 10, 64)
		bound = size
	}
	if err != nil || first < 0 || last < first || last >= bound || r.Length >= 0 && r.Length != part.Length {
		return part, 0, fmt.Errorf("the server's Content-Range %q is incomplete or does not fit its response", r.ContentRange)
	}
	return part, size, nil
}

// read fills dst from the body, after skip bytes.
func (r *Response) read(dst []byte, skip int64) (n int, err error) {
	if _, err = io.CopyN(io.Discard, r.Body, skip); err == nil {
		n, err = io.ReadFull(r.Body, dst)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		// Not io.EOF, which would pass for the end of the object.
		err = Passing(fmt.Errorf("the response broke off: %w", io.ErrUnexpectedEOF), 0)
	}
	return n, err
}

var secrets = regexp.MustCompile(`(//)[^/\s"]*@|\?[^\s"]+`)

type discreet struct{ error }

func (e discreet) Error() string { return secrets.ReplaceAllString(e.error.Error(), "$1") }
func (e discreet) Unwrap() error { return e.error }

// Discreet leaves the passwords and query strings of URLs out of err's message.
func Discreet(err error) error {
	if err == nil {
		return nil
	}
	return discreet{err}
}
