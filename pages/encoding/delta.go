package encoding

// DELTA_BINARY_PACKED stores the differences between integers. All sums wrap.
//
//	header: | values a block | miniblocks a block | value count | first value |
//	block:  | least difference | a width byte for each miniblock | miniblocks |
//
// The numbers are varints, zigzag where signed. A miniblock packs differences
// less the least one. The last is padded; any after it have a width but no body.

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/kernels/vector"
)

// deltas is a cursor over DELTA_BINARY_PACKED integers. It holds no memory of
// its own, whatever the header says, so a copy can look ahead.
type deltas[T uint32 | uint64] struct {
	data       []byte
	miniblocks int // in a block
	miniSize   int // values in a miniblock
	unopened   int // values after the current stretch
	pos        int // of the next miniblock or block
	widths     []byte
	last, step T

	// A stretch is one or more neighbouring miniblocks of one width. The first
	// value counts as a stretch of width 0.
	left, width, bit int
}

func errDeltas() error { return errShort("delta-encoded values") }

func (d *deltas[T]) reset(data []byte) error {
	*d = deltas[T]{data: data}
	if len(data) == 0 {
		return nil
	}
	var header [4]uint64
	for i := range header {
		value, size := binary.Uvarint(data[d.pos:])
		if size <= 0 {
			return fault.Format("the header of delta-encoded values is damaged")
		}
		header[i], d.pos = value, d.pos+size
	}
	blockSize, miniblocks, count := header[0], header[1], header[2]
	if count > math.MaxInt32 {
		return fault.Format("a page cannot hold %d delta-encoded values", count)
	}
	// The format asks for multiples of 32, but whole bytes are all that matters.
	if count > 1 && (blockSize > math.MaxInt32 || miniblocks == 0 || miniblocks > blockSize || blockSize%(8*miniblocks) != 0) {
		return fault.Format("a delta block of %d values cannot have %d miniblocks", blockSize, miniblocks)
	}
	if count > 1 {
		d.miniblocks, d.miniSize, d.unopened = int(miniblocks), int(blockSize/miniblocks), int(count-1)
	}
	d.left, d.last = int(min(count, 1)), T(header[3]>>1^-(header[3]&1))
	return nil
}

// open moves to the next stretch.
func (d *deltas[T]) open() error {
	if d.unopened == 0 {
		return errDeltas()
	}
	if len(d.widths) == 0 {
		least, size := binary.Varint(d.data[d.pos:])
		if size <= 0 || d.miniblocks > len(d.data)-d.pos-size {
			return errDeltas()
		}
		d.step, d.widths = T(least), d.data[d.pos+size:][:d.miniblocks]
		d.pos += size + d.miniblocks
	}
	// Up to 64 even for INT32, whose differences some writers do not wrap.
	width, n := d.widths[0], 1
	if width > 64 {
		return fault.Format("a delta miniblock cannot be %d bits wide", width)
	}
	for n < len(d.widths) && d.widths[n] == width && n*d.miniSize < d.unopened {
		n++
	}
	count, room := min(n*d.miniSize, d.unopened), int64(len(d.data)-d.pos)
	if int64(count)*int64(width) > room*8 {
		return errDeltas()
	}
	if int64(d.pos)+int64(count)*int64(width)/8 > mostPackedBytes {
		return errTooManyBits()
	}
	d.left, d.width, d.bit = count, int(width), d.pos*8
	d.pos += int(min(int64(n*d.miniSize/8)*int64(width), room))
	d.widths, d.unopened = d.widths[n:], d.unopened-count
	return nil
}

// decode unpacks differences straight into dst, and sums them a block at a time.
func (d *deltas[T]) decode(dst []T) error {
	for len(dst) > 0 {
		n := 0
		for n < len(dst) && (n == 0 || len(d.widths) > 0) {
			if d.left == 0 {
				if err := d.open(); err != nil {
					return err
				}
			}
			part := dst[n:][:min(d.left, len(dst)-n)]
			d.unpack(part)
			n += len(part)
		}
		d.last = vector.PrefixSum(dst[:n], d.step, d.last)
		dst = dst[n:]
	}
	return nil
}

