package stats

import (
	"math"
	"math/bits"

	"github.com/cespare/xxhash/v2"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/thriftlite/format"
)

// A Bloom is a split-block bloom filter. The top half of a hash picks a block,
// and the bottom half one bit in each of its words:
//
//	| word 0 | word 1 | … | word 7 | word 0 | …      32 bits each, little-endian
//	|<----------- block 0 -------->|<- block 1 …
//
// Probes are safe for concurrent use while nothing is inserted.
type Bloom struct{ blocks []block }

type block [8]uint32

const (
	blockBytes = 32
	maxBlocks  = 128 << 20 / blockBytes // the most that parquet-cpp reads
)

var salt = block{0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31}

// NewBloom returns an empty filter that errs at no more than the given rate
// once it holds that many distinct values. Its size is a power of two, as some
// readers demand, and at most 128 MiB.
func NewBloom(distinct int64, rate float64) *Bloom {
	n := 1
	for n < maxBlocks && falsePositiveRate(float64(distinct)/float64(n)) > rate {
		n *= 2
	}
	return &Bloom{make([]block, n)}
}

// falsePositiveRate averages over the loads of blocks, which are Poisson.
func falsePositiveRate(meanLoad float64) float64 {
	if meanLoad > 200 {
		return 1
	}
	rate, chance, unset := 0.0, math.Exp(-meanLoad), 1.0
	for load := 1.0; load < 2*meanLoad+32; load++ {
		chance *= meanLoad / load
		unset *= 31.0 / 32
		rate += chance * math.Pow(1-unset, 8)
	}
	return rate
}

// LoadBloom returns the filter that a file holds, and keeps bitset. A kind of
// filter that it does not know is an ErrUnsupported, and damage an ErrFormat.
func LoadBloom(header *format.BloomFilterHeader, bitset []byte) (*Bloom, error) {
	if header.Algorithm != format.BloomSplitBlock || header.Hash != format.BloomXXHash || header.Compression != format.BloomUncompressed {
		return nil, fault.Unsupported("the bloom filter's algorithm, hash or compression is unknown")
	}
	if int(header.NumBytes) != len(bitset) || len(bitset) == 0 || len(bitset)%blockBytes != 0 {
		return nil, fault.Format("the bloom filter claims %d bytes and has %d, which must be whole blocks of %d", header.NumBytes, len(bitset), blockBytes)
	}
	b := &Bloom{cast.Slice[block](bitset)}
	for i := range b.blocks {
		if !b.blocks[i].plausible() {
			return nil, fault.Format("block %d of the bloom filter has bits in only some of its words", i)
		}
	}
	return b, nil
}

// plausible relies on every insertion setting a bit in every word.
func (k *block) plausible() bool {
	return min(k[0], k[1], k[2], k[3], k[4], k[5], k[6], k[7]) != 0 || *k == block{}
}

// Header returns what precedes Bytes in a file.
func (b *Bloom) Header() format.BloomFilterHeader {
	return format.BloomFilterHeader{
		NumBytes:  int32(len(b.blocks) * blockBytes),
		Algorithm: format.BloomSplitBlock, Hash: format.BloomXXHash, Compression: format.BloomUncompressed,
	}
}

// Bytes returns the filter's own bitset, not a copy.
func (b *Bloom) Bytes() []byte { return cast.Bytes(b.blocks) }

// Empty reports whether nothing was inserted.
func (b *Bloom) Empty() bool {
	for i := range b.blocks {
		if b.blocks[i][0] != 0 {
			return false
		}
	}
	return true
}

func (b *Bloom) blockOf(hash uint64) *block { return &b.blocks[(hash>>32)*uint64(len(b.blocks))>>32] }

// Insert adds values by their hashes.
func (b *Bloom) Insert(hashes ...uint64) {
	for _, hash := range hashes {
		k, x := b.blockOf(hash), uint32(hash)
		k[0] |= 1 << (x * salt[0] >> 27)
		k[1] |= 1 << (x * salt[1] >> 27)
		k[2] |= 1 << (x * salt[2] >> 27)
		k[3] |= 1 << (x * salt[3] >> 27)
		k[4] |= 1 << (x * salt[4] >> 27)
		k[5] |= 1 << (x * salt[5] >> 27)
		k[6] |= 1 << (x * salt[6] >> 27)
		k[7] |= 1 << (x * salt[7] >> 27)
	}
}

// MayContain is false only if the hash was never inserted.
func (b *Bloom) MayContain(hash uint64) bool {
	for i, word := range b.blockOf(hash) {
		if word>>(uint32(hash)*salt[i]>>27)&1 == 0 {
			return false
		}
	}
	return true
}

// Shrink halves the filter for as long as it errs at no more than the rate. So
// a writer can size it by the number of values, and not count distinct ones.
func (b *Bloom) Shrink(rate float64) {
	for len(b.blocks)%2 == 0 {
		// Neighbours hold the hashes that half as many blocks would put together.
		half, errs := make([]block, len(b.blocks)/2), 0.0
		for i := range half {
			chance := 1.0
			for w := range half[i] {
				half[i][w] = b.blocks[2*i][w] | b.blocks[2*i+1][w]
				chance *= float64(bits.OnesCount32(half[i][w])) / 32
			}
			errs += chance
		}
		if errs > rate*float64(len(half)) {
			return
		}
		b.blocks = half
	}
}

// Hash returns the hash of one PLAIN value, given without a length prefix.
func Hash(value []byte) uint64 { return xxhash.Sum64(value) }

// AppendHashes appends the hash of each of a leaf's PLAIN values. Booleans have
// none.
func AppendHashes(dst []uint64, leaf *format.Node, plain []byte) []uint64 {
	prefixed, width := leaf.Type.Value == format.ByteArray, leaf.Width()
	for len(plain) > 0 && (prefixed || width > 0) {
		var value []byte
		value, plain = cut(plain, prefixed, width)
		dst = append(dst, xxhash.Sum64(value))
	}
	return dst
}
