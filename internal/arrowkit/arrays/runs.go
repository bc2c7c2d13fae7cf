package arrays

import (
	"bytes"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// EncodeRuns returns dense as runs of identical values, each as long as it can be.
func EncodeRuns(mem memory.Allocator, dense arrow.ArrayData, dt *arrow.RunEndEncodedType) (arrow.ArrayData, error) {
	if dense.Len() > maxRunEnd(dt) {
		return nil, ErrOverflow
	}
	var (
		starts, ends  []int32
		key, previous []byte
	)
	for i := range dense.Len() {
		key = AppendKey(key[:0], dense, i)
		if !bytes.Equal(key, previous) {
			starts, ends = append(starts, int32(i)), append(ends, 0)
			key, previous = previous, key
		}
		ends[len(ends)-1] = int32(i + 1)
	}

	d := &draft{mem: mem}
	defer d.release()
	d.omit()
	d.addRunEnds(ends, dt)
	if err := d.adopt(Take(mem, dense, starts)); err != nil {
		return nil, err
	}
	return d.finish(dt, dense.Len()), nil
}

func maxRunEnd(dt *arrow.RunEndEncodedType) int {
	if dt.RunEnds().ID() == arrow.INT16 {
		return math.MaxInt16
	}
	return math.MaxInt32
}

// addRunEnds adds the first child of a run-end encoded array.
func (d *draft) addRunEnds(ends []int32, dt *arrow.RunEndEncodedType) {
	child := &draft{mem: d.mem}
	defer child.release()
	child.omit()
	addIntegers(child, ends, byteWidth(dt.RunEnds()))
	d.children = append(d.children, child.finish(dt.RunEnds(), len(ends)))
}
