package bridge

import (
	"database/sql"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"time"
)

// A generator makes struct types, and values that they can store exactly.
type generator struct{ *rand.Rand }

// A shape is a type with the options of its tag, and a way to set a value of it.
type shape struct {
	reflect.Type
	options string
	parts   string // the other tags
	set     func(v reflect.Value)
}

func leaf[T any](options string, value func() T) shape {
	return shape{Type: reflect.TypeFor[T](), options: options, set: func(v reflect.Value) { v.Set(reflect.ValueOf(value())) }}
}

func anyInteger[T ~int | ~uint | integer](g generator) shape {
	return leaf("", func() T { return T(g.Uint64() >> g.IntN(64)) })
}

func (g generator) text() string {
	if g.IntN(200) == 0 {
		return strings.Repeat("long ", g.IntN(2*slabBytes/5))
	}
	return []string{"", "a", "é", "a string of some length"}[g.IntN(4)] + strings.Repeat("z", g.IntN(3))
}

type (
	color string
	level int16
)

func (g generator) keys() []shape {
	return []shape{
		leaf("", g.text), leaf(",enum", func() color { return color(g.text()) }), leaf("", func() bool { return g.IntN(2) == 0 }),
		anyInteger[int](g), anyInteger[int8](g), anyInteger[int32](g), anyInteger[int64](g),
		anyInteger[uint](g), anyInteger[uint16](g), anyInteger[uint32](g), anyInteger[uint64](g),
		leaf(",int(32)", func() level { return level(g.Int32()) }),
		leaf("", func() [3]byte { return [3]byte{byte(g.Int()), 1, byte(g.Int())} }),
	}
}

func (g generator) leaf() shape {
	leaves := append(g.keys(),
		leaf(",dict", g.text), leaf(",delta,zstd", g.text), leaf("", func() []byte { return []byte(g.text()) }),
		leaf(",split", g.Float32), leaf("", g.NormFloat64), leaf("", func() float64 { return math.Inf(-1) }),
		leaf("", func() time.Time { return time.Unix(0, int64(g.Uint64())).UTC() }),
		leaf(",timestamp(microsecond)", func() time.Time { return time.UnixMicro(int64(g.Uint64()) >> 4).UTC() }),
		leaf(",date", func() time.Time { return time.Unix(86400*(g.Int64N(1e6)-5e5), 0).UTC() }),
		leaf("", func() time.Duration { return time.Duration(g.Uint64()) }),
		leaf(",time(millisecond)", func() time.Duration { return time.Duration(g.IntN(1e7)) * time.Millisecond }),
		leaf(",decimal(2:18)", func() int64 { return g.Int64N(2e17) - 1e17 }),
		leaf(",decimal(3:40)", func() string { return fmt.Sprintf("-%d%d.%03d", 1+g.Uint32N(1e9), g.Uint64(), g.IntN(1000)) }),
		leaf(",uuid", func() string { return fmt.Sprintf("%08x-0000-4000-8000-0123456789ab", g.Uint32()) }),
		leaf("", func() sql.NullString { return []sql.NullString{{}, {String: g.text(), Valid: true}}[g.IntN(2)] }),
		leaf("", func() sql.Null[int32] { return []sql.Null[int32]{{}, {V: g.Int32(), Valid: true}}[g.IntN(2)] }),
	)
	return leaves[g.IntN(len(leaves))]
}

// length is mostly small.
func (g generator) length() int {
	if g.IntN(50) == 0 {
		return g.IntN(20)
	}
	return g.IntN(4)
}

// shape returns one that is nested at most so deep. Its own tags have no parts unless
// it is a field's, since no tag reaches the parts of a part.
func (g generator) shape(depth int, isField bool) shape {
	s := g.required(depth, isField)
	if isFlagged(s.Type) {
		return s
	}
	set := s.set
	switch g.IntN(5) {
	case 0:
		s.Type, s.set = reflect.PointerTo(s.Type), func(v reflect.Value) {
			if g.IntN(3) > 0 {
				v.Set(reflect.New(v.Type().Elem()))
				set(v.Elem())
			}
		}
	case 1:
		s.options += ",optional"
		s.set = func(v reflect.Value) {
			if g.IntN(3) > 0 {
				set(v)
			}
		}
	}
	return s
}

// part returns the shape of an item or a value.
func (g generator) part(depth int, hasTag bool) shape {
	for {
		if s := g.shape(depth, false); hasTag || s.options == "" {
			return s
		}
	}
}

func (g generator) required(depth int, isField bool) shape {
	tag := func(key string, of shape) string {
		if !isField {
			return ""
		}
		return fmt.Sprintf(" parquet-%s:%q", key, of.options)
	}
	switch choice := g.IntN(7); {
	case depth == 0 || choice > 3:
		return g.leaf()
	case choice == 0:
		return g.structure(depth - 1)
	case choice == 1:
		item := g.part(depth-1, isField)
		return shape{reflect.SliceOf(item.Type), ",list", tag("element", item), func(v reflect.Value) {
			n := g.length()
			v.Set(reflect.MakeSlice(v.Type(), n, n))
			for i := range n {
				item.set(v.Index(i))
			}
		}}
	case choice == 2:
		item := g.part(depth-1, isField)
		return shape{reflect.ArrayOf(1+g.IntN(3), item.Type), ",list", tag("element", item), func(v reflect.Value) {
			for i := range v.Len() {
				item.set(v.Index(i))
			}
		}}
	}
	keys := g.keys()
	key, value := keys[g.IntN(len(keys))], g.part(depth-1, isField)
	return shape{reflect.MapOf(key.Type, value.Type), "", tag("key", key) + tag("value", value), func(v reflect.Value) {
		v.Set(reflect.MakeMap(v.Type()))
		for range g.length() {
			k, e := reflect.New(key.Type).Elem(), reflect.New(value.Type).Elem()
			key.set(k)
			value.set(e)
			v.SetMapIndex(k, e)
		}
	}}
}

func (g generator) structure(depth int) shape {
	shapes, fields := make([]shape, 1+g.IntN(4)), []reflect.StructField{}
	for i := range shapes {
		s := g.shape(depth, true)
		shapes[i], fields = s, append(fields, reflect.StructField{
			Name: fmt.Sprint("F", i), Type: s.Type, Tag: reflect.StructTag(fmt.Sprintf("parquet:%q%s", s.options, s.parts)),
		})
	}
	return shape{Type: reflect.StructOf(fields), set: func(v reflect.Value) {
		for i, s := range shapes {
			s.set(v.Field(i))
		}
	}}
}
