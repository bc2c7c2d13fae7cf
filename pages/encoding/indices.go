package encoding

// A dictionary-encoded page holds indices into the chunk's dictionary:
//
//	| width, one byte of at most 32 | the hybrid |

import (
	"math/bits"
	"sync"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/bitpack"
	"github.com/chevron/chevron/internal/kernels/vector"
)

// An IndexDecoder reads RLE_DICTIONARY and PLAIN_DICTIONARY pages. The zero value
// is ready for Reset.
type IndexDecoder struct {
	runs    runs
	entries int
}

// Reset starts on a page of indices into a dictionary with so many entries.
// Empty data holds no values.
func (d *IndexDecoder) Reset(data []byte, entries int) error {
	d.runs, d.entries = runs{width: 1}, entries
	if len(data) == 0 {
		return nil
	}
	if data[0] > 32 {
		return fault.Format("dictionary indices cannot be %d bits wide", data[0])
	}
	if len(data) > mostPackedBytes {
		return errTooManyBits()
	}
	d.runs = runs{data: data[1:], width: int(data[0])}
	return nil
}

// Decode fills dst with indices, all of them inside the dictionary.
func (d *IndexDecoder) Decode(dst []uint32) error {
	for len(dst) > 0 {
		// Check each part while it is still in the cache.
		part := dst[:min(len(dst), 4*stride)]
		if err := decodeRuns(&d.runs, part); err != nil {
			return errIndices(err)
		}
		if _, highest := vector.MinMax(part); int64(highest) >= int64(d.entries) {
			return d.errPast(highest)
		}
		dst = dst[len(part):]
	}
	return nil
}

// Gather fills dst with the entries that the next indices name. The table holds
// the dictionary's entries, each of width bytes.
func (d *IndexDecoder) Gather(dst, table []byte, width int) error {
	const longRun = 64
	r := &d.runs
	table = table[:d.entries*width]
	scratch := indexScratch.Get().(*[stride]uint32)
	defer indexScratch.Put(scratch)
	for len(dst) > 0 {
		if err := r.next(); err != nil {
			return errIndices(err)
		}
		n := len(dst) / width
		if !r.packed && r.left >= min(n, longRun) {
			if int64(r.value) >= int64(d.entries) {
				return d.errPast(r.value)
			}
			n = min(n, r.left)
			vector.Fill(dst[:n*width], table[int(r.value)*width:][:width])
			r.advance(n)
		} else {
			n = min(n, stride)
			if err := d.gather(dst[:n*width], table, scratch[:n], width); err != nil {
				return err
			}
		}
		dst = dst[n*width:]
	}
	return nil
}

// A decoder lasts for one chunk, and a file may have many small ones.
var indexScratch = sync.Pool{New: func() any { return new([stride]uint32) }}

func (d *IndexDecoder) gather(dst, table []byte, indices []uint32, width int) error {
	if err := decodeRuns(&d.runs, indices); err != nil {
		return errIndices(err)
	}
	if !vector.Gather(dst, table, indices, width) {
		_, highest := vector.MinMax(indices)
		return d.errPast(highest)
	}
	return nil
}

// Skip passes over n indices, without unpacking or checking them.
func (d *IndexDecoder) Skip(n int) error { return errIndices(d.runs.skip(n)) }

func errIndices(err error) error { return fault.At(err, "dictionary indices") }

func (d *IndexDecoder) errPast(index uint32) error {
	return fault.Format("dictionary index %d is past its %d entries", index, d.entries)
}

// AppendIndices appends a page of indices, each of them less than entries.
func AppendIndices(dst []byte, indices []uint32, entries int) []byte {
	// Width 0 would do for one entry, but some readers stumble over it.
	width := bits.Len32(uint32(max(entries, 2) - 1))
	dst = append(dst, byte(width))
	return cutRuns(bitpack.Append32(dst, indices, width), len(dst), len(indices), width)
}
