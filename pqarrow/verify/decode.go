package verify

import (
	"bytes"
	"context"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pages/encoding"
	"github.com/chevron/chevron/thriftlite/format"
)

// At most so many levels, and about so many bytes, are decoded at a time.
const (
	windowSize  = 1024
	windowBytes = 1 << 20
)

// A decoder gives a chunk's values one by one, as bounds hold them. It shares no
// code with the Arrow reader above package encoding, and no kernel with the
// writer's statistics, so that it can find their mistakes too.
type decoder struct {
	chunk      *pages.Chunk
	dictionary []byte
	entryEnds  []int // in dictionary
	sources    map[format.Encoding]valueDecoder
}

// A valueDecoder decodes pages of one encoding.
type valueDecoder struct {
	reset func(data []byte) error
	// next visits at least one of the next n values, and returns how many.
	next func(n int, visit func(value []byte)) (int, error)
}

func (d *decoder) readDictionary(page *pages.Page) error {
	if page.Encoding != format.Plain && page.Encoding != format.PlainDictionary {
		return fault.Unsupported("a dictionary in the encoding %s is not supported", page.Encoding)
	}
	from, err := d.start(format.Plain, page.Values)
	if err != nil {
		return err
	}
	return from.each(page.NumValues, func(value []byte) {
		d.dictionary = append(d.dictionary, value...)
		d.entryEnds = append(d.entryEnds, len(d.dictionary))
	})
}

// readData counts a page's levels into t, and visits its values. It reports
// whether the page begins with a row.
func (d *decoder) readData(ctx context.Context, page *pages.Page, t *tally, visit func(value []byte)) (startsRow bool, err error) {
	if page.NumValues == 0 {
		return true, nil
	}
	from, err := d.start(page.Encoding, page.Values)
	if err != nil {
		return false, err
	}
	var reps, defs encoding.LevelDecoder
	leaf := d.chunk.Leaf
	reps.Reset(page.Rep, page.RepEncoding, leaf.MaxRep)
	defs.Reset(page.Def, page.DefEncoding, leaf.MaxDef)
	size := min(page.NumValues, windowSize)
	rep, def := make([]uint8, size), make([]uint8, size)
	for done := 0; done < page.NumValues && err == nil; done += windowSize {
		n := min(page.NumValues-done, windowSize)
		if err := countLevels(t.rep, &reps, rep[:n]); err != nil {
			return false, fault.At(err, "repetition")
		}
		if err := countLevels(t.def, &defs, def[:n]); err != nil {
			return false, fault.At(err, "definition")
		}
		values := bytes.Count(def[:n], []byte{leaf.MaxDef})
		t.levels, t.Nulls = t.levels+int64(n), t.Nulls+int64(n-values)
		startsRow = startsRow || done == 0 && rep[0] == 0
		if err = from.each(values, visit); err == nil {
			err = ctx.Err()
		}
	}
	return startsRow, err
}

// countLevels decodes levels, unless they can only be zeros.
func countLevels(histogram []int64, from *encoding.LevelDecoder, levels []uint8) error {
	if len(histogram) == 1 {
		histogram[0] += int64(len(levels))
		return nil
	}
	if err := from.Decode(levels); err != nil {
		return err
	}
	for _, level := range levels {
		histogram[level]++
	}
	return nil
}

func (s valueDecoder) each(n int, visit func(value []byte)) error {
	for n > 0 {
		got, err := s.next(min(n, windowSize), visit)
		if err != nil {
			return err
		}
		n -= got
	}
	return nil
}

func (d *decoder) start(e format.Encoding, data []byte) (_ valueDecoder, err error) {
	s, ok := d.sources[e]
	if !ok {
		if s, err = d.newSource(e); err != nil {
			return s, err
		}
		d.sources[e] = s
	}
	if !d.chunk.Sequential() {
		_ = s.reset(nil) // drops the last page's value, and cannot fail
	}
	return s, s.reset(data)
}

func (d *decoder) newSource(e format.Encoding) (valueDecoder, error) {
	switch leaf := d.chunk.Leaf; {
	case e.IsDictionary():
		return d.entries(), nil
	case leaf.Type.Value == format.Boolean:
		return booleans(e), nil
	case leaf.Type.Value == format.ByteArray:
		return byteArrays(e)
	default:
		return fixedWidths(e, leaf)
	}
}

func (d *decoder) entries() valueDecoder {
	var decoder encoding.IndexDecoder
	var indices [windowSize]uint32
	reset := func(data []byte) error { return decoder.Reset(data, len(d.entryEnds)) }
	return valueDecoder{reset, func(n int, visit func([]byte)) (int, error) {
		if err := decoder.Decode(indices[:n]); err != nil {
			return 0, err
		}
		for _, i := range indices[:n] {
			start := 0
			if i > 0 {
				start = d.entryEnds[i-1]
			}
			visit(d.dictionary[start:d.entryEnds[i]])
		}
		return n, nil
	}}
}

func booleans(e format.Encoding) valueDecoder {
	var decoder encoding.BooleanDecoder
	var bits [windowSize / 8]byte
	no, yes := []byte{0}, []byte{1}
	reset := func(data []byte) error { return decoder.Reset(data, e) }
	return valueDecoder{reset, func(n int, visit func([]byte)) (int, error) {
		if err := decoder.Decode(bits[:], 0, n); err != nil {
			return 0, err
		}
		for i := range n {
			if bitmap.Get(bits[:], i) {
				visit(yes)
			} else {
				visit(no)
			}
		}
		return n, nil
	}}
}

func byteArrays(e format.Encoding) (valueDecoder, error) {
	decoder, err := encoding.NewBytesDecoder(e)
	if err != nil {
		return valueDecoder{}, err
	}
	var spans [windowSize]encoding.Span
	return valueDecoder{decoder.Reset, func(n int, visit func([]byte)) (int, error) {
		for e == format.DeltaByteArray && n > 1 && decoder.Bound(n) > windowBytes {
			n /= 2
		}
		src, err := decoder.Decode(spans[:n])
		if err != nil {
			return 0, err
		}
		for _, span := range spans[:n] {
			visit(src[span.Start:][:span.Len])
		}
		return n, nil
	}}, nil
}

func fixedWidths(e format.Encoding, leaf *format.Node) (valueDecoder, error) {
	width := leaf.Width()
	decoder, err := encoding.NewFixedDecoder(e, leaf.Type.Value, width)
	if err != nil {
		return valueDecoder{}, err
	}
	var plain []byte
	var pageSize int
	reset := func(data []byte) error {
		pageSize = len(data)
		return decoder.Reset(data)
	}
	return valueDecoder{reset, func(n int, visit func([]byte)) (int, error) {
		if width > max(pageSize, windowBytes) {
			return 0, fault.Format("%d bytes are too few for a value of %d", pageSize, width)
		}
		if n = max(min(n, windowBytes/width), 1); len(plain) < n*width {
			plain = make([]byte, n*width)
		}
		if err := decoder.Decode(plain[:n*width]); err != nil {
			return 0, err
		}
		for i := range n {
			visit(plain[i*width:][:width])
		}
		return n, nil
	}}, nil
}
