package order

import (
	"bytes"
	"encoding/binary"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// An Encoder appends bytes that compare as a row does. No row's bytes are a prefix of
// another's, so they can be joined, and inverted to reverse the order.
//
//	null     [0] if nulls go first, else [2]
//	number   [1][its words, big-endian]
//	bytes    [1][the bytes, with 0 as 0 1][0 0]
//	struct   [1][each field]
//	list     [1][each item][0]
//
// Nulls inside a struct or a list are greater than values, and so never begin with 0.
type Encoder func(dst []byte, row int) []byte

const (
	firstMark = iota
	valueMark
	lastMark
)

// Encoder returns the encoder of a batch's keys, which is valid for as long as the batch is.
func (o Order) Encoder(batch arrow.RecordBatch) Encoder {
	keys := make([]Encoder, len(o))
	for i, key := range o {
		keys[i] = key.encoder(key.valuesOf(batch.Column(key.Path[0])))
	}
	return joined(keys)
}

func (k Key) valuesOf(column arrow.Array) values { return valuesOf(column, k.Path[1:], k.Floats) }

func joined(parts []Encoder) Encoder {
	return func(dst []byte, row int) []byte {
		for _, encode := range parts {
			dst = encode(dst, row)
		}
		return dst
	}
}

func (k Key) encoder(v values) Encoder {
	return func(dst []byte, row int) []byte {
		switch null := v.isNull(row); {
		case null && k.NullsFirst:
			return append(dst, firstMark)
		case null:
			return append(dst, lastMark)
		}
		start := len(dst) + 1
		dst = v.appendValue(append(dst, valueMark), row)
		for i := start; k.Descending && i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
		return dst
	}
}

func (v *values) appendValue(dst []byte, row int) []byte {
	switch {
	case v.nested != nil:
		return v.nested(dst, row)
	case v.bytes != nil:
		for part := range bytes.SplitSeq(v.bytes(row), []byte{0}) {
			dst = append(append(dst, part...), 0, 1)
		}
		dst[len(dst)-1] = 0
	}
	for _, word := range v.words {
		dst = binary.BigEndian.AppendUint64(dst, word(row))
	}
	return dst
}

func structEncoder(a *array.Struct, floats Floats) Encoder {
	fields := make([]Encoder, a.NumField())
	for i := range fields {
		fields[i] = Key{}.encoder(valuesOf(a.Field(i), nil, floats))
	}
	return joined(fields)
}

func listEncoder(a array.ListLike, floats Floats) Encoder {
	item := Key{}.encoder(valuesOf(a.ListValues(), nil, floats))
	return func(dst []byte, row int) []byte {
		for from, to := a.ValueOffsets(row); from < to; from++ {
			dst = item(dst, int(from))
		}
		return append(dst, firstMark)
	}
}
