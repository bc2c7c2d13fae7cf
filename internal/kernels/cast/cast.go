//go:build !(mips || mips64 || ppc64 || s390x)

// Package cast views memory as another type, without copying. Parquet and
// Arrow are both little-endian, so big-endian processors are not supported.
package cast

import "unsafe"

// Slice views b as values of T, which must hold no pointers.
func Slice[T any](b []byte) []T {
	var value T
	if len(b) < int(unsafe.Sizeof(value)) {
		return nil // a *T here could reach past the allocation
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(value)))
}

// Bytes views values as their bytes.
func Bytes[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*Size[T]())
}

// Size is the number of bytes in a T.
func Size[T any]() int {
	var value T
	return int(unsafe.Sizeof(value))
}

// ReadOnlyBytes views text as bytes, which must not be changed.
func ReadOnlyBytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }
