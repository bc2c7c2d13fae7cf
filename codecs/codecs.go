// Package codecs compresses and decompresses pages. It imports only format, a
// Snappy kernel and the compression libraries. Everything in it is safe for
// concurrent use.
//
// Start at [Codec].
package codecs

import (
	"fmt"
	"math"
	"strings"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/uncleared"
	"github.com/chevron/chevron/thriftlite/format"
)

// A Codec is a compression scheme. The zero value stands for a default: writers
// take it as Snappy, or as the file's codec where it is set for one column.
type Codec uint8

// The codecs. LZ4 is the deprecated one, which is only read.
const (
	Uncompressed = Codec(format.Uncompressed + 1)
	Snappy       = Codec(format.Snappy + 1)
	Gzip         = Codec(format.Gzip + 1)
	Brotli       = Codec(format.Brotli + 1)
	LZ4          = Codec(format.LZ4 + 1)
	Zstd         = Codec(format.Zstd + 1)
	LZ4Raw       = Codec(format.LZ4Raw + 1)
)

// A scheme implements a Codec.
type scheme struct {
	compress   func(dst, src []byte, level int) ([]byte, error)
	decompress func(dst, src []byte, size int) ([]byte, error)
	maxLevel   int
}

var schemes = [...]scheme{
	Uncompressed: {store, store, 0},
	Snappy:       {compressSnappy, decompressSnappy, 0},
	Gzip:         {compressGzip, decompressGzip, maxGzipLevel},
	Brotli:       {compressBrotli, decompressBrotli, maxBrotliLevel},
	LZ4:          {nil, decompressOldLZ4, 0},
	Zstd:         {compressZstd, decompressZstd, maxZstdLevel},
	LZ4Raw:       {compressLZ4, decompressLZ4, maxLZ4Level},
}

func (c Codec) scheme() scheme {
	if c == 0 {
		return schemes[Snappy]
	}
	if int(c) >= len(schemes) {
		return scheme{}
	}
	return schemes[c]
}

// For returns the codec that a chunk's metadata names.
func For(id format.Codec) (Codec, error) {
	if id < 0 || int(id) >= len(schemes)-1 || schemes[id+1].decompress == nil {
		return 0, fault.Unsupported("the codec %s is not supported", id)
	}
	return Codec(id + 1), nil
}

// Parse returns the writable codec with the format's name, in any case.
func Parse(name string) (Codec, error) {
	for c := Uncompressed; c <= LZ4Raw; c++ {
		if strings.EqualFold(name, c.String()) {
			return c, c.Check(0)
		}
	}
	return 0, fmt.Errorf("unknown codec %q: use uncompressed, snappy, gzip, brotli, zstd or lz4_raw", name)
}

// ID returns the codec's value in a chunk's metadata.
func (c Codec) ID() format.Codec {
	if c == 0 {
		return format.Snappy
	}
	return format.Codec(c - 1)
}

// String returns the format's name for the codec.
func (c Codec) String() string { return c.ID().String() }

// Check reports whether pages can be written with the codec at a level. Level
// 0 is the codec's default. Gzip takes 1 to 9, Brotli 1 to 11, LZ4_RAW 1 to 12
// and zstd 1 to 22.
func (c Codec) Check(level int) error {
	switch s := c.scheme(); {
	case c == LZ4:
		return fault.Unsupported("the codec LZ4 is deprecated and only read: use lz4_raw")
	case s.compress == nil:
		return fault.Unsupported("the codec %s is not supported", c)
	case level != 0 && s.maxLevel == 0:
		return fmt.Errorf("the codec %s has no levels", c)
	case level < 0 || level > s.maxLevel:
		return fmt.Errorf("level %d is outside %s's 1 to %d", level, c, s.maxLevel)
	}
	return nil
}

// Compress appends src, compressed, to dst.
func (c Codec) Compress(dst, src []byte, level int) ([]byte, error) {
	if err := c.Check(level); err != nil {
		return dst, err
	}
	return c.scheme().compress(dst, src, level)
}

// Decompress appends to dst the size bytes that src holds; any other amount is
// an ErrFormat. The size is a claim: dst grows only as far as src bears it out.
// Any of dst's spare capacity may be overwritten.
func (c Codec) Decompress(dst, src []byte, size int) ([]byte, error) {
	s := c.scheme()
	if s.decompress == nil {
		return dst, fault.Unsupported("the codec %s is not supported", c)
	}
	// Decoders reach a little past their output, and an int may have only 32 bits.
	if size < 0 || size > math.MaxInt-zstdSlack-len(dst) {
		return dst, fault.Format("%s data cannot hold %d bytes", c, size)
	}
	if size == 0 && len(src) == 0 {
		return dst, nil
	}
	out, err := s.decompress(dst, src, size)
	if got := len(out) - len(dst); err == nil && got != size {
		err = errSize(got, size)
	}
	if err != nil {
		// Not wrapped: a library's io.EOF must not pass for the end of the file.
		return dst, fault.Format("damaged %s data: %s", c, err.Error())
	}
	return out, nil
}

// mostFrom returns how many bytes src can yield at a ratio, as far as an int can say.
func mostFrom(src []byte, ratio int64) int { return int(min(int64(len(src))*ratio, math.MaxInt)) }

func errSize(got, size int) error {
	if got > size {
		return fmt.Errorf("it holds more than the %d bytes that its header says", size)
	}
	return fmt.Errorf("it holds at most %d bytes, but its header says %d", got, size)
}

func store(dst, src []byte, _ int) ([]byte, error) { return append(dst, src...), nil }

// extend returns dst grown by n bytes, and those bytes.
func extend(dst []byte, n int) (all, added []byte) {
	all = uncleared.Grow(dst, n)[:len(dst)+n]
	return all, all[len(dst):]
}
