package shred

import (
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/internal/kernels/vector"
	"github.com/chevron/chevron/thriftlite/format"
)

// Every definition level starts as the highest, and is lowered where a null or
// an empty list ends its path. So the highest levels are the selected rows.

// dropNulls ends the paths of the selected rows that are null in data.
func (s *Shredder) dropNulls(data arrow.ArrayData, node *format.Node) error {
	present, from := validity(data), 0
	switch {
	case arrays.Storage(data.DataType()).ID() == arrow.NULL:
		present = filled(&s.present, bitmap.Size(s.rows.n), 0)
	case present == nil:
		return nil
	case s.rows.isRange():
		from = s.rows.from
	default:
		present = s.rows.bits(&s.present, present)
	}
	n := bitmap.Count(present, from, s.rows.n)
	if n == s.rows.n {
		return nil
	}
	if node.RepetitionType.Value != format.Nullable {
		return fault.Unsupported("the field %q is not nullable, and holds a null", node.Name)
	}
	s.lower(present, from, node.MaxDef-1)
	s.rows.keep(present, from, n)
	return nil
}

// lower gives a level to the selected rows whose bits are clear.
func (s *Shredder) lower(present []byte, from int, level uint8) {
	p := &s.piece
	if p.Def == nil && p.Defined == nil && s.rows.isRange() && level+1 == s.maxDef {
		if level == 0 {
			p.Defined, p.DefinedFrom = present, from
		} else {
			p.Def = sized(&s.def[0], p.Levels)
			bitmap.Levels(p.Def, present, from, level)
		}
		return
	}
	def, size := s.definitions(), bitmap.Size(p.Levels)
	selected, kept, own := sized(&s.selected, size), sized(&s.kept, size), sized(&s.aligned, size)
	bitmap.AtLeast(selected, def, s.maxDef)
	bitmap.Copy(own, 0, present, from, s.rows.n)
	bitmap.Deposit(kept, 0, own, selected, 0, p.Levels)
	bitmap.AndNot(selected, kept)
	for at := 0; at < len(def); at += 64 {
		for word := bitmap.Word(selected, at, min(64, len(def)-at)); word != 0; word &= word - 1 {
			def[at+bits.TrailingZeros64(word)] = level
		}
	}
}

// definitions writes out the definition levels, and returns them.
func (s *Shredder) definitions() []uint8 {
	switch p := &s.piece; {
	case p.Defined != nil:
		p.Def = sized(&s.def[0], p.Levels)
		bitmap.Levels(p.Def, p.Defined, p.DefinedFrom, 0)
		p.Defined = nil
	case p.Def == nil:
		p.Def = filled(&s.def[0], p.Levels, s.maxDef)
	}
	return s.piece.Def
}

// filled returns a scratch buffer with n copies of a byte.
func filled(scratch *[]uint8, n int, value uint8) []uint8 {
	dst := sized(scratch, n)
	vector.Fill(dst, []byte{value})
	return dst
}
