package diff

import (
	"bytes"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/fault"
)

// An equality reports whether row i of one array equals row j of another.
type equality func(i, j int) bool

func (equal equality) over(i, j, n int) bool {
	for k := range n {
		if !equal(i+k, j+k) {
			return false
		}
	}
	return true
}

// A matcher makes equalities, so that types are looked at once and not for each row. It
// keeps the error of a type that it cannot compare.
type matcher struct{ err error }

// equality takes arrays of one outline.
func (m *matcher) equality(a, b arrow.Array) equality {
	a, rowInA := unwrap(a)
	b, rowInB := unwrap(b)
	equal := m.valueEquality(a, b)
	return func(i, j int) bool {
		i, j = rowInA(i), rowInB(j)
		if i == null || j == null {
			return i == j
		}
		return equal(i, j)
	}
}

const null = -1

// unwrap returns the array inside any wrappers, and the way to each row there, or to null.
func unwrap(values arrow.Array) (arrow.Array, func(row int) int) {
	through := func(inner arrow.Array, at func(int) int) (arrow.Array, func(int) int) {
		inner, rowIn := unwrap(inner)
		return inner, func(row int) int {
			if values.IsNull(row) {
				return null
			}
			return rowIn(at(row))
		}
	}
	switch a := values.(type) {
	case array.ExtensionArray:
		return unwrap(a.Storage())
	case *array.Dictionary:
		return through(a.Dictionary(), a.GetValueIndex)
	case *array.RunEndEncoded:
		return through(a.Values(), a.GetPhysicalIndex)
	case *array.Null:
		return a, func(int) int { return null }
	}
	if values.NullN() == 0 {
		return values, func(row int) int { return row }
	}
	return values, func(row int) int {
		if values.IsNull(row) {
			return null
		}
		return row
	}
}

// valueEquality is for rows that are not null, of arrays without wrappers.
func (m *matcher) valueEquality(a, b arrow.Array) equality {
	switch x := a.(type) {
	case *array.Null:
		return nil
	case *array.Boolean:
		return equalValues(x.Value, b.(*array.Boolean).Value)
	case *array.Float16:
		y := b.(*array.Float16)
		return func(i, j int) bool { return x.Value(i) == y.Value(j) || x.Value(i).IsNaN() && y.Value(j).IsNaN() }
	case *array.Float32:
		return equalFloats(x.Value, b.(*array.Float32).Value)
	case *array.Float64:
		return equalFloats(x.Value, b.(*array.Float64).Value)
	case text:
		return equalValues(x.Value, b.(text).Value)
	case binary:
		y := b.(binary)
		return func(i, j int) bool { return bytes.Equal(x.Value(i), y.Value(j)) }
	case *array.Struct:
		return m.equalFields(x, b.(*array.Struct), comparablePairs(fieldsOf(x), fieldsOf(b)))
	case array.ListLike:
		return m.equalLists(x, b.(array.ListLike))
	}
	if _, fixed := a.DataType().(arrow.FixedWidthDataType); !fixed {
		m.err = fault.Unsupported("values of type %s cannot be compared", a.DataType())
	}
	return func(i, j int) bool { return equalIntegers(slotsOf(a, i, 1), slotsOf(b, j, 1)) }
}

type (
	text   interface{ Value(int) string }
	binary interface{ Value(int) []byte }
)

func fieldsOf(values arrow.Array) []arrow.Field { return values.DataType().(arrow.NestedType).Fields() }

func equalValues[T comparable](a, b func(int) T) equality {
	return func(i, j int) bool { return a(i) == b(j) }
}

func equalFloats[T float32 | float64](a, b func(int) T) equality {
	return func(i, j int) bool {
		x, y := float64(a(i)), float64(b(j))
		return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
	}
}

// equalIntegers takes little-endian ones. Only those of decimals differ in width.
func equalIntegers(a, b []byte) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	sign := byte(int8(a[len(a)-1]) >> 7)
	for _, high := range b[len(a):] {
		if high != sign {
			return false
		}
	}
	return bytes.Equal(a, b[:len(a)])
}

// slotsOf returns the bytes of n rows of a fixed width.
func slotsOf(values arrow.Array, from, n int) []byte {
	data := values.Data()
	width := data.DataType().(arrow.FixedWidthDataType).BitWidth() / 8
	return data.Buffers()[1].Bytes()[(data.Offset()+from)*width:][:n*width]
}

func (m *matcher) equalFields(a, b *array.Struct, pairs []pair) equality {
	fields := make([]equality, len(pairs))
	for k, p := range pairs {
		fields[k] = m.equality(a.Field(p.a), b.Field(p.b))
	}
	return func(i, j int) bool {
		for _, equal := range fields {
			if !equal(i, j) {
				return false
			}
		}
		return true
	}
}

func (m *matcher) equalLists(a, b array.ListLike) equality {
	var pairs []pair
	itemsA, itemsB := itemsOf(a.DataType()), itemsOf(b.DataType())
	for k := range itemsA {
		if sameOutline(itemsA[k], itemsB[k]) {
			pairs = append(pairs, pair{k, k})
		}
	}
	items := equality(func(int, int) bool { return true })
	if a.DataType().ID() == arrow.MAP {
		items = m.equalFields(a.ListValues().(*array.Struct), b.ListValues().(*array.Struct), pairs)
	} else if pairs != nil {
		items = m.equality(a.ListValues(), b.ListValues())
	}
	return func(i, j int) bool {
		fromA, toA := a.ValueOffsets(i)
		fromB, toB := b.ValueOffsets(j)
		return toA-fromA == toB-fromB && items.over(int(fromA), int(fromB), int(toA-fromA))
	}
}
