package encode

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// plainValue returns the k-th of some values that differ in few bytes, or only in length.
func plainValue(k uint64, width int) []byte {
	value := binary.LittleEndian.AppendUint64(make([]byte, 0, 40), k/40)[:40]
	if width > 0 {
		return value[:width]
	}
	return append(binary.LittleEndian.AppendUint32(nil, uint32(k%40)), value[:k%40]...)
}

func TestDictionariesNumberValuesAsAMapDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var d dictionary
	for _, width := range []int{0, 1, 3, 4, 7, 8, 12, 15, 16, 32} {
		// Fibonacci numbers are the strides that the first multiplier spreads worst.
		for _, stride := range []uint64{1, 40, 40 * 832_040} {
			d.release()
			d.width = width
			var (
				want, got []uint32
				entries   []byte
				numbers   = map[string]uint32{}
			)
			for _, n := range []int{0, 1, 3000, 2, 3000} {
				var plain []byte
				for range n {
					value := plainValue(random.Uint64N(2000)*stride, width)
					if _, ok := numbers[string(value)]; !ok {
						numbers[string(value)], entries = uint32(len(numbers)), append(entries, value...)
					}
					want, plain = append(want, numbers[string(value)]), append(plain, value...)
				}
				got = d.appendIndices(got, plain, n)
				if !slices.Equal(plain, d.appendValues(nil, got[len(got)-n:])) {
					t.Fatalf("width %d, stride %d: the indices stand for other values", width, stride)
				}
			}
			if !slices.Equal(want, got) || !slices.Equal(entries, d.plain) {
				t.Errorf("width %d, stride %d (-want +got):\n%s%s", width, stride, cmp.Diff(want, got), cmp.Diff(entries, d.plain))
			}
		}
	}
}
