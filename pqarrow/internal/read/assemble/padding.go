package assemble

import (
	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// dropPadding removes the levels that continue a list which they are not inside.
// DuckDB gives a null array a level for each of the items that it would have had:
//
//	INT[3]  [1, 2, 3]  null   [4, 5, 6]
//	rep      0  1  1   0 1 1   0  1  1
//	def      3  3  3   0 0 0   3  3  3
//	padding              ^ ^
//
// Such a level has no value and starts no row, so nothing else moves.
func (w *levelWindow) dropPadding(path []*schema.Node) {
	n, size := len(w.rep), bitmap.Size(len(w.rep))
	var depth uint8
	for _, list := range path {
		if !list.IsList() {
			continue
		}
		depth++
		padding, inside := w.masks[0][:size], w.masks[1][:size]
		bitmap.AtLeast(padding, w.rep[:n], depth)
		bitmap.AtLeast(inside, w.def[:n], list.Def+1)
		bitmap.AndNot(padding, inside)
		if bitmap.Count(padding, 0, n) == 0 {
			continue
		}
		kept := 0
		for i := range n {
			if !bitmap.Get(padding, i) {
				w.rep[kept], w.def[kept] = w.rep[i], w.def[i]
				kept++
			}
		}
		n = kept
	}
	w.rep, w.def = w.rep[:n], w.def[:n]
}
