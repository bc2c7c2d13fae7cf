package encoding

// Values can be cut into the runs of hybrid.go in many ways, and this file
// chooses. All of a page is packed first, in one fast pass. Repeats are then
// found a word at a time, and a packed run is a mere copy of bits.

import (
	"encoding/binary"
	"math/bits"
)

// wordBits is how many bits a load yields from any bit position.
const wordBits = 56

// A cutter cuts packed values into runs.
type cutter struct {
	packed   []byte // followed by zeros: a group's worth, and two words
	n, width int
	least    int // the shortest repeated run that is no larger than its values
	runBits  int // the size of a repeated run of up to 63 values
}

// cutRuns replaces the n packed values in dst[start:] by the hybrid. They stay
// packed, in runs as long as can be, but where a repeated run is smaller.
func cutRuns(dst []byte, start, n, width int) []byte {
	dst = padTo(dst, len(dst)+width+16)
	c := cutter{packed: dst[start:], n: n, width: width, least: 8, runBits: 8 + (width+7)&^7}
	if width == 1 {
		c.least = 16
	}
	out := c.appendRuns(dst)
	return append(out[:start], out[len(dst):]...)
}

func (c *cutter) appendRuns(dst []byte) []byte {
	written := 0
	for start := c.findRun(0); start < c.n; {
		end := c.runEnd(start)
		if reach, pays := c.paysToInterrupt(start, end); !pays {
			start = c.findRun(start + max(8, (reach-start)&^7))
			continue
		}
		dst = c.appendPacked(dst, written, start)
		dst, written = c.appendRepeats(dst, start, end)
		start = c.findRun(written)
	}
	if written < c.n && c.runEnd(written) == c.n {
		return c.appendRepeated(dst, written, c.n)
	}
	return c.appendPacked(dst, written, c.n)
}

func (c *cutter) word(bit int) uint64 { return load(c.packed, bit>>3) >> (bit & 7) }

// findRun returns the first from+8k where a run may start, or n. Only there can
// a packed run end. Of wide values it compares just the first few.
func (c *cutter) findRun(from int) int {
	packed, width, last := c.packed, c.width, c.n-c.least
	pos, shift := from*width>>3, from*width&7
	mask := (uint64(1)<<min((c.least-1)*width, wordBits-width) - 1) << shift
	for ; from <= last; from, pos = from+8, pos+width {
		if word := load(packed, pos); (word^word>>(width&63))&mask == 0 {
			return from
		}
	}
	return c.n
}

// runEnd returns where the repeats of the value at from end.
func (c *cutter) runEnd(from int) int {
	for bit, end := from*c.width, (c.n-1)*c.width; bit < end; bit += wordBits {
		if changes := (c.word(bit) ^ c.word(bit+c.width)) << (64 - wordBits); changes != 0 {
			at := bit + bits.TrailingZeros64(changes) - (64 - wordBits)
			if c.width > 1 { // a division is slow, and most levels need none
				at /= c.width
			}
			return min(at+1, c.n)
		}
	}
	return c.n
}

// paysToInterrupt reports whether the repeats in [start, end), with any that
// follow directly, save the header that packing needs to resume. It also
// returns how far those repeats reach.
func (c *cutter) paysToInterrupt(start, end int) (reach int, pays bool) {
	if end-start < c.least {
		return end, false
	}
	for saved := (end-start)*c.width - c.runBits; saved < 8 && start > 0 && end < c.n; {
		next := c.runEnd(end)
		gain := (next-end)*c.width - c.runBits
		if gain < 0 {
			return end, false
		}
		saved, end = saved+gain, next
	}
	return end, true
}

// appendRepeats appends the repeated run [from, end) and those that follow it,
// and returns how far they reach. A few odd values between two long runs are
// cheaper as a run of their own than as a packed group.
func (c *cutter) appendRepeats(dst []byte, from, end int) ([]byte, int) {
	for {
		if dst, from = c.appendRepeated(dst, from, end), end; from == c.n {
			return dst, from
		}
		if end = c.runEnd(from); end-from >= c.least {
			continue
		}
		next := c.runEnd(end)
		if next-end < c.least || (next-from)*c.width < 2*c.runBits {
			return dst, from
		}
		dst, from, end = c.appendRepeated(dst, from, end), end, next
	}
}

func (c *cutter) appendRepeated(dst []byte, from, to int) []byte {
	return appendRepeatedRun(dst, uint32(c.word(from*c.width)&(1<<c.width-1)), to-from, c.width)
}

func appendRepeatedRun(dst []byte, value uint32, n, width int) []byte {
	dst = binary.AppendUvarint(dst, uint64(n)<<1)
	return binary.LittleEndian.AppendUint32(dst, value)[:len(dst)+(width+7)>>3]
}

// appendPacked appends the values in [from, to), if any, as whole groups.
func (c *cutter) appendPacked(dst []byte, from, to int) []byte {
	if from == to {
		return dst
	}
	groups, src, shift := (to-from+7)>>3, c.packed[from*c.width>>3:], from*c.width&7
	dst = binary.AppendUvarint(dst, uint64(groups)<<1|1)
	size := groups * c.width
	if shift == 0 {
		return append(dst, src[:size]...)
	}
	end := len(dst) + size
	for i := 0; i < size; i += 8 {
		dst = binary.LittleEndian.AppendUint64(dst, load(src, i)>>shift|uint64(src[i+8])<<((64-shift)&63))
	}
	return dst[:end]
}
