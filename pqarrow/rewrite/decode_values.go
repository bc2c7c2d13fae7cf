package rewrite

import (
	"encoding/binary"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/internal/kernels/vector"
	"github.com/chevron/chevron/pages/encoding"
	"github.com/chevron/chevron/thriftlite/format"
)

// lengthSize is that of the length before a PLAIN byte array.
const lengthSize = 4

// A valueDecoder decodes the pages of one encoding.
type valueDecoder struct {
	reset func(data []byte) error
	// fit returns how many of the next n values a window has room for: at least one.
	fit func(n int) int
	// appendPlain takes at most windowLevels values.
	appendPlain func(dst []byte, n int) ([]byte, error)
}

// valueDecoders last for a chunk, as old files carry a value from one page to the next.
type valueDecoders map[format.Encoding]valueDecoder

func (d *decoder) startValues(e format.Encoding) (_ valueDecoder, err error) {
	next, known := d.values[e]
	switch leaf := d.source.Leaf; {
	case known:
	case e.IsDictionary():
		next = d.indices()
	case leaf.Type.Value == format.Boolean:
		next = booleans(e)
	case leaf.Type.Value == format.ByteArray:
		next, err = byteArrays(e)
	default:
		next, err = fixedWidths(e, leaf)
	}
	if err != nil {
		return next, err
	}
	if d.values == nil {
		d.values = valueDecoders{}
	}
	d.values[e] = next
	if !d.source.Sequential() {
		_ = next.reset(nil) // drops the last page's value, and cannot fail
	}
	return next, next.reset(d.page.Values)
}

func fitting(n, size int) int { return max(min(n, windowBytes/max(size, 1)), 1) }

func (d *decoder) indices() valueDecoder {
	var (
		decoder encoding.IndexDecoder
		indices []uint32
	)
	return valueDecoder{
		reset: func(data []byte) error { return decoder.Reset(data, len(d.entries)) },
		fit:   func(n int) int { return fitting(n, d.longest) },
		appendPlain: func(dst []byte, n int) ([]byte, error) {
			indices = resize(indices, n)
			if err := decoder.Decode(indices); err != nil {
				return nil, err
			}
			for _, i := range indices {
				d.used[i] = true
			}
			if width := d.source.Leaf.Width(); width > 0 {
				dst, added := extend(dst, n*width)
				vector.Gather(added, d.dictionary, indices, width)
				return dst, nil
			}
			for _, i := range indices {
				dst = append(dst, d.dictionary[d.entries[i].Start:][:d.entries[i].Len]...)
			}
			return dst, nil
		},
	}
}

func extend(dst []byte, n int) (all, added []byte) {
	all = append(dst, make([]byte, n)...)
	return all, all[len(dst):]
}

func booleans(e format.Encoding) valueDecoder {
	var (
		decoder encoding.BooleanDecoder
		bits    [windowLevels / 8]byte
	)
	return valueDecoder{
		reset: func(data []byte) error { return decoder.Reset(data, e) },
		fit:   func(n int) int { return n },
		appendPlain: func(dst []byte, n int) ([]byte, error) {
			err := decoder.Decode(bits[:], 0, n)
			for i := range n {
				dst = append(dst, byte(bitmap.Word(bits[:], i, 1)))
			}
			return dst, err
		},
	}
}

func byteArrays(e format.Encoding) (valueDecoder, error) {
	decoder, err := encoding.NewBytesDecoder(e)
	if err != nil {
		return valueDecoder{}, err
	}
	var spans []encoding.Span
	return valueDecoder{
		reset: decoder.Reset,
		fit: func(n int) int {
			// Only shared prefixes let values be larger than their page.
			for e == format.DeltaByteArray && n > 1 && decoder.Bound(n) > windowBytes {
				n /= 2
			}
			return n
		},
		appendPlain: func(dst []byte, n int) ([]byte, error) {
			spans = resize(spans, n)
			src, err := decoder.Decode(spans)
			for i := 0; i < n && err == nil; i++ {
				dst = append(binary.LittleEndian.AppendUint32(dst, spans[i].Len), src[spans[i].Start:][:spans[i].Len]...)
			}
			return dst, err
		},
	}, nil
}

func fixedWidths(e format.Encoding, leaf *format.Node) (valueDecoder, error) {
	width, pageSize := leaf.Width(), 0
	decoder, err := encoding.NewFixedDecoder(e, leaf.Type.Value, width)
	return valueDecoder{
		reset: func(data []byte) error {
			pageSize = len(data)
			return decoder.Reset(data)
		},
		fit: func(n int) int { return fitting(n, width) },
		appendPlain: func(dst []byte, n int) ([]byte, error) {
			if int64(n)*int64(width) > int64(max(pageSize, windowBytes)) {
				return nil, fault.Format("%d bytes are too few for %d values of %d", pageSize, n, width)
			}
			dst, added := extend(dst, n*width)
			return dst, decoder.Decode(added)
		},
	}, err
}
