package thriftlite

// The chunks in a footer differ in their values, but seldom in their shape:
// the field headers, the lengths, and which bytes end a varint. Bytes that agree
// with a known struct in all those bits are a struct of the same size, and
// comparing them takes a tenth of the time of walking them.
//
//	struct  16 c8 01 18 02 'a' 'b' 00
//	mask    ff 80 80 ff ff  00  00 ff

import "encoding/binary"

const (
	shapeWords = 32 // longer structs are always walked
	shapeCount = 16
	// Shapes only repay their learning on an input of this size.
	shapesFrom = 64 << 10

	// A match earns one credit. Without credit, structs are just walked for a while.
	missCost, fullCredit, walksAfterMisses = 2, 4 * shapeCount, 2048
)

type shape struct {
	size  int // 0 while unused
	next  int // the shape that followed this one last time
	words [shapeWords]struct{ mask, bits uint64 }
}

// shapes are those of the structs that a Reader has skipped lately.
type shapes struct {
	known        [shapeCount]shape
	last, oldest int
	debt, walks  int
}

// SkipStructs passes over a list's structs, one for each element of starts, and
// notes there where each begins, counted from the first. Opening a wide file is
// little else.
func (r *Reader) SkipStructs(starts []uint32) {
	if r.shapes == nil && len(r.buf)-r.pos >= shapesFrom {
		r.shapes = new(shapes)
	}
	first, s := r.pos, r.shapes
	for i := 0; i < len(starts) && r.err == nil; i++ {
		starts[i] = uint32(r.pos - first)
		switch {
		case s == nil || len(r.buf)-r.pos < 8*shapeWords:
			r.SkipStruct()
		case s.walks > 0:
			s.walks--
			r.SkipStruct()
		default:
			s.skip(r)
		}
	}
}

func (s *shapes) skip(r *Reader) {
	start, previous := r.pos, &s.known[s.last]
	ahead := (*[8 * shapeWords]byte)(r.buf[start:])
	for i := range shapeCount {
		if k := (previous.next + i) & (shapeCount - 1); s.known[k].matches(ahead) {
			r.pos += s.known[k].size
			previous.next, s.last, s.debt = k, k, max(s.debt-1, 0)
			return
		}
	}
	r.SkipStruct()
	if r.err == nil && r.pos-start <= len(ahead) {
		previous.next, s.last, s.oldest = s.oldest, s.oldest, (s.oldest+1)%shapeCount
		s.known[s.last].learn(ahead, r.pos-start)
	}
	s.debt += missCost
	if s.debt > fullCredit {
		s.debt, s.walks = 0, walksAfterMisses
	}
}

func (s *shape) matches(ahead *[8 * shapeWords]byte) bool {
	for i := 0; i < shapeWords && 8*i < s.size; i++ {
		if binary.LittleEndian.Uint64(ahead[8*i:])&s.words[i].mask != s.words[i].bits {
			return false
		}
	}
	return s.size > 0
}

// learn takes the shape of the struct in the first size bytes.
func (s *shape) learn(ahead *[8 * shapeWords]byte, size int) {
	var mask [8 * shapeWords]byte
	fill(mask[:size], 0xff)
	r := Reader{buf: ahead[:size]}
	if r.unmask(mask[:], Struct); r.err != nil {
		return
	}
	s.size = size
	for i := range s.words {
		s.words[i].mask = binary.LittleEndian.Uint64(mask[8*i:])
		s.words[i].bits = binary.LittleEndian.Uint64(ahead[8*i:]) & s.words[i].mask
	}
}

// unmask passes over a value, and clears the bits that its size does not depend on.
func (r *Reader) unmask(mask []byte, kind Type) {
	switch start := r.pos; kind {
	case I16, I32, I64:
		r.pos = pastVarint(r.buf, start)
		fill(mask[start:r.pos], 0x80)
	case Double:
		r.take(8)
		clear(mask[start:r.pos])
	case Binary:
		size := len(r.Binary())
		clear(mask[r.pos-size : r.pos])
	case List:
		for elem, size := r.listHeader(); size > 0; size-- {
			r.unmask(mask, elem)
		}
	case Struct:
		for f := r.Struct(); f.Next(); {
			if f.kind > boolFalse && f.take(f.kind) {
				r.unmask(mask, f.kind)
			}
		}
	default:
		r.skipValue(kind, 0)
	}
}

func fill(mask []byte, bits byte) {
	for i := range mask {
		mask[i] = bits
	}
}
