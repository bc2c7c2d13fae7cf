package codecs_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/chevron/chevron/codecs"
)

func TestZstdFindsRepeatsOfEvenBytesAndShortensUnevenOnes(t *testing.T) {
	noise := make([]byte, 40_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	sevenBits := make([]byte, len(noise))
	for i, b := range noise {
		sevenBits[i] = b >> 1
	}
	for name, c := range map[string]struct {
		page []byte
		most int
	}{
		"repeated noise":    {bytes.Repeat(noise[:3001], 15), 10_000},
		"seven bits a byte": {sevenBits, len(noise)*7/8 + 200},
	} {
		if got, err := codecs.Zstd.Compress(nil, c.page, 0); err != nil || len(got) > c.most {
			t.Errorf("%s: %d bytes and %v, want at most %d", name, len(got), err, c.most)
		}
	}
}
