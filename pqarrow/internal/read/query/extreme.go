package query

import (
	"bytes"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/kernels/vector"
	"github.com/chevron/chevron/pqarrow/internal/read/eval"
)

// An Extreme finds the least or the greatest of a type's values. NaN wins only
// where there is nothing else, and both zeros count as +0, so that bounds and
// rows give the same answer. It is for one goroutine.
type Extreme struct {
	*eval.Domain
	greatest     bool
	best         []byte // a key, or nil
	sawNaN       bool
	lowest, top  string // the keys that are not NaN
	key, scratch []byte
	valid        []byte
}

// NewExtreme returns an error for a type that has no order.
func NewExtreme(dt arrow.DataType, greatest bool) (*Extreme, error) {
	e := &Extreme{Domain: eval.TypeDomain(dt), greatest: greatest, key: []byte{}}
	from, to := e.Ordinary()
	e.lowest, e.top = from.Key, to.Key
	return e, e.CheckOrdered()
}

// Add takes the rows of an array that are not null.
func (e *Extreme) Add(data arrow.ArrayData) {
	n := data.Len()
	if e.Class == eval.Opaque || n == 0 {
		return
	}
	e.valid = slices.Grow(e.valid[:0], bitmap.Size(n))[:bitmap.Size(n)]
	valid := e.valid
	if bitmap.Fill(valid, 0, n, true); eval.HasNulls(data) {
		bitmap.Copy(valid, 0, data.Buffers()[0].Bytes(), data.Offset(), n)
	}
	if bitmap.Count(valid, 0, n) == 0 {
		return
	}
	switch {
	case e.Class == eval.FloatClass && e.Width == 4:
		addFloats(e, dense[float32](e, data, valid))
	case e.Class == eval.FloatClass && e.Width == 8:
		addFloats(e, dense[float64](e, data, valid))
	case e.Class == eval.SignedClass && e.Width == 4:
		addIntegers(e, dense[int32](e, data, valid))
	case e.Class == eval.SignedClass && e.Width == 8:
		addIntegers(e, dense[int64](e, data, valid))
	default:
		values := eval.ValuesOf(data)
		for i := range n {
			if bitmap.Get(valid, i) {
				e.add(values.At(i))
			}
		}
	}
}

// AddNaN takes a NaN.
func (e *Extreme) AddNaN() { e.sawNaN = true }

func dense[T any](e *Extreme, data arrow.ArrayData, valid []byte) []T {
	slots := cast.Bytes(eval.Numbers[T](data, data.Len()))
	e.scratch = slices.Grow(e.scratch[:0], len(slots))[:len(slots)]
	n := vector.Compact(e.scratch, slots, valid, 0, e.Width)
	return cast.Slice[T](e.scratch)[:n]
}

func addIntegers[T int32 | int64](e *Extreme, values []T) {
	lo, hi := vector.MinMax(values)
	e.add(cast.Bytes([]T{lo}))
	e.add(cast.Bytes([]T{hi}))
}

func addFloats[T float32 | float64](e *Extreme, values []T) {
	lo, hi, nans := vector.MinMaxFloat(values)
	if nans == len(values) {
		e.AddNaN()
		return
	}
	e.add(cast.Bytes([]T{lo}))
	e.add(cast.Bytes([]T{hi}))
}

func (e *Extreme) add(value []byte) {
	e.key = e.AppendKey(e.key[:0], value)
	if e.Class == eval.FloatClass && (string(e.key) < e.lowest || string(e.key) >= e.top) {
		e.AddNaN()
	} else if e.beats(e.key) {
		e.best = bytes.Clone(e.key)
	}
}

func (e *Extreme) beats(key []byte) bool {
	order := bytes.Compare(key, e.best)
	return e.best == nil || order != 0 && order > 0 == e.greatest
}

// Improves reports whether adding the first value of an array would matter.
func (e *Extreme) Improves(data arrow.ArrayData) bool {
	return e.beats(e.AppendKey(nil, eval.ValuesOf(data).At(0)))
}

// Result returns the answer as one row in Go's memory, null if nothing was added.
func (e *Extreme) Result() arrow.Array {
	var value []byte
	switch {
	case e.best != nil:
		value = e.ValueOf(string(e.best))
	case e.sawNaN:
		value = quietNaNs[e.Width]
	default:
		return array.MakeFromData(arrays.Nulls(memory.NewGoAllocator(), e.DataType, 1))
	}
	if e.Class == eval.FloatClass && e.valueIsZero(value) {
		clear(value)
	}
	return e.ArrayOf(value)
}

func (e *Extreme) valueIsZero(float []byte) bool {
	var bits [1]uint64
	copy(cast.Bytes(bits[:]), float)
	return e.FloatValue(bits[0]) == 0
}

var quietNaNs = [...][]byte{2: {0, 0x7e}, 4: {0, 0, 0xc0, 0x7f}, 8: cast.Bytes([]float64{math.NaN()})}
