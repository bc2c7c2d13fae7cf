package encoding

// At width 1 the body of a packed run is a bitmap already, so these runs go to
// and from bitmaps without a value ever being unpacked.

import (
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/bitmap"
)

// decodeBits writes n values of width 1 to dst, from the bit at.
func (r *runs) decodeBits(dst []byte, at, n int) error {
	for end := at + n; at < end; at += n {
		if r.left == 0 && r.width > 0 {
			at = r.decodeWholeBits(dst, at, end)
		}
		if err := r.next(); err != nil {
			return err
		}
		switch n = min(end-at, r.left); {
		case r.packed:
			bitmap.Copy(dst, at, r.data, r.bit, n)
		case r.value > 1:
			return fault.Format("a run of single bits repeats the value %d", r.value)
		default:
			bitmap.Fill(dst, at, n, r.value == 1)
		}
		r.advance(n)
	}
	return nil
}

// decodeWholeBits decodes short runs a word at a time, while there is a word to
// spare before end, and returns the position that it reached.
func (r *runs) decodeWholeBits(dst []byte, at, end int) int {
	const longRun = 1024
	data, pos := r.data, r.pos
	partial := uint64(dst[at>>3]) & (1<<(at&7) - 1) // the bits before at in its byte
	for pos+headroom <= len(data) {
		header, body := shortHeader(data, pos)
		count, out, shift := header>>1, at>>3, uint(at&7)
		if header&1 != 0 {
			if uint(count-1) >= longRun/8 || at+count*8+64 > end || body+count+8 > len(data) {
				break
			}
			for i := 0; i < count; i += 8 {
				word := load(data, body+i)
				store(dst, out+i, partial|word<<shift)
				partial = word >> 1 >> (63 - shift)
			}
			pos, at = body+count, at+count*8
			partial = uint64(data[pos-1]) << shift >> 8
			continue
		}
		if uint(count) > longRun || at+count+64 > end || data[body] > 1 {
			break
		}
		fill := -uint64(data[body])
		partial |= fill << shift
		store(dst, out, partial)
		pos, at = body+1, at+count
		for i := out + 8; i < at>>3; i += 8 {
			store(dst, i, fill)
		}
		if at>>3 > out {
			partial = fill
		}
		partial &= 1<<(at&7) - 1
	}
	r.pos, dst[at>>3] = pos, byte(partial)
	return at
}

// appendBits appends the n bits of a bitmap that start at from, padded with zeros.
func appendBits(dst, src []byte, from, n int) []byte {
	dst, added := extend(dst, bitmap.Size(n))
	bitmap.Copy(added, 0, src, from, n)
	return dst
}
