// Package assemble turns pages into Arrow arrays. It imports pages, schema and
// what they import.
//
// A [Column] is a stack of layers, one for each struct or list, over a leaf; a
// flat column has none. A [Reader] decodes some rows of one chunk into a [Piece]:
// the layers' validity and offsets, and the leaf's array. [Field] puts the pieces
// of a field's leaves together.
//
// Start at [Reader.Read]. It works a window of levels at a time, so that all
// scratch stays in cache and only the output is written to memory.
package assemble
