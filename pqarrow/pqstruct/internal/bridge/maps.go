package bridge

import (
	"cmp"
	"reflect"
	"strings"
)

// A mapAccess moves the pairs of one type of map to and from two slabs.
type mapAccess interface {
	// make sets a map to the pairs in a range of the slabs. The last of equal keys wins.
	make(at, keys, values address, from, to int)
	// list copies a map's pairs into the slabs, from an index on, and ends before another.
	list(at, keys, values address, from, to int)
	length(at address) int
}

// mapAccessOf needs no reflection for the usual keys and values. To the runtime, maps
// are alike if their keys hash alike and their pairs have the same size, alignment and
// pointers. So one instance of typedMap serves all types of those shapes.
func mapAccessOf(t reflect.Type) mapAccess {
	switch key := t.Key(); {
	case key.Kind() == reflect.String:
		return mapAccessBy[string](t)
	case isInteger(key) && key.Size() == 8:
		return mapAccessBy[uint64](t)
	case isInteger(key) && key.Size() == 4:
		return mapAccessBy[uint32](t)
	}
	return reflectedMap{t}
}

func isInteger(t reflect.Type) bool { return t.Kind() >= reflect.Int && t.Kind() <= reflect.Uintptr }

func mapAccessBy[K comparable](t reflect.Type) mapAccess {
	switch kind, size := t.Elem().Kind(), t.Elem().Size(); {
	case kind == reflect.String:
		return typedMap[K, string]{}
	case kind == reflect.Slice:
		return typedMap[K, sliceHeader]{}
	case kind == reflect.Pointer || kind == reflect.Map:
		return typedMap[K, address]{}
	case kind > reflect.Float64:
	case size == 8:
		return typedMap[K, uint64]{}
	case size == 4:
		return typedMap[K, uint32]{}
	case size == 2:
		return typedMap[K, uint16]{}
	case size == 1:
		return typedMap[K, uint8]{}
	}
	return reflectedMap{t}
}

type typedMap[K comparable, V any] struct{}

func (typedMap[K, V]) length(at address) int { return len(*valueAt[map[K]V](at, 0)) }

func (typedMap[K, V]) make(at, keys, values address, from, to int) {
	m := make(map[K]V, to-from)
	for i := from; i < to; i++ {
		m[*elementAt[K](keys, i)] = *elementAt[V](values, i)
	}
	*valueAt[map[K]V](at, 0) = m
}

func (typedMap[K, V]) list(at, keys, values address, from, to int) {
	for key, value := range *valueAt[map[K]V](at, 0) {
		if from == to {
			break
		}
		*elementAt[K](keys, from), *elementAt[V](values, from) = key, value
		from++
	}
}

// A reflectedMap is any other. Only reflection can reach the pairs of such a map.
type reflectedMap struct{ reflect.Type }

func (t reflectedMap) length(at address) int { return reflect.NewAt(t.Type, at).Elem().Len() }

func (t reflectedMap) pair(keys, values address, i int) (key, value reflect.Value) {
	return reflect.NewAt(t.Key(), element(keys, t.Key().Size(), i)).Elem(), reflect.NewAt(t.Elem(), element(values, t.Elem().Size(), i)).Elem()
}

func (t reflectedMap) make(at, keys, values address, from, to int) {
	m := reflect.MakeMapWithSize(t.Type, to-from)
	for i := from; i < to; i++ {
		m.SetMapIndex(t.pair(keys, values, i))
	}
	reflect.NewAt(t.Type, at).Elem().Set(m)
}

func (t reflectedMap) list(at, keys, values address, from, to int) {
	for pairs := reflect.NewAt(t.Type, at).Elem().MapRange(); from < to && pairs.Next(); from++ {
		key, value := t.pair(keys, values, from)
		key.SetIterKey(pairs)
		value.SetIterValue(pairs)
	}
}

// keyOrder compares keys, so that the same rows give the same file. It is nil for
// keys that are neither strings nor integers.
func keyOrder(t reflect.Type) func(a, b address) int {
	if t.Kind() == reflect.String {
		return func(a, b address) int { return strings.Compare(*valueAt[string](a, 0), *valueAt[string](b, 0)) }
	}
	if !isInteger(t) {
		return nil
	}
	layout := numberOf(t)
	return func(a, b address) int {
		x, _ := layout.loadInteger(a)
		y, _ := layout.loadInteger(b)
		if layout.class == unsigned {
			return cmp.Compare(uint64(x), uint64(y))
		}
		return cmp.Compare(x, y)
	}
}
