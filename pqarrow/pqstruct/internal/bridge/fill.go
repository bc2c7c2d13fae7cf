package bridge

import (
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
)

// A column is a node that is bound to an array. It is safe for concurrent use.
type column struct {
	// fill sets the values in the slots, which must be zero, from a row on. All that
	// it allocates for one node is one slab, which those values share.
	fill func(s *scratch, from int, to slots) *valueError
	// owned returns how many bytes fill allocates for some rows. It is nil for none.
	owned func(from, to int) int
	// verbatim is set if no row is null, and the rows are laid out as Go's values.
	verbatim []byte
}

func (c column) ownedBy(from, to int) int {
	if c.owned == nil {
		return 0
	}
	return c.owned(from, to)
}

// slabBytes is the most that a row shares with its neighbours in one field, counting
// all that the slabs refer to in turn.
const slabBytes = 16 << 10

// inSmallSlabs has c fill no more rows at a time than may share their memory.
func (c column) inSmallSlabs() column {
	if c.owned == nil {
		return c
	}
	return column{owned: c.owned, fill: func(s *scratch, from int, to slots) *valueError {
		for done := 0; done < len(to.bases); {
			n := len(to.bases) - done
			for bytes := c.owned(from+done, from+done+n); bytes > slabBytes && n > 1; bytes = c.owned(from+done, from+done+n) {
				n = max(n/(bytes/slabBytes+1), 1)
			}
			if err := c.fill(s, from+done, to.slice(done, done+n)); err != nil {
				return err.after(done)
			}
			done += n
		}
		return nil
	}}
}

// A binding ties a plan to one batch.
type binding struct {
	*Decoder
	made []arrow.ArrayData
}

func (b *binding) bind(n *node, src source) (c column, err error) {
	if n.kind == convertedKind && (n.inner.kind == pointerKind || n.inner.kind == flaggedKind) {
		c, err = b.bind(n.inner, src) // the user's function is told of nulls
		return n.convertedColumn(c), err
	}
	if !n.sharesEntries(src) {
		src, err = b.dense(src)
		if err != nil {
			return c, placeAt(n.path, err)
		}
	}
	if src.layout.ID() == arrow.NULL {
		nothing := column{fill: func(*scratch, int, slots) *valueError { return nil }}
		return b.skippingNulls(n, nothing, make([]byte, src.Len()/8+1), 0), nil
	}
	c, err = b.bindValues(n, src)
	if validity := src.validity(); validity != nil {
		c = b.skippingNulls(n, c, validity, src.Offset())
	}
	return c, err
}

// skippingNulls keeps the slots of null rows from a column. The first row has a bit of validity.
func (b *binding) skippingNulls(n *node, values column, validity []byte, bit int) column {
	refused := b.Strict && !n.holdsNull()
	return column{owned: values.owned, fill: func(s *scratch, from int, to slots) *valueError {
		present := s.push(len(to.bases))
		defer s.pop(present)
		for i, base := range to.bases {
			if !isSet(validity, bit+from+i) {
				if refused && base != nil {
					return n.failure(i, errNull)
				}
				base = nil
			}
			present[i] = base
		}
		return values.fill(s, from, slots{present, to.offset})
	}}
}

// holdsNull reports whether the zero value stands for a null.
func (n *node) holdsNull() bool {
	switch n.goType.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface:
		return true
	}
	return n.kind == flaggedKind || n.kind == optionalKind
}

// bindValues returns a column that is given no slots for nulls.
func (b *binding) bindValues(n *node, src source) (column, error) {
	switch n.kind {
	case boolKind:
		return n.bindBooleans(src)
	case numberKind:
		return n.bindNumbers(src)
	case stringKind, bytesKind, fixedKind:
		return b.bindBytes(n, src)
	case instantKind:
		return n.bindInstants(src)
	case arrowKind:
		return n.bindArrowStructs(src)
	case structKind:
		return b.bindStruct(n, src)
	case sliceKind, arrayKind, mapKind:
		return b.bindList(n, src)
	}
	inner, err := b.bindValues(n.inner, src)
	switch n.kind {
	case pointerKind:
		return n.pointerColumn(inner), err
	case embeddedKind:
		return n.embeddedColumn(inner), err
	case flaggedKind:
		return n.flaggedColumn(inner), err
	case convertedKind:
		return n.convertedColumn(inner), err
	}
	return inner, err
}

// eachValue is for the rarer leaves, which can afford a call for each value.
func (n *node) eachValue(set func(row int, at address) error) column {
	return column{fill: func(_ *scratch, from int, to slots) *valueError {
		for i, base := range to.bases {
			if base == nil {
				continue
			}
			if err := set(from+i, advance(base, to.offset)); err != nil {
				return n.failure(i, err)
			}
		}
		return nil
	}}
}

func (b *binding) release() { arrays.ReleaseAll(b.made) }
