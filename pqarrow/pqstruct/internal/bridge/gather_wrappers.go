package bridge

import (
	"bytes"
	"reflect"
	"slices"
	"time"
)

// unwrapping builds a wrapper's values, without those that it says are null.
func (d *draft) unwrapping(n *node) builder {
	inner, unwrap := d.builderOf(n.inner), n.unwrapper()
	// Where no null can be stored, a zero that is optional is stored as a zero.
	refusesNull := !n.field.Nullable && n.kind != optionalKind
	if !n.field.Nullable && !refusesNull {
		return inner
	}
	return builder{finish: inner.finish, add: func(s *scratch, from slots) *valueError {
		present := s.push(len(from.bases))
		defer s.pop(present)
		offset := unwrap(present, from)
		for i := 0; refusesNull && i < len(present); i++ {
			if present[i] == nil && from.bases[i] != nil {
				return n.failure(i, errNil)
			}
		}
		return inner.add(s, slots{present, offset})
	}}
}

// unwrapper returns a function that sets the bases of the inner node's slots, and
// returns their offset.
func (n *node) unwrapper() func(bases []address, from slots) uintptr {
	if n.kind == pointerKind || n.kind == embeddedKind {
		return func(bases []address, from slots) uintptr {
			for i, base := range from.bases {
				if base != nil {
					base = *valueAt[address](base, from.offset)
				}
				bases[i] = base
			}
			return n.offset
		}
	}
	isNull := func(at address) bool { return !*valueAt[bool](at, n.offset) }
	if n.kind == optionalKind {
		isNull = zeroTest(n.goType)
	}
	return func(bases []address, from slots) uintptr {
		for i, base := range from.bases {
			if base != nil && isNull(advance(base, from.offset)) {
				base = nil
			}
			bases[i] = base
		}
		return from.offset
	}
}

// zeroTest returns the test for a type's zero value. Neither -0 nor an empty slice is
// one, so that they are read back as they were.
func zeroTest(t reflect.Type) func(at address) bool {
	switch kind := t.Kind(); {
	case kind == reflect.String:
		return func(at address) bool { return *valueAt[string](at, 0) == "" }
	case kind == reflect.Struct && t.ConvertibleTo(timeType):
		return func(at address) bool { return valueAt[time.Time](at, 0).IsZero() }
	case kind == reflect.Struct:
		var tests []func(at address) bool
		for f := range t.Fields() {
			if isZero := zeroTest(f.Type); f.Type.Size() > 0 {
				tests = append(tests, func(at address) bool { return isZero(advance(at, f.Offset)) })
			}
		}
		return func(at address) bool {
			return !slices.ContainsFunc(tests, func(isZero func(address) bool) bool { return !isZero(at) })
		}
	case kind == reflect.Array && t.Elem().Kind() > reflect.Complex128:
		isZero, size, length := zeroTest(t.Elem()), t.Elem().Size(), t.Len()
		return func(at address) bool {
			i := 0
			for i < length && isZero(element(at, size, i)) {
				i++
			}
			return i == length
		}
	case kind > reflect.Array:
		// The first word of a pointer, slice, map or interface is nil if the whole is.
		return func(at address) bool { return *valueAt[address](at, 0) == nil }
	}
	zero := make([]byte, t.Size())
	return func(at address) bool { return bytes.Equal(bytesAt(at, len(zero)), zero) }
}

func (d *draft) converted(n *node) builder {
	inner, slabs := d.builderOf(n.inner), slabsOf(n.inner.goType)
	return builder{finish: inner.finish, add: func(s *scratch, from slots) *valueError {
		stored := spread(s, from, slabs)
		defer s.pop(stored)
		for i, base := range from.bases {
			if base == nil {
				continue
			}
			if err := n.conversion.toStored(advance(base, from.offset), stored[i]); err != nil {
				return n.failure(i, err)
			}
		}
		return inner.add(s, slots{bases: stored})
	}}
}
