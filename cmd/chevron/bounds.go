package main

import (
	"encoding/json"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/chevron/chevron/cmd/chevron/internal/render"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/stats"
)

// A bound is a least or greatest value, ready to print. Nil is an unknown one.
type bound struct {
	Value json.RawMessage `json:"value"`
	Exact bool            `json:"exact"`
	cell  string
}

func (b *bound) String() string {
	switch {
	case b == nil:
		return ""
	case !b.Exact:
		return "~" + b.cell
	}
	return b.cell
}

// A summary is what statistics say about a column, a chunk or a page.
type summary struct {
	Nulls *int64 `json:"nulls"`
	Min   *bound `json:"min"`
	Max   *bound `json:"max"`
}

func summarize(field arrow.Field, b pqarrow.Bounds) (s summary, err error) {
	if b.Nulls != stats.Unknown {
		s.Nulls = &b.Nulls
	}
	s.Min, err = scalarBound(field, b.Min, b.MinExact)
	if err == nil {
		s.Max, err = scalarBound(field, b.Max, b.MaxExact)
	}
	return s, err
}

func scalarBound(field arrow.Field, value scalar.Scalar, exact bool) (*bound, error) {
	if value == nil {
		return nil, nil
	}
	var raw []byte
	switch value := value.(type) { // arrow-go makes no array of these
	case *scalar.Decimal32:
		raw = arrow.GetBytes([]int32{int32(value.Value)})
	case *scalar.Decimal64:
		raw = arrow.GetBytes([]int64{int64(value.Value)})
	default:
		row, err := scalar.MakeArrayFromScalar(value, 1, memory.DefaultAllocator)
		if err != nil {
			return nil, err
		}
		return newBound(field, row, exact), nil
	}
	data := array.NewData(value.DataType(), 1, []*memory.Buffer{nil, memory.NewBufferBytes(raw)}, nil, 0, 0)
	return newBound(field, array.MakeFromData(data), exact), nil
}

func newBound(field arrow.Field, value arrow.Array, exact bool) *bound {
	b := &bound{Exact: exact}
	b.cell, b.Value = render.Value(field, value, 0)
	return b
}