func (d *deltas[T]) unpack(dst []T) {
	if d.width <= 8*cast.Size[T]() {
		unpackAt(dst, d.data, d.bit, d.width)
	} else {
		for i := range dst {
			dst[i] = T(bitsAt(d.data, d.bit+i*d.width, d.width))
		}
	}
	d.left -= len(dst)
	d.bit += len(dst) * d.width
}

// skip passes over n values. Its time follows their bytes, not their number.
func (d *deltas[T]) skip(n int, scratch *[]T) error {
	for n > 0 {
		if d.left == 0 {
			if err := d.open(); err != nil {
				return err
			}
		}
		count := min(n, d.left)
		if d.width == 0 {
			d.left -= count
			d.last += T(count) * d.step
		} else {
			count = min(count, stride)
			*scratch = resize(*scratch, count)
			d.unpack(*scratch)
			d.last = vector.PrefixSum(*scratch, d.step, d.last)
		}
		n -= count
	}
	return nil
}

// repeats returns how many of the next values are known to equal d.last. Only
// such values take no room, so only they could make a small page slow.
func (d *deltas[T]) repeats() int {
	if d.width != 0 || d.step != 0 {
		return 0
	}
	return d.left
}

// end returns where the bytes after the last value start.
func (d *deltas[T]) end() (int, error) {
	ahead := *d
	for ahead.unopened > 0 {
		if err := ahead.open(); err != nil {
			return 0, err
		}
	}
	return ahead.pos, nil
}

type deltaDecoder[T uint32 | uint64] struct {
	deltas  deltas[T]
	scratch []T
}

func (d *deltaDecoder[T]) Reset(data []byte) error { return d.deltas.reset(data) }
func (d *deltaDecoder[T]) Decode(dst []byte) error { return d.deltas.decode(cast.Slice[T](dst)) }
func (d *deltaDecoder[T]) Skip(n int) error        { return d.deltas.skip(n, &d.scratch) }

// appendDeltas writes blocks of 128 INT32 or 256 INT64 values, as parquet-cpp does.
func appendDeltas[T uint32 | uint64](dst []byte, values []T, scratch *[]T) []byte {
	const miniblocks = 4
	blockSize := 32 * cast.Size[T]()
	dst = binary.AppendUvarint(dst, uint64(blockSize))
	dst = append(dst, miniblocks)
	dst = binary.AppendUvarint(dst, uint64(len(values)))
	if len(values) == 0 {
		return append(dst, 0)
	}
	dst = binary.AppendVarint(dst, signed(values[0]))
	for ; len(values) > 1; values = values[len(*scratch):] {
		*scratch = resize(*scratch, min(blockSize, len(values)-1))
		block := *scratch
		least := differences(block, values)
		dst = binary.AppendVarint(dst, signed(least))
		widths := len(dst)
		dst = append(dst, 0, 0, 0, 0)
		for i := widths; len(block) > 0; i++ {
			mini := block[:min(blockSize/miniblocks, len(block))]
			width := rebase(mini, least)
			dst[i] = byte(width)
			dst = appendPacked(dst, mini, width, blockSize/miniblocks)
			block = block[len(mini):]
		}
	}
	return dst
}

// differences fills dst with the steps between values, and returns the least.
func differences[T uint32 | uint64](dst, values []T) T {
	least, previous := int64(math.MaxInt64), values[0]
	for i, value := range values[1:][:len(dst)] {
		dst[i] = value - previous
		least, previous = min(least, signed(value-previous)), value
	}
	return T(least)
}

// rebase subtracts base from the values, and returns the width that they then need.
func rebase[T uint32 | uint64](values []T, base T) int {
	var all T
	for i, value := range values {
		values[i] = value - base
		all |= value - base
	}
	return bits.Len64(uint64(all))
}

func signed[T uint32 | uint64](value T) int64 {
	if uint64(^T(0)) == math.MaxUint32 {
		return int64(int32(value))
	}
	return int64(value)
}
