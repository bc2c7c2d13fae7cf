package encoding

// Levels are stored in the hybrid, at the width of the maximum level. Old files
// use BIT_PACKED instead: no headers, and the most significant bit first.
//
//	| aaabbbcc | cdddeeef | ffggghhh |    eight levels of width 3

import (
	"math/bits"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/internal/kernels/bitpack"
	"github.com/chevron/chevron/internal/kernels/vector"
	"github.com/chevron/chevron/thriftlite/format"
)

// A LevelDecoder reads repetition or definition levels. The zero value is ready for Reset.
type LevelDecoder struct {
	runs     runs
	maxLevel uint8
	repacked []byte
	refusal  error // of the encoding, reported when a level is asked for
}

// Reset starts on levels stored as RLE, without the length prefix, or BIT_PACKED.
func (d *LevelDecoder) Reset(data []byte, e format.Encoding, maxLevel uint8) {
	width := bits.Len8(maxLevel)
	d.runs, d.maxLevel, d.refusal = runs{data: data, width: width}, maxLevel, nil
	switch {
	case len(data) > mostPackedBytes:
		d.refusal = errTooManyBits()
	case e == format.RLE || width == 0:
	case e == format.BitPacked:
		d.repacked = repack(d.repacked, data, width)
		d.runs = runs{data: d.repacked, width: width, pos: len(data), packed: true, left: len(data) * 8 / width}
	default:
		d.refusal = fault.Unsupported("the encoding %s is not supported for levels", e)
	}
}

// repack turns BIT_PACKED levels into the body of one packed run.
func repack(scratch, data []byte, width int) []byte {
	out := resize(scratch, len(data))
	clear(out)
	for first := 0; first+width <= len(data)*8; first += width {
		for i := range width {
			from, to := first+i, first+width-1-i
			out[to>>3] |= data[from>>3] >> (7 - from&7) & 1 << (to & 7)
		}
	}
	return out
}

// Decode fills dst with levels, none of them above the maximum.
func (d *LevelDecoder) Decode(dst []uint8) error {
	if d.refusal != nil || len(dst) == 0 {
		return d.refusal
	}
	if level, n := d.Run(); n >= len(dst) {
		dst[0] = level
		vector.Fill(dst[1:], dst[:1])
		d.runs.advance(len(dst))
		return nil
	}
	if err := decodeRuns(&d.runs, dst); err != nil {
		return fault.At(err, "levels")
	}
	if _, highest := vector.MinMax(dst); highest > d.maxLevel {
		return fault.Format("level %d is above the column's maximum of %d", highest, d.maxLevel)
	}
	return nil
}

// Bits writes n levels to the bitmap dst from the bit at, and returns how many
// are 1. The maximum level must be 1. Bits before at are kept, and the rest of
// the last byte may be cleared.
func (d *LevelDecoder) Bits(dst []byte, at, n int) (set int, err error) {
	if d.refusal != nil {
		return 0, d.refusal
	}
	if d.maxLevel > 1 {
		return 0, fault.Unsupported("levels up to %d do not fit in a bitmap", d.maxLevel)
	}
	if err := d.runs.decodeBits(dst, at, n); err != nil {
		return 0, fault.At(err, "levels")
	}
	return bitmap.Count(dst, at, n), nil
}

// Run returns the next level and how often it is known to repeat, without
// moving. The count may reach past the page's last value. It is 0 among packed
// levels, and where Decode would fail.
func (d *LevelDecoder) Run() (level uint8, n int) {
	r := &d.runs
	if d.refusal != nil || r.next() != nil || r.packed || r.value > uint32(d.maxLevel) {
		return 0, 0
	}
	return uint8(r.value), r.left
}

// Skip passes over n levels, without checking them.
func (d *LevelDecoder) Skip(n int) error {
	if d.refusal != nil {
		return d.refusal
	}
	return fault.At(d.runs.skip(n), "levels")
}

// AppendLevels appends a page's levels as RLE, without a length prefix. None may
// be above maxLevel. The last run may be padded, so no more levels can follow.
func AppendLevels(dst []byte, levels []uint8, maxLevel uint8) []byte {
	if maxLevel == 0 {
		return dst
	}
	width := bits.Len8(maxLevel)
	return cutRuns(bitpack.Append8(dst, levels, width), len(dst), len(levels), width)
}

// AppendLevelRun appends n equal levels. More levels may follow them.
func AppendLevelRun(dst []byte, level uint8, n int, maxLevel uint8) []byte {
	if maxLevel == 0 || n == 0 {
		return dst
	}
	return appendRepeatedRun(dst, uint32(level), n, bits.Len8(maxLevel))
}

// AppendLevelBits is [AppendLevels] for a maximum level of 1, with the levels
// given as the n bits of a bitmap that start at from.
func AppendLevelBits(dst, levels []byte, from, n int) []byte {
	return cutRuns(appendBits(dst, levels, from, n), len(dst), n, 1)
}
