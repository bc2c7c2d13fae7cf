package encode

import (
	"encoding/binary"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/vector"
)

var errNotUTF8 = fault.Unsupported("a string is not UTF-8: write the column as binary")

// checkPlain refuses PLAIN values that the leaf's type does not allow.
func (c *Column) checkPlain(plain []byte) error {
	if c.holdsText() {
		return checkText(plain)
	}
	return nil
}

// checkText refuses PLAIN byte arrays that are not all UTF-8. A length under
// 128 is ASCII, and so parts two values without hiding a fault in either. Only
// the other lengths have to be stepped over.
func checkText(plain []byte) error {
	if vector.IsASCII(plain) {
		return nil
	}
	valid, from := true, 0
	for at := 0; at < len(plain) && valid; {
		length := int(binary.LittleEndian.Uint32(plain[at:]))
		if length >= 0x80 {
			valid, from = vector.ValidUTF8(plain[from:at]), at+prefix
		}
		at += prefix + length
	}
	if !valid || !vector.ValidUTF8(plain[from:]) {
		return errNotUTF8
	}
	return nil
}
