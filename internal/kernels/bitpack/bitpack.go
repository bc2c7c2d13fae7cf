// Package bitpack packs integers of a given width back to back, least
// significant bit first. Three values of width 3 lie so:
//
//	byte 0            byte 1
//	c c b b b a a a   0 0 0 0 0 0 0 c
//
// Eight values fill a whole number of bytes, so the work is done in groups of
// eight. Nothing here allocates, beyond growing a slice that is appended to, or
// touches memory past a slice's length. It imports only cast and cpu.
//
// Start at [Unpack32] and [Append32].
package bitpack

//go:generate go run -C ../asmgen . bitpack

// group is the number of values that always end on a byte boundary.
const group = 8

// wordBytes is the size of the loads and stores that move one value.
const wordBytes = 8

// maxWordWidth is the greatest width at which a value lies within the word that
// starts at its first byte.
const maxWordWidth = 57

// laneBytes is the size of the loads and stores of the AVX2 kernels.
const laneBytes = 16

type unsigned interface{ uint8 | uint32 | uint64 }

// packedSize is the number of bytes that hold n values.
func packedSize(n, width int) int { return (n*width + 7) / 8 }

// groupsWithin is how many groups of n values can be moved by a routine that
// touches slack bytes past each group, when there are size packed bytes.
func groupsWithin(n, size, width, slack int) int {
	groups := n / group
	if groups*width+slack <= size {
		return groups
	}
	return max(size-slack, 0) / width
}
