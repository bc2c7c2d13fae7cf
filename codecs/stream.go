package codecs

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
)

const (
	maxGzipLevel, defaultGzipLevel     = 9, 9
	maxBrotliLevel, defaultBrotliLevel = 11, 8

	// trustedSize is how much is allocated on the word of a page's header.
	trustedSize = 4 << 20
)

// A streamWriter is a compressor that can be used again.
type streamWriter interface {
	io.WriteCloser
	Reset(io.Writer)
}

var (
	gzipWriters   [maxGzipLevel + 1]sync.Pool
	brotliWriters [maxBrotliLevel + 1]sync.Pool
	gzipReaders   = sync.Pool{New: func() any { return new(gzip.Reader) }}
	brotliReaders = sync.Pool{New: func() any { return new(brotli.Reader) }}
)

func compressGzip(dst, src []byte, level int) ([]byte, error) {
	return compressStream(dst, src, &gzipWriters[level], func() (streamWriter, error) {
		return gzip.NewWriterLevel(nil, cmp.Or(level, defaultGzipLevel))
	})
}

func compressBrotli(dst, src []byte, level int) ([]byte, error) {
	return compressStream(dst, src, &brotliWriters[level], func() (streamWriter, error) {
		return brotli.NewWriterLevel(nil, cmp.Or(level, defaultBrotliLevel)), nil
	})
}

func compressStream(dst, src []byte, pool *sync.Pool, create func() (streamWriter, error)) (_ []byte, err error) {
	w, ok := pool.Get().(streamWriter)
	if !ok {
		if w, err = create(); err != nil {
			return dst, err
		}
	}
	defer pool.Put(w)
	out := bytes.NewBuffer(dst)
	w.Reset(out)
	if _, err = w.Write(src); err == nil {
		err = w.Close()
	}
	return out.Bytes(), err
}

// decompressGzip reads every member, as some writers put several in a page.
func decompressGzip(dst, src []byte, size int) ([]byte, error) {
	r := gzipReaders.Get().(*gzip.Reader)
	defer gzipReaders.Put(r)
	if err := r.Reset(bytes.NewReader(src)); err != nil {
		return dst, err
	}
	return drain(dst, r, size)
}

func decompressBrotli(dst, src []byte, size int) ([]byte, error) {
	r := brotliReaders.Get().(*brotli.Reader)
	defer brotliReaders.Put(r)
	if err := r.Reset(bytes.NewReader(src)); err != nil {
		return dst, err
	}
	return drain(dst, r, size)
}

// drain appends all of r to dst, but stops one byte past size. It allocates at
// most four times what r has already yielded.
func drain(dst []byte, r io.Reader, size int) ([]byte, error) {
	for start := len(dst); len(dst)-start <= size; {
		got := len(dst) - start
		if len(dst) == cap(dst) {
			dst = slices.Grow(dst, min(size+1-got, max(trustedSize, mostFrom(dst[start:], 3))))
		}
		n, err := r.Read(dst[len(dst):min(cap(dst), start+size+1)])
		dst = dst[:len(dst)+n]
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return dst, err
		}
	}
	return dst, nil
}
