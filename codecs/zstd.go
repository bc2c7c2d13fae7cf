package codecs

import (
	"bytes"
	"sync"

	"github.com/klauspost/compress/zstd"
)

const (
	maxZstdLevel = 22
	// zstdSlack after the output lets the decoder copy in whole registers.
	zstdSlack = 64
	// zstdMaxRatio bounds what a byte can yield: a 4-byte block gives 128 KiB.
	zstdMaxRatio = 32 << 10
	// zstdTrustedRatio is the most that a large page is taken to expand, unseen.
	zstdTrustedRatio = 32
	// zstdUsualWindow is what RFC 8878 asks every decoder to take, and zstdMaxWindow
	// the most that zstd's own takes by default.
	zstdUsualWindow, zstdMaxWindow = 8 << 20, 128 << 20
)

// Coders are pooled one by one, as a shared one admits only a few callers at a time.
var (
	zstdEncoders [maxZstdLevel + 1]sync.Pool // by level
	zstdDecoders sync.Pool
)

func compressZstd(dst, src []byte, level int) (_ []byte, err error) {
	encoder, ok := zstdEncoders[level].Get().(*zstd.Encoder)
	if !ok {
		encoder, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.EncoderLevelFromZstd(level)), zstd.WithEncoderConcurrency(1),
			zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true), zstd.WithAllLitEntropyCompression(true))
		if err != nil {
			return dst, err
		}
	}
	defer zstdEncoders[level].Put(encoder)
	return encoder.EncodeAll(src, dst), nil
}

func decompressZstd(dst, src []byte, size int) (_ []byte, err error) {
	if size/zstdMaxRatio > len(src) {
		return dst, errSize(mostFrom(src, zstdMaxRatio), size)
	}
	if size > cap(dst)-len(dst) && size > max(trustedSize, mostFrom(src, zstdTrustedRatio), zstdWindow(src)) {
		return streamZstd(dst, src, size)
	}
	decoder, ok := zstdDecoders.Get().(*zstd.Decoder)
	if !ok {
		decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
		if err != nil {
			return dst, err
		}
	}
	defer zstdDecoders.Put(decoder)
	all, room := extend(dst, size+zstdSlack)
	out, err := decoder.DecodeAll(src, room[:0:len(room)])
	if err != nil {
		return dst, err
	}
	if len(out) > 0 && &out[0] != &room[0] {
		copy(room, out) // the decoder is free to move its output
	}
	return all[:len(dst)+min(len(out), len(room))], nil
}

// zstdWindow returns what a streaming decoder allocates on the word of the first
// frame. A page no larger than that is cheaper to decode in one piece.
func zstdWindow(src []byte) int {
	var header zstd.Header
	if header.Decode(src) != nil {
		return 0
	}
	if header.SingleSegment {
		header.WindowSize = header.FrameContentSize
	}
	return int(min(header.WindowSize, zstdMaxWindow))
}

func streamZstd(dst, src []byte, size int) ([]byte, error) {
	decoder, err := zstd.NewReader(bytes.NewReader(src), zstd.WithDecoderConcurrency(1),
		zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(uint64(min(max(size, zstdUsualWindow), zstdMaxWindow))))
	if err != nil {
		return dst, err
	}
	defer decoder.Close()
	return drain(dst, decoder, size)
}
