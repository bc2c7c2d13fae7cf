package encoding

// The RLE hybrid is a series of runs, each starting with a varint:
//
//	repeated: | count<<1      | the value, in ceil(width/8) bytes          |
//	packed:   | groups<<1 | 1 | 8*groups values of width bits, LSB first   |
//
// Nothing marks the end. The last packed run may be padded or cut short, and
// zeros may follow it, so a reader goes by the page's value count.

import (
	"encoding/binary"
	"math"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/kernels/vector"
)

// runs is a cursor over the hybrid.
type runs struct {
	data  []byte
	width int
	pos   int // of the next run's header

	left   int // values that remain in the current run
	packed bool
	bit    int    // position of a packed run's next value
	value  uint32 // of a repeated run
}

var errNoRun = fault.Format("the data ends before the page's last value")

// next makes sure that the current run has a value left.
func (r *runs) next() error {
	if r.left > 0 {
		return nil
	}
	return r.open()
}

// open moves to the next run that is not empty.
func (r *runs) open() error {
	if r.width == 0 {
		// Every value is zero, whatever the headers say.
		r.left = math.MaxInt32
		return nil
	}
	for r.left == 0 {
		header, size := binary.Uvarint(r.data[r.pos:])
		if size == 0 {
			return errNoRun
		}
		if size < 0 || header > math.MaxUint32 {
			return fault.Format("an RLE run is longer than 2^31 values")
		}
		body, count := r.pos+size, int(header>>1)
		room := len(r.data) - body
		r.packed = header&1 != 0
		if r.packed {
			size = int(min(int64(count)*int64(r.width), int64(room)))
			r.pos, r.bit, r.left = body+size, body*8, size*8/r.width
			continue
		}
		if size = (r.width + 7) / 8; size > room {
			return errNoRun
		}
		r.pos, r.left, r.value = body+size, count, uint32(bitsAt(r.data, body*8, size*8))
	}
	return nil
}

// advance moves n values along the current run.
func (r *runs) advance(n int) {
	r.left -= n
	r.bit += n * r.width
}

// shortHeader reads a header of one or two bytes, and returns where its run's
// body is. The header is negative if it is longer.
func shortHeader(data []byte, pos int) (header, body int) {
	low, high := int(data[pos]), int(int8(data[pos+1]))
	if low < 0x80 {
		return low, pos + 1
	}
	return low&0x7f | high<<7, pos + 2
}

// headroom is what the loops over whole runs need after a header's position:
// two bytes for the header and a word of the body.
const headroom = 10

func (r *runs) skip(n int) error {
	for n > 0 {
		if r.left == 0 && r.width > 0 {
			if n = r.skipWhole(n); n == 0 {
				break
			}
		}
		if err := r.next(); err != nil {
			return err
		}
		step := min(n, r.left)
		r.advance(step)
		n -= step
	}
	return nil
}

// skipWhole hops over runs while they fit in n values, and returns what is left of n.
func (r *runs) skipWhole(n int) int {
	data, pos, width := r.data, r.pos, r.width
	for pos+headroom <= len(data) {
		header, body := shortHeader(data, pos)
		count, size := header>>1, (width+7)>>3
		if header&1 != 0 {
			count, size = count*8, count*width
		}
		if uint(count) > uint(n) || body+size > len(data) {
			break
		}
		pos, n = body+size, n-count
	}
	r.pos = pos
	return n
}

// decodeRuns fills dst. A repeated value may exceed the width: callers check the range.
func decodeRuns[T uint8 | uint32](r *runs, dst []T) error {
	for len(dst) > 0 {
		if r.left == 0 && r.width > 0 {
			if dst = decodeWhole(r, dst); len(dst) == 0 {
				break
			}
		}
		if err := r.next(); err != nil {
			return err
		}
		n := min(len(dst), r.left)
		if r.packed {
			unpackAt(dst[:n], r.data, r.bit, r.width)
		} else {
			dst[0] = T(r.value)
			vector.Fill(cast.Bytes(dst[1:n]), cast.Bytes(dst[:1]))
		}
		r.advance(n)
		dst = dst[n:]
	}
	return nil
}

// decodeWhole decodes short runs while they fit in dst, and returns the rest of
// it. Most pages consist of such runs, so it keeps its state in registers, and
// fills past a run's end rather than stop at an exact count.
func decodeWhole[T uint8 | uint32](r *runs, dst []T) []T {
	const step, longRun = 32, 512 // in bytes
	written, read := expandRuns(dst, r.data[r.pos:], r.width)
	data, pos, width := r.data, r.pos+read, r.width
	dst = dst[written:]
	valueSize := (width + 7) >> 3
	valueMask := uint64(1)<<(8*valueSize) - 1
	for pos+headroom <= len(data) {
		header, body := shortHeader(data, pos)
		count := header >> 1
		if header&1 != 0 {
			if uint(count*8) > uint(len(dst)) || body+count*width > len(data) {
				break
			}
			unpack(dst[:count*8], data[body:], width)
			pos, dst = body+count*width, dst[count*8:]
			continue
		}
		raw, size := cast.Bytes(dst), count*cast.Size[T]()
		if uint(size) > longRun || size+step > len(raw) {
			break
		}
		word := load(data, body) & valueMask * (math.MaxUint64 / uint64(^T(0)))
		for i := 0; i < size; i += step {
			out := raw[i : i+step]
			store(out, 0, word)
			store(out, 8, word)
			store(out, 16, word)
			store(out, 24, word)
		}
		pos, dst = body+valueSize, dst[count:]
	}
	r.pos = pos
	return dst
}
