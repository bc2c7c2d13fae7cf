package assemble

import (
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/internal/kernels/vector"
)

const (
	// windowSize is the most levels that are handled at a time.
	windowSize = 4096
	windowBits = windowSize/8 + 8

	// fairSample is how many rows tell the size of the rest. An eighth as many do if they
	// are large, as growing then costs more than a wrong guess.
	fairSample, largeSample = 256, 64 << 10
)

// A draft is a piece in the making. It lasts for one read, so a scan needs as
// many as it has threads, however many columns it has.
type draft struct {
	progress
	output
	layers []layerDraft
	scratch
}

type progress struct {
	mem    memory.Allocator
	wanted int // rows
	rows   int // so far, with those of the window in hand
	budget int // bytes at which to stop
	limit  int // bytes at which to fail
}

// output is the leaf's array so far.
type output struct {
	slots    int
	values   *memory.Buffer   // fixed-width values, bits, offsets, views or indices
	data     *memory.Buffer   // the bytes that offsets count in, or nil
	borrowed []*memory.Buffer // what views point into
	held     int              // bytes in borrowed
	spill    *draft           // an indexed column's values from plain pages
}

type scratch struct {
	def, keptRep, keptDef   [windowSize]uint8
	present, keep, rowMask  [windowBits]byte
	slotMask, itemMask, tmp [windowBits]byte
	positions               [windowSize + 64]int32
	indices, picked         [windowSize]uint32
	spans, slotSpans        [windowSize]vector.Span
	raw, chosen, dense      []byte
}

var drafts = sync.Pool{New: func() any { return new(draft) }}

func newDraft(mem memory.Allocator, rows, budget int) *draft {
	d := drafts.Get().(*draft)
	d.progress = progress{mem: mem, wanted: rows, budget: budget}
	d.output = output{values: memory.NewResizableBuffer(mem)}
	d.layers = d.layers[:0]
	return d
}

func (d *draft) release() {
	release(d.values, d.data)
	memory.ReleaseBuffers(d.borrowed)
	if d.spill != nil {
		d.spill.release()
	}
	d.progress, d.output = progress{}, output{}
	drafts.Put(d)
}

// size returns about how many bytes the piece has.
func (d *draft) size() int {
	size := d.values.Len() + len(bytesOf(d.data)) + d.held
	for i := range d.layers {
		size += len(d.layers[i].valid) + 4*len(d.layers[i].offsets)
	}
	if d.spill != nil {
		size += d.spill.size()
	}
	return size
}

// affordable returns how many of the next n values the budget has room for. One
// is always allowed, so that any row can be read.
func (d *draft) affordable(v values, n int) int {
	// Going a little over spares a tail of ever smaller windows.
	return max(v.fit(n, max(d.budget-d.size(), d.budget/16)), 1)
}

func (d *draft) read(v values, w window) error {
	err := v.read(d, w)
	d.slots += w.slots
	return err
}

// extend adds n bytes to one of the draft's buffers, and returns them. A buffer
// that must grow is sized for all the wanted rows, going by those so far.
func (d *draft) extend(b *memory.Buffer, n int) []byte {
	used := b.Len()
	if need := used + n; need > b.Cap() {
		b.Reserve(d.forecast(need, b == d.values && d.isFlat()))
	}
	b.ResizeNoShrink(used + n)
	return b.Bytes()[used:]
}

func (d *draft) isFlat() bool {
	for i := range d.layers {
		if d.layers[i].isList {
			return false
		}
	}
	return true
}

func (d *draft) forecast(need int, regular bool) int {
	if !regular && d.rows < min(fairSample, d.wanted) && (d.rows < fairSample/8 || need < largeSample) {
		return need + min(need, d.budget)
	}
	rest := float64(need) / float64(max(d.rows, 1)) * float64(d.wanted-d.rows)
	if !regular {
		rest += rest/16 + float64(need)/16
	}
	return need + int(min(rest, max(float64(d.budget-need), float64(need)/4)))
}

// extendBits makes room for n more bits after the draft's slots.
func (d *draft) extendBits(n int) []byte {
	d.extend(d.values, bitmap.Size(d.slots+n)-d.values.Len())
	return d.values.Bytes()
}

// finishLeaf returns the leaf's array. Valid has a bit for each slot, or is nil.
func (d *draft) finishLeaf(v values, valid []byte) (arrow.ArrayData, error) {
	validity, nulls := newValidity(d.mem, valid, 0, d.slots)
	defer release(validity)
	d.values, d.data = d.trim(d.values), d.trim(d.data)
	return v.finish(d, validity, nulls)
}

// trim replaces a buffer whose forecast was far too high.
func (d *draft) trim(b *memory.Buffer) *memory.Buffer {
	if b == nil || b.Cap() <= b.Len()+b.Len()/2+windowSize {
		return b
	}
	defer b.Release()
	return newCopy(d.mem, b.Bytes())
}

func (d *draft) newArray(dt arrow.DataType, nulls int, buffers ...*memory.Buffer) *array.Data {
	return array.NewData(dt, d.slots, buffers, nil, nulls, 0)
}

// sized returns n bytes of a scratch buffer, whose contents are undefined.
func sized(buffer *[]byte, n int) []byte {
	if cap(*buffer) < n {
		*buffer = make([]byte, n)
	}
	return (*buffer)[:n]
}
