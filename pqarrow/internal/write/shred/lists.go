package shred

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/thriftlite/format"
)

// expand replaces the selected lists by their items.
func (s *Shredder) expand(data arrow.ArrayData, dt arrow.ListLikeType, items *format.Node) {
	lengths := s.measure(data, dt)
	total, empty := 0, 0
	for _, length := range lengths {
		total += length
		empty += 1 - min(length, 1)
	}
	levels := s.piece.Levels - len(lengths) + total + empty
	if s.fits(levels) {
		s.spreadLevels(levels, empty > 0, items)
		s.selectItems(total)
	}
}

// measure finds where the selected lists start, and returns their lengths.
func (s *Shredder) measure(data arrow.ArrayData, dt arrow.ListLikeType) []int {
	rows := s.rows.rows()
	starts, lengths := sized(&s.starts, len(rows)), sized(&s.lengths, len(rows))
	switch dt := dt.(type) {
	case *arrow.FixedSizeListType:
		for i, row := range rows {
			starts[i], lengths[i] = row*int(dt.Len()), int(dt.Len())
		}
	case *arrow.ListViewType:
		measureViews[int32](starts, lengths, data, rows)
	case *arrow.LargeListViewType:
		measureViews[int64](starts, lengths, data, rows)
	case *arrow.LargeListType:
		measureLists[int64](starts, lengths, data, rows)
	default:
		measureLists[int32](starts, lengths, data, rows)
	}
	return lengths
}

func measureLists[O int32 | int64](starts, lengths []int, data arrow.ArrayData, rows []int) {
	offsets := cast.Slice[O](arrays.Buffer(data, 1))
	for i, row := range rows {
		starts[i], lengths[i] = int(offsets[row]), int(offsets[row+1]-offsets[row])
	}
}

func measureViews[O int32 | int64](starts, lengths []int, data arrow.ArrayData, rows []int) {
	offsets, sizes := cast.Slice[O](arrays.Buffer(data, 1)), cast.Slice[O](arrays.Buffer(data, 2))
	for i, row := range rows {
		starts[i], lengths[i] = int(offsets[row]), int(sizes[row])
	}
}

// spreadLevels makes room for the items. The first item of a list takes over
// the list's repetition level.
func (s *Shredder) spreadLevels(levels int, anyEmpty bool, items *format.Node) {
	p := &s.piece
	if p.Rep == nil {
		p.Rep = filled(&s.rep[0], p.Levels, 0)
	}
	rep := filled(&s.rep[1], levels, items.MaxRep)
	if p.Def == nil && !anyEmpty {
		at := 0
		for i, length := range s.lengths {
			rep[at] = p.Rep[i]
			at += length
		}
	} else {
		def := filled(&s.def[1], levels, s.maxDef)
		spreadBoth(rep, def, p.Rep, s.definitions(), s.lengths, s.maxDef, items.MaxDef-1)
		p.Def, s.def[0], s.def[1] = def, s.def[1], s.def[0]
	}
	p.Rep, s.rep[0], s.rep[1] = rep, s.rep[1], s.rep[0]
	p.Levels = levels
}

// spreadBoth writes the first levels of each list. It has no branches, as nulls and empty
// lists come in no pattern.
func spreadBoth(rep, def, oldRep, oldDef []uint8, lengths []int, highest, emptyLevel uint8) {
	at, list, last := 0, 0, len(lengths)-1
	for i, level := range oldDef {
		isList := isZero(int(level ^ highest))
		length := lengths[min(list, last)] & -isList
		rep[at], def[at] = oldRep[i], level-(highest-emptyLevel)&uint8(-(isList&isZero(length)))
		at, list = at+length+isZero(length), list+isList
	}
}

// isZero returns 1 for 0, and 0 for a greater number.
func isZero(n int) int { return int(uint64(n-1) >> 63) }

// selectItems selects the items of the measured lists.
func (s *Shredder) selectItems(total int) {
	gaps, next := 0, s.starts[0]
	for i, start := range s.starts {
		gaps |= start ^ next
		next += s.lengths[i]
	}
	if gaps == 0 {
		s.rows.setRange(s.starts[0], total)
		return
	}
	rows := s.rows.setList(total)
	for i, start := range s.starts {
		for j := range s.lengths[i] {
			rows[j] = start + j
		}
		rows = rows[s.lengths[i]:]
	}
}
