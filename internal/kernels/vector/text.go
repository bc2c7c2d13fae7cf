package vector

import "unicode/utf8"

// ValidUTF8 reports whether b is wholly UTF-8.
func ValidUTF8(b []byte) bool {
	if !useAVX2 || len(b) < 4*vectorBytes {
		return utf8.Valid(b)
	}
	// The kernel looks back three bytes, and does not see whether its last
	// character is complete. So both ends are checked apart.
	const context = utf8.UTFMax - 1
	head := runeStart(b, 2*context)
	middle := b[head-context:]
	end, ok := validUTF8AVX2(middle)
	return ok && utf8.Valid(b[:head]) && utf8.Valid(middle[runeStart(middle, end-1):])
}

// runeStart is where the character that holds b[i] starts, if b is valid.
func runeStart(b []byte, i int) int {
	for earliest := i - (utf8.UTFMax - 1); i > earliest && !utf8.RuneStart(b[i]); {
		i--
	}
	return i
}
