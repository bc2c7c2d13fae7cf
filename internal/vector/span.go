// Package vector declares the one type that the public API takes from the kernels. An
// alias exports it, so its import path is part of that API, and cannot move with them.
package vector

// A Span is the place of a value in a buffer of less than 4 GiB.
type Span struct{ Start, Len uint32 }
