package sorter

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"io"
	"os"
	"slices"
)

// A spillFile is a temporary file of runs, end to end. It lasts until the last has been read.
type spillFile struct {
	file    *os.File
	removed bool
	size    int64
	unread  int // runs
}

func createSpillFile(folder string) (*spillFile, error) {
	file, err := os.CreateTemp(folder, "chevron-sort-")
	if err != nil {
		return nil, err
	}
	// Where an open file can be removed, not even a killed process leaves it behind.
	return &spillFile{file: file, removed: os.Remove(file.Name()) == nil}, nil
}

// close may be called again. Its errors do not matter, as nothing will read the file.
func (f *spillFile) close() {
	_ = f.file.Close()
	if !f.removed {
		f.removed = os.Remove(f.file.Name()) == nil
	}
}

// A segment is the bytes of one run, under AES-CTR. It has a key of its own, so the counter
// can start at zero.
type segment struct {
	*spillFile
	key      cipher.Block
	from, to int64
}

// A segmentWriter appends a segment to its file.
type segmentWriter struct {
	segment
	stream cipher.Stream
	buffer []byte
}

func (f *spillFile) newSegment() *segmentWriter {
	var secret [32]byte
	rand.Read(secret[:])
	key, _ := aes.NewCipher(secret[:]) // it fails only for other lengths
	s := segment{spillFile: f, key: key, from: f.size, to: f.size}
	f.unread++
	return &segmentWriter{segment: s, stream: s.keyStream(), buffer: make([]byte, 128<<10)}
}

func (s *segment) keyStream() cipher.Stream { return cipher.NewCTR(s.key, make([]byte, aes.BlockSize)) }

// Write is cipher.StreamWriter's, without a new buffer for each call.
func (w *segmentWriter) Write(p []byte) (n int, _ error) {
	for plain := range slices.Chunk(p, len(w.buffer)) {
		w.stream.XORKeyStream(w.buffer, plain)
		written, err := w.file.Write(w.buffer[:len(plain)])
		n, w.size = n+written, w.size+int64(written)
		if err != nil {
			return n, err
		}
	}
	w.to = w.size
	return n, nil
}

func (s *segment) reader() io.Reader {
	return cipher.StreamReader{S: s.keyStream(), R: io.NewSectionReader(s.file, s.from, s.to-s.from)}
}

// release says that the segment will not be read again.
func (s *segment) release() {
	s.unread--
	if s.unread == 0 {
		s.close()
	}
}
