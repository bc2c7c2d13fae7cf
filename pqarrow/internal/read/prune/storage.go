package prune

import (
	"fmt"
	"math/big"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/pqarrow/internal/read/eval"
	"github.com/chevron/chevron/pqarrow/internal/read/expr"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// julianEpoch is the day of 1970-01-01 in an INT96.
const julianEpoch = 2440588

// storage converts between a column's keys and the values in its pages, which
// may differ in width, byte order and unit.
type storage struct {
	*eval.Domain
	leaf     *format.Node
	physical format.Type
	scale    *big.Rat // from a stored integer to Arrow's
	calendar *schema.LegacyCalendar
}

func storageOf(node *schema.Node, d *eval.Domain) *storage {
	leaf := node.Source
	if !node.IsLeaf() || leaf == nil || !leaf.IsLeaf() || d.Class == eval.Opaque {
		return nil
	}
	s := &storage{Domain: d, leaf: leaf, physical: leaf.Type.Value, calendar: node.Calendar}
	if d.Unit != nil {
		s.scale = new(big.Rat).Quo(storedUnit(leaf, d), d.Unit)
	}
	return s
}

func storedUnit(leaf *format.Node, d *eval.Domain) *big.Rat {
	t, id := leaf.Annotation(), d.DataType.ID()
	switch {
	case arrow.IsInteger(id): // an annotation that does not fit was ignored
	case leaf.Type.Value == format.Int96:
		return expr.SecondsIn(arrow.Nanosecond)
	case t.Kind == format.LogicalDate:
		return big.NewRat(eval.SecondsPerDay, 1)
	case t.Kind == format.LogicalTime || t.Kind == format.LogicalTimestamp:
		return expr.PowerOfTen(-3 * int32(t.Unit))
	case t.Kind == format.LogicalDecimal && arrow.IsDecimal(id):
		return expr.PowerOfTen(-t.Scale)
	}
	return d.Unit
}

// keyOf returns the key of a bound, rounded outwards, or false if the bound is
// unknown or is not in the order of the keys.
func (s *storage) keyOf(bound []byte, order stats.Order, upper bool) (string, bool) {
	if bound == nil {
		return "", false
	}
	switch s.Class {
	case eval.BytesClass:
		return string(bound), order == stats.Bytes && s.IsOrdered()
	case eval.FloatClass:
		if len(bound) != s.Width || order != stats.Float && order != stats.TotalFloat {
			return "", false
		}
		return string(s.AppendKey(nil, bound)), true
	}
	n := storedInteger(bound, order)
	if n == nil {
		return "", false
	}
	n = s.rebased(n, upper)
	if !s.isUnscaled() {
		floor, ceiling := expr.FloorAndCeiling(new(big.Rat).Mul(new(big.Rat).SetInt(n), s.scale))
		if n = floor; upper {
			n = ceiling
		}
	}
	first, ok := s.FirstInteger(n)
	return first.Key, ok
}

// rebased returns a stored bound that encloses the values once they are rebased.
func (s *storage) rebased(bound *big.Int, upper bool) *big.Int {
	if s.calendar == nil {
		return bound
	}
	tick := storedUnit(s.leaf, s.Domain)
	instant, _ := expr.FloorAndCeiling(new(big.Rat).Mul(new(big.Rat).SetInt(bound), tick))
	shift := big.NewRat(s.calendar.BoundShift(instant.Int64(), upper), 1)
	return new(big.Int).Add(bound, shift.Quo(shift, tick).Num())
}

// mayBeRebased reports whether a key may be stored as another value, or as several.
func (s *storage) mayBeRebased(key string) bool {
	if s.calendar == nil {
		return false
	}
	n := new(big.Int).SetBytes([]byte(key))
	instant, _ := expr.FloorAndCeiling(new(big.Rat).Mul(new(big.Rat).SetInt(n.Sub(n, s.Bias())), s.Unit))
	return instant.Int64() < s.calendar.UnchangedFrom()+schema.RebaseMargin
}

func (s *storage) isUnscaled() bool { return s.scale.IsInt() && s.scale.Num().BitLen() == 1 }

func storedInteger(value []byte, order stats.Order) *big.Int {
	switch order {
	case stats.Int96:
		days, nanos := storedInteger(value[8:], stats.Signed), storedInteger(value[:8], stats.Signed)
		days.Sub(days, big.NewInt(julianEpoch))
		return nanos.Add(nanos, days.Mul(days, big.NewInt(eval.SecondsPerDay*1e9)))
	case stats.Signed, stats.Unsigned:
		value = slices.Clone(value)
		slices.Reverse(value)
	case stats.Decimal:
	default:
		return nil
	}
	n := new(big.Int).SetBytes(value)
	if order != stats.Unsigned && value[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(value))))
	}
	return n
}

// isHashable reports whether each key is stored as just one string of bytes. A
// decimal in a byte array may be padded, and an INT96 may be rounded on reading.
func (s *storage) isHashable() bool {
	switch s.Class {
	case eval.BytesClass:
		return s.IsOrdered() && (s.physical == format.ByteArray || s.physical == format.FixedLenByteArray)
	case eval.FloatClass:
		return s.leaf.Width() == s.Width
	}
	return s.physical == format.Int32 || s.physical == format.Int64 || s.physical == format.FixedLenByteArray
}

// plainOf returns a key as a page would hold it, or false if none can.
func (s *storage) plainOf(key string) ([]byte, bool) {
	if s.Class == eval.BytesClass || s.Class == eval.FloatClass {
		return s.ValueOf(key), true
	}
	n := new(big.Int).SetBytes([]byte(key))
	stored := new(big.Rat).SetInt(n.Sub(n, s.Bias()))
	if !s.isUnscaled() && !stored.Quo(stored, s.scale).IsInt() {
		return nil, false
	}
	// A value too wide for the leaf wraps, which at worst is a false positive.
	width := s.leaf.Width()
	plain := n.Mod(stored.Num(), new(big.Int).Lsh(big.NewInt(1), uint(8*width))).FillBytes(make([]byte, width))
	if s.physical != format.FixedLenByteArray {
		slices.Reverse(plain)
	}
	return plain, true
}

// hashes returns those of all the keys in a set, or false if they cannot be listed.
func (s *storage) hashes(set eval.Set) (hashes []uint64, listed bool) {
	if s == nil || !s.isHashable() {
		return nil, false
	}
	keys, finite := set.Points(s.Next)
	if slices.ContainsFunc(keys, s.mayBeRebased) {
		return nil, false
	}
	for _, key := range keys {
		if plain, ok := s.plainOf(key); ok {
			hashes = append(hashes, stats.Hash(plain))
		}
	}
	return hashes, finite
}

// Hashes keeps those of the values that pass each atom, once for each way to store them.
// The zero value is ready, and it is safe for concurrent use.
type Hashes struct{ known sync.Map }

func (l *Leaf) hashesOf(a *eval.Atom) ([]uint64, bool) {
	if a.Matches != nil {
		return nil, false
	}
	s := l.stored
	key := struct {
		atom     *eval.Atom
		physical format.Type
		width    int
		scale    string
		calendar *schema.LegacyCalendar
	}{a, s.physical, s.leaf.Width(), fmt.Sprint(s.scale), s.calendar}
	known, _ := l.hashes.known.LoadOrStore(key, sync.OnceValues(func() ([]uint64, bool) { return s.hashes(a.Keys) }))
	return known.(func() ([]uint64, bool))()
}
