package snappy

import (
	"encoding/binary"
	"slices"
	"testing"

	reference "github.com/klauspost/compress/snappy"

	"github.com/chevron/chevron/internal/testkit/guard"
)

// randomElements returns elements of every kind, and the size that they give.
func randomElements(a *guard.Arena, count int) (src []byte, size int) {
	for range count {
		n := 1 + a.IntN([]int{8, 64, 64}[a.IntN(3)])
		offset := 1 + a.IntN(min(max(size, 1), []int{20, 70, 2047}[a.IntN(3)]))
		switch kind := a.IntN(9); {
		case size == 0 || kind == 0:
			n, field := n*(1+a.IntN(4)), 1+a.IntN(4)
			src = append(append(src, byte(59+field)<<2), binary.LittleEndian.AppendUint32(nil, uint32(n-1))[:field]...)
			src, size = append(src, guard.Random[byte](a, n)...), size+n
			continue
		case kind < 4:
			n = min(n, 60)
			src = append(append(src, byte(n-1)<<2), guard.Random[byte](a, n)...)
		case kind < 6:
			n = 4 + n%8
			src = append(src, byte(offset>>8<<5|(n-4)<<2|1), byte(offset))
		case kind < 8:
			src = binary.LittleEndian.AppendUint16(append(src, byte(n-1)<<2|2), uint16(offset))
		default:
			src = binary.LittleEndian.AppendUint32(append(src, byte(n-1)<<2|3), uint32(offset))
		}
		size += n
	}
	return src, size
}

func TestDecodeAgreesWithAnotherDecoder(t *testing.T) {
	guard.Run(t, &useAVX2, func(t *testing.T, a *guard.Arena) {
		accepted, refused := 0, 0
		for turn := range 3000 {
			src, size := randomElements(a, 1+turn%120)
			switch turn % 6 {
			case 0, 1:
				src[a.IntN(len(src))] = byte(a.IntN(256) * (turn % 2))
			case 2:
				src = src[:a.IntN(len(src))]
			case 3:
				size = max(size+a.IntN(200)-100, 0)
			}
			want, err := reference.DecodeStrict(nil, slices.Concat(binary.AppendUvarint(nil, uint64(size)), src))
			got := guard.Garbage[byte](a, size)
			switch ok := Decode(got, guard.Copy(a, src)); {
			case ok != (err == nil):
				t.Fatalf("Decode(%x) to %d bytes = %t, but the other decoder says %v", src, size, ok, err)
			case ok:
				guard.Same(t, want, got, src)
				accepted++
			default:
				refused++
			}
		}
		if min(accepted, refused) < 500 {
			t.Errorf("%d blocks were accepted and %d refused: too few of one", accepted, refused)
		}
	})
}

func TestTheStartOfABlockIsTheStartOfItsBytes(t *testing.T) {
	guard.Run(t, &useAVX2, func(t *testing.T, a *guard.Arena) {
		for turn := range 1000 {
			src, size := randomElements(a, 1+turn%120)
			block := append(binary.AppendUvarint(nil, uint64(size)), src...)
			want, err := reference.DecodeStrict(nil, block)
			if err != nil {
				t.Fatal(err)
			}
			got, isWhole := guard.Garbage[byte](a, a.IntN(size+1)), turn%2 == 0
			if !isWhole {
				block = block[:a.IntN(len(block))]
			}
			const longestCopy = 64
			n, claimed := DecodeStart(got, guard.Copy(a, block))
			if guard.Same(t, want[:n], got[:n], block); isWhole && (claimed != uint64(size) || n <= len(got)-longestCopy) {
				t.Fatalf("got %d of %d bytes, and the claim %d for %d", n, len(got), claimed, size)
			}
		}
	})
}

// Leaving the kernel costs as much as dozens of elements, and klauspost's encoder writes many such copies.
func TestTheKernelTakesCopiesFromOver64KiBBack(t *testing.T) {
	guard.Run(t, &useAVX2, func(t *testing.T, a *guard.Arena) {
		const before, copies, copyBytes = 100_000, 1000, 5
		var src []byte
		want := slices.Clone(guard.Random[byte](a, before))
		for range copies {
			offset, n := 1<<16+a.IntN(before-1<<16), 1+a.IntN(64)
			src = binary.LittleEndian.AppendUint32(append(src, byte(n-1)<<2|3), uint32(offset))
			want = append(want, want[len(want)-offset:][:n]...)
		}
		got := make([]byte, len(want))
		copy(got, want[:before])
		to, from := before, 0
		if useAVX2 {
			if to, from = decodeAVX2(got, src, to, from); from < (copies-20)*copyBytes {
				t.Errorf("the kernel stopped after %d of %d copies", from/copyBytes, copies)
			}
		}
		DecodeSome(got, src, to, from)
		guard.Same(t, want, got)
	})
}
