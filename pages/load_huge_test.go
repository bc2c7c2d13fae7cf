package pages_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/snappy"

	"github.com/chevron/chevron/internal/testkit/forge"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/thriftlite/format"
)

// inBlocks compresses as Google's Snappy does, so that no literal is longer than a block.
func inBlocks(data []byte, size int) []byte {
	all := binary.AppendUvarint(nil, uint64(len(data)))
	for block := range slices.Chunk(data, size) {
		encoded := snappy.Encode(nil, block)
		_, preamble := binary.Uvarint(encoded)
		all = append(all, encoded[preamble:]...)
	}
	return all
}

func loadSnappy(t *testing.T, stored []byte, size int, sum uint32) ([]byte, error) {
	page := forge.DataPage(int32(size/4), format.Plain, stored)
	f := forge.New(int64(size/4), []format.SchemaElement{{Name: "a", Type: format.Some(format.Int32), RepetitionType: format.Some(format.Required)}}, page)
	page.UncompressedPageSize, page.CRC, f.Groups[0].Chunks[0].Codec = int32(size), format.Some(int32(sum)), format.Snappy
	src := bytes.NewReader(f.Bytes())
	file, err := pages.Open(src, src.Size(), nil)
	if err != nil {
		t.Fatal(err)
	}
	chunk, err := file.Chunk(0, 0)
	if err != nil {
		t.Fatal(err)
	}
	var r pages.Reader
	r.Reset(src, chunk)
	loaded, err := r.Next()
	if err != nil {
		t.Fatal(err)
	}
	err = r.Load()
	return loaded.Values, err
}

func TestHugeSnappyPagesAreDecodedAndChecked(t *testing.T) {
	data := make([]byte, 6<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for at := 0; at < len(data)-50_000; at += 50_000 {
		copy(data[at:], bytes.Repeat(data[at:at+1+at%97], 100))
	}
	for _, block := range []int{64 << 10, 1 << 20} {
		stored := inBlocks(data, block)
		sum, cut := crc32.ChecksumIEEE(stored), stored[:len(stored)-9]
		if got, err := loadSnappy(t, stored, len(data), sum); err != nil || !bytes.Equal(got, data) {
			t.Errorf("blocks of %d: the values differ, with %v", block, err)
		}
		if _, err := loadSnappy(t, stored, len(data), sum+1); !errors.Is(err, pages.ErrChecksum) {
			t.Errorf("blocks of %d, with another checksum: got %v", block, err)
		}
		if _, err := loadSnappy(t, cut, len(data), crc32.ChecksumIEEE(cut)); !errors.Is(err, pages.ErrFormat) {
			t.Errorf("blocks of %d, cut short: got %v", block, err)
		}
	}
}
