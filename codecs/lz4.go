package codecs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"sync"

	"github.com/pierrec/lz4/v4"
)

const (
	maxLZ4Level = 12
	// lz4MaxRatio bounds what a byte can yield: it adds 255 to a match.
	lz4MaxRatio = 255
)

var (
	lz4FrameMagic = []byte{0x04, 0x22, 0x4d, 0x18}
	// emptyHadoopLZ4 is how parquet-cpp frames nothing. Hadoop leaves out the block.
	emptyHadoopLZ4 = []byte{0, 0, 0, 0, 0, 0, 0, 1, 0}

	lz4Fast     = sync.Pool{New: func() any { return new(lz4.Compressor) }}
	lz4Thorough = sync.Pool{New: func() any { return new(lz4.CompressorCCompatHC) }}
)

// compressLZ4 takes the reference library's levels: from 2 on they are LZ4 HC's.
func compressLZ4(dst, src []byte, level int) (_ []byte, err error) {
	if len(src) == 0 {
		return append(dst, 0), nil // a block has at least one token
	}
	all, room := extend(dst, lz4.CompressBlockBound(len(src)))
	var n int
	if level < int(lz4.CCompatLevel2) {
		c := lz4Fast.Get().(*lz4.Compressor)
		defer lz4Fast.Put(c)
		n, err = c.CompressBlock(src, room)
	} else {
		c := lz4Thorough.Get().(*lz4.CompressorCCompatHC)
		defer lz4Thorough.Put(c)
		c.Level = lz4.CompressionLevel(level)
		n, err = c.CompressBlock(src, room)
	}
	return all[:len(dst)+n], err
}

func decompressLZ4(dst, src []byte, size int) ([]byte, error) {
	if most := mostFrom(src, lz4MaxRatio); size > most {
		return dst, errSize(most, size)
	}
	if size == 0 && bytes.Equal(src, []byte{0}) {
		return dst, nil
	}
	all, room := extend(dst, size)
	n, err := lz4.UncompressBlock(src, room)
	return all[:len(dst)+n], err
}

// decompressOldLZ4 tries the three things that writers have meant by LZ4.
func decompressOldLZ4(dst, src []byte, size int) ([]byte, error) {
	if bytes.Equal(src, emptyHadoopLZ4) {
		return dst, nil
	}
	if out, err := decompressHadoopLZ4(dst, src, size); err == nil {
		return out, nil
	}
	if bytes.HasPrefix(src, lz4FrameMagic) {
		return drain(dst, lz4.NewReader(bytes.NewReader(src)), size)
	}
	return decompressLZ4(dst, src, size)
}

var errNotHadoop = errors.New("not in Hadoop's framing")

// decompressHadoopLZ4 reads frames of this form, with big-endian sizes:
//
//	uncompressed size │ block size │ block │ block size │ block …
func decompressHadoopLZ4(dst, src []byte, size int) ([]byte, error) {
	if size > mostFrom(src, lz4MaxRatio) {
		return dst, errNotHadoop
	}
	next := func(most int) (int, bool) {
		if len(src) < 4 {
			return 0, false
		}
		n := int64(binary.BigEndian.Uint32(src))
		src = src[4:]
		return int(n), n <= int64(most)
	}
	all, room := extend(dst, size)
	for len(src) > 0 {
		frame, ok := next(len(room))
		for ok && frame > 0 {
			var block int
			if block, ok = next(len(src) - 4); !ok {
				break
			}
			n, err := lz4.UncompressBlock(src[:block], room[:frame])
			if ok = err == nil; ok {
				src, room, frame = src[block:], room[n:], frame-n
			}
		}
		if !ok {
			return dst, errNotHadoop
		}
	}
	if len(room) > 0 {
		return dst, errNotHadoop
	}
	return all, nil
}
