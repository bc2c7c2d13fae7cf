package rewrite

import (
	"encoding/binary"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/thriftlite/format"
)

// undoQuirks does what a read does for the input's writer, and would not do for us.
func (d *decoder) undoQuirks(w *levels) error {
	if d.node.Padded {
		d.dropPadding(w)
	}
	if d.node.Calendar != nil {
		return rebase(d.node, w.plain)
	}
	return nil
}

// dropPadding removes the levels that continue a list which they are not inside. DuckDB
// gives a null array one for each item that it would have had.
func (d *decoder) dropPadding(w *levels) {
	var inside [format.MaxLevel + 1]uint8 // by repetition level, the least definition level
	for node := d.source.Leaf; node.Parent != nil; node = node.Parent {
		if node.RepetitionType.Value == format.Repeated {
			inside[node.MaxRep] = node.MaxDef
		}
	}
	kept := 0
	for i, rep := range w.rep {
		if w.def[i] >= inside[rep] {
			w.rep[kept], w.def[kept] = rep, w.def[i]
			kept++
		}
	}
	d.wasPadded = d.wasPadded || kept < len(w.rep)
	w.rep, w.def = w.rep[:kept], w.def[:kept]
}

const secondsPerDay = int64(24 * time.Hour / time.Second)

// rebase converts dates or timestamps from Spark's legacy calendar, in place.
func rebase(leaf *schema.Node, plain []byte) error {
	switch leaf.Source.Type.Value {
	case format.Int32:
		return shiftEach(leaf.Calendar, cast.Slice[int32](plain), 1, secondsPerDay)
	case format.Int64:
		unit := leaf.Stored.(*arrow.TimestampType).Unit
		return shiftEach(leaf.Calendar, cast.Slice[int64](plain), int64(time.Second/unit.Multiplier()), 1)
	}
	// INT96 is the nanoseconds of the day, and then its Julian number.
	const julianEpoch, nanosPerDay = 2_440_588, int64(24 * time.Hour)
	for ; len(plain) > 0; plain = plain[12:] {
		nanos, day := int64(binary.LittleEndian.Uint64(plain)), int64(int32(binary.LittleEndian.Uint32(plain[8:])))
		shift, err := leaf.Calendar.Shift((day-julianEpoch)*secondsPerDay + schema.FloorDivide(nanos, int64(time.Second)))
		if err != nil {
			return err
		}
		if shift != 0 {
			nanos += shift % secondsPerDay * int64(time.Second)
			carried := schema.FloorDivide(nanos, nanosPerDay)
			binary.LittleEndian.PutUint64(plain, uint64(nanos-carried*nanosPerDay))
			binary.LittleEndian.PutUint32(plain[8:], uint32(day+shift/secondsPerDay+carried))
		}
	}
	return nil
}

// shiftEach takes values of which so many ticks make so many seconds.
func shiftEach[T int32 | int64](calendar *schema.LegacyCalendar, values []T, ticks, seconds int64) error {
	for i, value := range values {
		shift, err := calendar.Shift(schema.FloorDivide(int64(value), ticks) * seconds)
		if err != nil {
			return err
		}
		values[i] += T(shift / seconds * ticks)
		if values[i] < value != (shift < 0) {
			return fault.Unsupported("the value %d leaves its type's range when it is rebased", value)
		}
	}
	return nil
}
