package pqflight

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/klauspost/compress/gzip"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// A ticket is a query, or one split of it. It travels as JSON, in gzip if that is
// long. Clients can write their own, so nothing in it is trusted.
type ticket struct {
	query
	Split *dataset.Split `json:"split,omitempty"`
}

const (
	longestPlainTicket = 512
	gzipMagic          = "\x1f\x8b"
)

var errLongTicket = fault.Limit("the query's ticket would be longer than %d bytes", requestBytes)

func (t ticket) encode() ([]byte, error) {
	text, err := json.Marshal(t)
	switch {
	case err != nil || len(text) <= longestPlainTicket:
		return text, err
	case len(text) > requestBytes:
		return nil, errLongTicket
	}
	return codecs.Gzip.Compress(nil, text, 0)
}

func parseTicket(text []byte) (t ticket, err error) {
	if bytes.HasPrefix(text, []byte(gzipMagic)) {
		var packed *gzip.Reader
		if packed, err = gzip.NewReader(bytes.NewReader(text)); err == nil {
			text, err = io.ReadAll(io.LimitReader(packed, requestBytes+1))
		}
	}
	if err == nil {
		err = parseJSON(text, &t)
	}
	if err != nil {
		return t, fmt.Errorf("the ticket: %w", err)
	}
	return t, nil
}

// widestRow bounds what a ticket's schema can ask for in each row.
const widestRow = 16 << 20

// checkRowBytes bounds the nulls that stand in for the columns that a split's schema has
// and a file lacks. They take memory that no file accounts for.
func checkRowBytes(split *dataset.Split) error {
	if split == nil || split.Schema == "" {
		return nil
	}
	decoded, err := arrowschema.Decode(split.Schema)
	if err != nil {
		return fmt.Errorf("the ticket's schema: %v", err) //nolint:errorlint // it is no file's fault
	}
	if schema.NullBytes(arrow.StructOf(decoded.Fields()...), 1) > widestRow {
		return fault.Limit("a row of the ticket's schema takes more than %d bytes", widestRow)
	}
	return nil
}
