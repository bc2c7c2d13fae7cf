// Package friend lets pqarrow's subpackages call what pqarrow does not export. It
// imports nothing.
//
// A public type embeds a [Key] under a private name, which shows neither in its
// documentation nor in its method set. Only packages that may import this one can
// use the key, and the compiler checks every call.
package friend

// A Key leads to the methods of T.
type Key[T any] struct{}

func (Key[T]) open() (methods T) { return methods }

// Of returns the zero T of a value that embeds a Key.
func Of[T any](holder interface{ open() T }) T { return holder.open() }
