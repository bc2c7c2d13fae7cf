package codecs

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

// The bound on what a page can yield is its size times a ratio, which passes 2³¹ at
// these sizes. They matter where an int has 32 bits.
func TestPagesWhoseBoundPassesAnInt32(t *testing.T) {
	noise := make([]byte, 94<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, c := range []struct {
		write, read Codec
		size        int
	}{{LZ4Raw, LZ4Raw, 9 << 20}, {LZ4Raw, LZ4, 9 << 20}, {Snappy, Snappy, 94 << 20}} {
		got, err := c.read.Decompress(nil, compress(t, c.write, noise[:c.size], 0), c.size)
		if err != nil || !bytes.Equal(got, noise[:c.size]) {
			t.Errorf("%s: got %d of %d bytes and %v", c.read, len(got), c.size, err)
		}
	}
}
