package encoding

// ALP stores a float as an integer that gives it back exactly, as
// integer * 10^factor * 10^-exponent. Floats without one are exceptions.
//
//	page:   | 0 | 0 | log2(vector size) | count, 4 bytes | an offset a vector, 4 bytes | vectors |
//	vector: | exponent | factor | exceptions, 2 bytes | least integer | width |
//	        | integers less the least, packed | exceptions' places, 2 bytes | exceptions |
//
// Offsets count from the first offset. The least integer is as wide as a float.

import (
	"encoding/binary"
	"math"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/cast"
)

const (
	alpHeaderSize = 7
	alpLogSize    = 10 // of the vectors that are written
)

// Throughout, F is a float and U the unsigned integer of its size.
type (
	float     interface{ float32 | float64 }
	floatBits interface{ uint32 | uint64 }
)

type alpDecoder[F float, U floatBits] struct {
	data       []byte // from the first offset
	logSize    int
	count, pos int // in values
	held       int // which vector scratch holds, or -1
	scratch    []U
}

func (d *alpDecoder[F, U]) Reset(data []byte) error {
	d.count, d.pos, d.held = 0, 0, -1
	if len(data) == 0 {
		return nil
	}
	if len(data) < alpHeaderSize {
		return errShort("ALP values")
	}
	logSize, count := data[2], int64(binary.LittleEndian.Uint32(data[3:]))
	switch {
	case data[0] != 0 || data[1] != 0:
		return fault.Unsupported("ALP mode %d with integer encoding %d is not supported", data[0], data[1])
	case logSize < 3 || logSize > 15:
		return fault.Format("an ALP vector cannot hold 2^%d values", logSize)
	case count > math.MaxInt32 || (count+1<<logSize-1)>>logSize*4 > int64(len(data)-alpHeaderSize):
		return fault.Format("%d bytes cannot hold %d ALP values", len(data), count)
	}
	d.data, d.logSize, d.count = data[alpHeaderSize:], int(logSize), int(count)
	return nil
}

func (d *alpDecoder[F, U]) Skip(n int) error {
	if n > d.count-d.pos {
		return errShort("ALP values")
	}
	d.pos += n
	return nil
}

// Decode writes whole vectors straight to dst, and parts of one through scratch.
func (d *alpDecoder[F, U]) Decode(dst []byte) error {
	out, pos := cast.Slice[U](dst), d.pos
	if err := d.Skip(len(out)); err != nil {
		return err
	}
	for n := 0; len(out) > 0; out, pos = out[n:], pos+n {
		index := pos >> d.logSize
		first := index << d.logSize
		n = min(1<<d.logSize, d.count-first)
		if pos == first && n <= len(out) {
			if err := d.decodeVector(out[:n], index); err != nil {
				return err
			}
			continue
		}
		if d.held != index {
			d.scratch, d.held = resize(d.scratch, n), index
			if err := d.decodeVector(d.scratch, index); err != nil {
				return err
			}
		}
		n = copy(out, d.scratch[pos-first:])
	}
	return nil
}

func (d *alpDecoder[F, U]) decodeVector(dst []U, index int) error {
	size := cast.Size[U]()
	offset := binary.LittleEndian.Uint32(d.data[4*index:])
	if int64(offset)+int64(5+size) > int64(len(d.data)) {
		return errShort("ALP values")
	}
	header, body := d.data[offset:], d.data[int(offset)+5+size:]
	powers, width := alpPowers{header[0], header[1]}, int(header[4+size])
	if powers.exponent > maxExponent[F]() || powers.factor > powers.exponent || width > 8*size {
		return fault.Format("an ALP vector cannot have exponent %d, factor %d and width %d", powers.exponent, powers.factor, width)
	}
	packed, exceptions := (len(dst)*width+7)/8, int(binary.LittleEndian.Uint16(header[2:]))
	if packed+exceptions*(2+size) > len(body) {
		return errShort("ALP values")
	}
	unpack(dst, body, width)
	least, scale := U(bitsAt(header, 32, 8*size)), scaleOf[F](powers)
	floats := cast.Slice[F](cast.Bytes(dst))
	for i, integer := range dst[:len(floats)] {
		floats[i] = F(signed(integer+least)) * scale.factor * scale.invExponent
	}
	return patch(dst, body[packed:][:2*exceptions], body[packed+2*exceptions:])
}

// patch puts exceptions in their places, as bits, so that a NaN keeps its payload.
func patch[U floatBits](dst []U, places, values []byte) error {
	size := cast.Size[U]()
	for ; len(places) > 0; places, values = places[2:], values[size:] {
		place := int(binary.LittleEndian.Uint16(places))
		if place >= len(dst) {
			return fault.Format("ALP exception %d is past its vector's %d values", place, len(dst))
		}
		copy(cast.Bytes(dst[place:]), values[:size])
	}
	return nil
}

// appendALP writes a page of floats, given as their bits.
func appendALP[F float, U floatBits](dst []byte, values []U, scratch *[]U, places *[]uint16) []byte {
	const size = 1 << alpLogSize
	dst = append(dst, 0, 0, alpLogSize)
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(values)))
	offsets, vectors := len(dst), (len(values)+size-1)/size
	dst, _ = extend(dst, 4*vectors)

	var room [alpCandidates]alpPowers
	candidates := nominate[F](room[:0], values)
	for i := range vectors {
		vector := values[i*size : min((i+1)*size, len(values))]
		powers := cheapest[F](candidates, vector)
		*scratch = resize(*scratch, len(vector))
		*places = toIntegers(*scratch, (*places)[:0], vector, scaleOf[F](powers))
		binary.LittleEndian.PutUint32(dst[offsets+4*i:], uint32(len(dst)-offsets))
		dst = appendVector(dst, powers, *scratch, *places, vector)
	}
	return dst
}

// appendVector writes the integers, and the values at places as exceptions.
func appendVector[U floatBits](dst []byte, powers alpPowers, integers []U, places []uint16, values []U) []byte {
	least := int64(math.MaxInt64)
	for _, integer := range integers {
		least = min(least, signed(integer))
	}
	width := rebase(integers, U(least))
	dst = append(dst, powers.exponent, powers.factor)
	dst = binary.LittleEndian.AppendUint16(dst, uint16(len(places)))
	dst = binary.LittleEndian.AppendUint64(dst, uint64(least))[:len(dst)+cast.Size[U]()]
	dst = append(dst, byte(width))
	dst = appendPacked(dst, integers, width, 8)[:len(dst)+(len(integers)*width+7)/8]
	dst = append(dst, cast.Bytes(places)...)
	for _, place := range places {
		dst = append(dst, cast.Bytes(values[place:place+1])...)
	}
	return dst
}
