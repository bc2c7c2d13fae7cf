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
	zstdMatchers sync.Pool                   // that only look for matches
	zstdDecoders sync.Pool
)

func compressZstd(dst, src []byte, level int) (_ []byte, err error) {
	pool, isEven := &zstdEncoders[level], level == 0 && hasEvenBytes(src)
	if isEven {
		pool = &zstdMatchers
	}
	encoder, ok := pool.Get().(*zstd.Encoder)
	if !ok {
		encoder, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.EncoderLevelFromZstd(level)), zstd.WithEncoderConcurrency(1),
			zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true), zstd.WithAllLitEntropyCompression(!isEven), zstd.WithNoEntropyCompression(isEven))
		if err != nil {
			return dst, err
		}
	}
	defer pool.Put(encoder)
	return encoder.EncodeAll(src, dst), nil
}

// hasEvenBytes reports whether samples of a page use all bytes about alike, as packed indices
// often do. The encoder would build a Huffman code for those, use it, and throw that away
// for saving under a sixteenth.
func hasEvenBytes(src []byte) bool {
	const samples, sampleBytes, n = 16, 128, 16 * 128
	// Two bytes that are equal once in so many tries have 7.5 bits each, or more.
	const tries = 181
	if len(src) < 2*n {
		return false
	}
	var counts [256]int
	for i := range samples {
		for _, b := range src[len(src)/samples*i:][:sampleBytes] {
			counts[b]++
		}
	}
	equal := 0
	for _, count := range counts {
		equal += count * (count - 1)
	}
	return equal < n*(n-1)/tries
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
