package assemble

import (
	"bytes"
	"math"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// refusals are the entries of a dictionary page that are sound, but that the read cannot
// convert, such as a timestamp outside its unit's range. They are left out of the
// dictionary, and are an error only in a row that is read, as they are in a plain page.
type refusals struct {
	leaf   *schema.Node
	page   []byte
	places []uint32 // of each of the page's entries in the dictionary
}

const refused = math.MaxUint32

// mayLeaveOut is false for a declared dictionary, whose unused entries are data.
func mayLeaveOut(leaf *schema.Node) bool {
	width, declared := leaf.Source.Width(), leaf.Declared()
	return width > 0 && newConversion(leaf, width) != nil && (!innermostDictionary(declared) || arrowschema.IsKept(declared.Field))
}

// findRefusals also returns the other entries.
func findRefusals(leaf *schema.Node, page []byte, entries int) (r *refusals, others []byte) {
	r = &refusals{leaf: leaf, page: bytes.Clone(page), places: make([]uint32, entries)}
	width := leaf.Source.Width()
	convert, slot := newConversion(leaf, width), make([]byte, schema.SlotBytes(leaf.Layout))
	for i := range r.places {
		r.places[i] = refused
		if entry := page[i*width:][:width]; convert(slot, entry) == nil {
			r.places[i], others = uint32(len(others)/width), append(others, entry...)
		}
	}
	return r, others
}

// renumber turns a page's indices into the dictionary's.
func (r *refusals) renumber(indices []uint32) error {
	for i, index := range indices {
		if r.places[index] == refused {
			width := r.leaf.Source.Width()
			return newConversion(r.leaf, width)(make([]byte, schema.SlotBytes(r.leaf.Layout)), r.page[int(index)*width:][:width])
		}
		indices[i] = r.places[index]
	}
	return nil
}
