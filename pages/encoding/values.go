package encoding

import (
	"math"
	"slices"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/kernels/vector"
	"github.com/chevron/chevron/thriftlite/format"
)

// A FixedDecoder reads values of one width, and gives them as PLAIN stores them.
type FixedDecoder interface {
	// Reset starts on a page's values. Empty data holds no values.
	Reset(data []byte) error
	// Decode fills dst, whose length is a multiple of the width.
	Decode(dst []byte) error
	// Skip passes over n values.
	Skip(n int) error
}

// A Span is the place of one value in a buffer: its fields are Start and Len.
type Span = vector.Span

// A BytesDecoder reads BYTE_ARRAY values.
//
// DELTA_BYTE_ARRAY decoders, of fixed-length values too, carry their last value
// from page to page, because parquet-mr before 1.8 relied on it. Reset(nil)
// drops it: call that before using one on another chunk.
type BytesDecoder interface {
	// Reset starts on a page's values. Empty data holds no values.
	Reset(data []byte) error
	// Decode fills dst with the places of the next values in src. That is the
	// page, but for DELTA_BYTE_ARRAY, where it is valid until the next call.
	Decode(dst []Span) (src []byte, err error)
	// Skip passes over n values.
	Skip(n int) error
	// Bound returns at least the total length of the next n values, without
	// moving. Only DELTA_BYTE_ARRAY can exceed the page's size; it is exact there.
	Bound(n int) int64
}

// Check reports whether values of type t can be written as e, by
// [Encoder.Append] or, for booleans, [AppendBooleans].
func Check(e format.Encoding, t format.Type) error {
	if !slices.Contains(typesOf(e), t) {
		return fault.Unsupported("the encoding %s is not supported for %s values", e, t)
	}
	return nil
}

var types = [...][]format.Type{
	format.Plain: {
		format.Boolean, format.Int32, format.Int64, format.Int96,
		format.Float, format.Double, format.ByteArray, format.FixedLenByteArray,
	},
	format.RLE:                  {format.Boolean},
	format.DeltaBinaryPacked:    {format.Int32, format.Int64},
	format.DeltaLengthByteArray: {format.ByteArray},
	format.DeltaByteArray:       {format.ByteArray, format.FixedLenByteArray},
	format.ByteStreamSplit:      {format.Int32, format.Int64, format.Float, format.Double, format.FixedLenByteArray},
	format.ALP:                  {format.Float, format.Double},
}

func typesOf(e format.Encoding) []format.Type {
	if e < 0 || int(e) >= len(types) {
		return nil
	}
	return types[e]
}

// widthOf returns the bytes in a value of type t, or -1 if that is not fixed.
func widthOf(t format.Type, typeLength int) int {
	switch t {
	case format.Int32, format.Float:
		return 4
	case format.Int64, format.Double:
		return 8
	case format.Int96:
		return 12
	case format.FixedLenByteArray:
		return typeLength
	default:
		return -1
	}
}

// NewFixedDecoder returns a decoder for values of type t stored as e. Only
// FIXED_LEN_BYTE_ARRAY needs the width. The one for PLAIN is a *[PlainDecoder].
func NewFixedDecoder(e format.Encoding, t format.Type, width int) (FixedDecoder, error) {
	if err := Check(e, t); err != nil {
		return nil, err
	}
	switch width = widthOf(t, width); {
	case width < 0:
		return nil, fault.Unsupported("%s values have no fixed width in bytes", t)
	case e == format.Plain || width == 0:
		return &PlainDecoder{width: width}, nil
	case e == format.ByteStreamSplit:
		return &splitDecoder{width: width}, nil
	case e == format.DeltaByteArray:
		return &fixedPrefixDecoder{width: width}, nil
	case t == format.Float:
		return new(alpDecoder[float32, uint32]), nil
	case t == format.Double:
		return new(alpDecoder[float64, uint64]), nil
	case t == format.Int32:
		return new(deltaDecoder[uint32]), nil
	default:
		return new(deltaDecoder[uint64]), nil
	}
}

// NewBytesDecoder returns a decoder for BYTE_ARRAY values stored as e.
func NewBytesDecoder(e format.Encoding) (BytesDecoder, error) {
	switch e {
	case format.Plain:
		return new(plainBytesDecoder), nil
	case format.DeltaLengthByteArray:
		return new(lengthDecoder), nil
	case format.DeltaByteArray:
		return new(prefixDecoder), nil
	default:
		return nil, Check(e, format.ByteArray)
	}
}

// An Encoder turns PLAIN values into another encoding. The zero value is ready.
// It keeps only scratch space between calls, and serves one goroutine.
type Encoder struct {
	spans             []Span
	prefixes, lengths []uint32
	ends              []int32
	words32           []uint32
	places            []uint16
	words64           []uint64
}

// Append appends to dst, encoded as e, the PLAIN values of type t in plain. Only
// FIXED_LEN_BYTE_ARRAY needs the width. RLE booleans go through [AppendBooleans].
func (enc *Encoder) Append(dst []byte, e format.Encoding, t format.Type, width int, plain []byte) ([]byte, error) {
	if err := Check(e, t); err != nil {
		return dst, err
	}
	if len(plain) > math.MaxInt32 {
		return dst, fault.Unsupported("a page cannot hold %d bytes", len(plain))
	}
	switch width = widthOf(t, width); {
	case e == format.Plain:
		return append(dst, plain...), nil
	case t == format.ByteArray:
		return enc.appendByteArrays(dst, e, plain)
	case width <= 0:
		return dst, fault.Unsupported("%s values without a width in bytes cannot be re-encoded as %s", t, e)
	case len(plain)%width != 0:
		return dst, errRagged(len(plain), width)
	case e == format.ByteStreamSplit:
		return appendSplit(dst, plain, width), nil
	case e == format.DeltaByteArray:
		enc.spans = fixedSpans(enc.spans, len(plain)/width, width)
		return enc.appendPrefixed(dst, plain), nil
	case t == format.Float:
		return appendALP[float32](dst, cast.Slice[uint32](plain), &enc.words32, &enc.places), nil
	case t == format.Double:
		return appendALP[float64](dst, cast.Slice[uint64](plain), &enc.words64, &enc.places), nil
	case t == format.Int32:
		return appendDeltas(dst, cast.Slice[uint32](plain), &enc.words32), nil
	default:
		return appendDeltas(dst, cast.Slice[uint64](plain), &enc.words64), nil
	}
}

func (enc *Encoder) appendByteArrays(dst []byte, e format.Encoding, plain []byte) (_ []byte, err error) {
	enc.spans, err = plainSpans(enc.spans[:0], plain)
	if err != nil {
		return dst, err
	}
	if e == format.DeltaByteArray {
		return enc.appendPrefixed(dst, plain), nil
	}
	return enc.appendLengths(dst, plain), nil
}

func errShort(what string) error {
	return fault.Format("the %s end before the page's last value", what)
}

func errRagged(size, width int) error {
	return fault.Format("%d bytes are not a whole number of %d-byte values", size, width)
}
