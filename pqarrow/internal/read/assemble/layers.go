package assemble

import (
	"math"
	"slices"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// A layerDraft collects the slots of one node of a column's path.
//
// The top node has a slot for each row, and a list's item has one for each level
// that starts an item of that list. Other nodes have their parent's slots. A slot
// is valid if its definition level reaches the node's.
type layerDraft struct {
	def      uint8
	nullable bool // it or a struct above it is optional
	isList   bool
	hadItem  bool // the list had an item at the last level

	slots   int
	valid   []byte
	offsets []int32
}

func (d *draft) startLayers(path []*schema.Node) {
	d.layers = slices.Grow(d.layers, len(path))[:len(path)]
	var floor uint8 // the definition level of every slot
	for i, node := range path {
		l := &d.layers[i]
		*l = layerDraft{def: node.Def, nullable: node.Def > floor, isList: node.IsList(), valid: l.valid[:0], offsets: l.offsets[:0]}
		if l.isList {
			floor = node.Def + 1
		}
	}
}

// extendValid makes room for n more slots' bits.
func (l *layerDraft) extendValid(n int) []byte {
	size := bitmap.Size(l.slots + n)
	l.valid = slices.Grow(l.valid, size-len(l.valid))[:size]
	return l.valid
}

// markPresent marks the levels that have a value, and returns their number.
func (d *draft) markPresent(def []uint8, maxDef uint8) int {
	bitmap.AtLeast(d.present[:], def, maxDef)
	return bitmap.Count(d.present[:], 0, len(def))
}

// addBits adds n rows to a column without lists that has one optional node at most.
func (d *draft) addBits(present []byte, n int) {
	for i := range d.layers {
		l := &d.layers[i]
		if l.nullable {
			bitmap.Copy(l.extendValid(n), l.slots, present, 0, n)
		}
		l.slots += n
	}
}

// addLevels adds a window of levels to each layer. Without lists, rep is nil. If every
// level has a value, def needs no look.
func (d *draft) addLevels(rep, def []uint8, maxRep uint8, allPresent bool) error {
	n, size := len(def), bitmap.Size(len(def))
	slots, items, tmp := d.slotMask[:size], d.itemMask[:size], d.tmp[:size]
	bitmap.Fill(slots, 0, n, true)
	if rep != nil {
		bitmap.AtLeast(tmp, rep, 1)
		bitmap.AndNot(slots, tmp)
	}
	count, depth := bitmap.Count(slots, 0, n), uint8(0)
	for i := range d.layers {
		l := &d.layers[i]
		if count > math.MaxInt32-l.slots {
			return fault.Unsupported("a row has over 2^31 items, which is not supported")
		}
		if l.nullable && allPresent {
			bitmap.Fill(l.extendValid(count), l.slots, count, true)
		} else if l.nullable {
			bitmap.AtLeast(tmp, def, l.def)
			bitmap.Extract(l.extendValid(count), l.slots, tmp, 0, slots, 0, n)
		}
		l.slots += count
		if !l.isList {
			continue
		}
		depth++
		if !l.markItems(items, tmp, rep, def, depth, allPresent) {
			return fault.Format("the levels continue a list that is empty or null")
		}
		if depth < maxRep {
			bitmap.AtLeast(tmp, rep, depth+1)
			bitmap.AndNot(items, tmp)
		}
		l.offsets = slices.Grow(l.offsets, count+windowBits)
		bitmap.Ranks(l.offsets[len(l.offsets):cap(l.offsets)], slots, items, n, int32(d.layers[i+1].slots))
		l.offsets = l.offsets[:l.slots]
		slots, items, count = items, slots, bitmap.Count(items, 0, n)
	}
	return nil
}

// markItems marks the levels that are inside an item of the list, which has a depth. It
// reports false if one continues the list where it cannot.
func (l *layerDraft) markItems(items, tmp []byte, rep, def []uint8, depth uint8, allPresent bool) bool {
	if allPresent && l.hadItem {
		bitmap.Fill(items, 0, len(def), true)
		return true
	}
	bitmap.AtLeast(items, def, l.def+1)
	bitmap.AtLeast(tmp, rep, depth)
	return l.continuesOnlyItems(tmp, items, len(def))
}

// continuesOnlyItems reports whether each level that continues the list, and the
// level before it, is inside an item.
func (l *layerDraft) continuesOnlyItems(continues, inItem []byte, n int) bool {
	var carry, wrong uint64
	if l.hadItem {
		carry = 1
	}
	for at := 0; at < n; at += 64 {
		width := min(n-at, 64)
		inside := bitmap.Word(inItem, at, width)
		wrong |= bitmap.Word(continues, at, width) &^ (inside & (inside<<1 | carry))
		carry = inside >> (width - 1)
	}
	l.hadItem = carry == 1
	return wrong == 0
}

// finish returns the draft as a piece.
func (d *draft) finish(v values) (piece *Piece, err error) {
	leaf := len(d.layers) - 1
	piece = &Piece{Rows: d.rows, Bytes: d.size(), Layers: make([]Layer, leaf)}
	piece.Values, err = d.finishLeaf(v, d.layers[leaf].valid)
	if err != nil {
		return nil, err
	}
	for i := range piece.Layers {
		l, layer := &d.layers[i], &piece.Layers[i]
		layer.Len = l.slots
		layer.Validity, layer.Nulls = newValidity(d.mem, l.valid, 0, l.slots)
		if l.isList {
			layer.Offsets = newCopy(d.mem, append(l.offsets, int32(d.layers[i+1].slots)))
		}
	}
	return piece, nil
}
