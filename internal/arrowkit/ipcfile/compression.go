package ipcfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"

	"github.com/pierrec/lz4/v4"

	"github.com/chevron/chevron/codecs"
)

// A Compression is one of the schemes that Arrow has for a body's buffers.
type Compression uint8

// The schemes, from LZ4 on in the order of Message.fbs.
const (
	Uncompressed Compression = iota
	LZ4
	Zstd
)

// A compressor compresses one body at a time. Each buffer that is not empty becomes
//
//	[i64 size][LZ4 or zstd frame]  or, if that is no smaller,  [i64 -1][the bytes]
type compressor struct {
	scheme Compression
	frames *lz4.Writer
	room   []byte
}

const (
	sizePrefix   = 8
	leftAsItIs   = math.MaxUint64
	fastestLevel = 1
)

// compress replaces b's buffers with ones that are valid until the next call.
func (c *compressor) compress(b *body) (err error) {
	b.compression, c.room = c.scheme, c.room[:0]
	for i, buffer := range b.buffers {
		if len(buffer) == 0 {
			continue
		}
		start := len(c.room)
		c.room, err = c.appendFrame(binary.LittleEndian.AppendUint64(c.room, uint64(len(buffer))), buffer)
		if err != nil {
			return err
		}
		if len(c.room)-start-sizePrefix >= len(buffer) {
			c.room = append(binary.LittleEndian.AppendUint64(c.room[:start], leftAsItIs), buffer...)
		}
		b.buffers[i] = c.room[start:]
	}
	return nil
}

func (c *compressor) appendFrame(dst, src []byte) ([]byte, error) {
	if c.scheme == Zstd {
		return codecs.Zstd.Compress(dst, src, fastestLevel)
	}
	out := bytes.NewBuffer(dst)
	if c.frames == nil {
		c.frames = lz4.NewWriter(out)
		if err := c.frames.Apply(lz4.BlockSizeOption(lz4.Block256Kb), lz4.ChecksumOption(false)); err != nil {
			return nil, err
		}
	}
	c.frames.Reset(out)
	_, err := c.frames.Write(src)
	err = errors.Join(err, c.frames.Close())
	return out.Bytes(), err
}
