package vector

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// IsASCII reports whether no byte has its high bit set.
func IsASCII(b []byte) bool {
	if useAVX2 {
		b = b[skipASCIIAVX2(b):]
	}
	for ; len(b) >= 16; b = b[16:] {
		if (binary.LittleEndian.Uint64(b)|binary.LittleEndian.Uint64(b[8:]))&0x8080808080808080 != 0 {
			return false
		}
	}
	var all byte
	for _, c := range b {
		all |= c
	}
	return all < utf8.RuneSelf
}

// Index is bytes.Index, made for a short word in much text.
func Index(text, word []byte) int {
	at := 0
	// False alarms are cheap only while they are few.
	for alarms := 0; useAVX2 && len(word) > 1 && len(text)-at >= len(word) && alarms <= 16+at/8; at += vectorBytes {
		last := len(word) - 1
		skipped, found := skipToPairAVX2(text[at:], text[at+last:], uint64(word[0]), uint64(word[last]))
		if at += skipped; found == 0 {
			break
		}
		for ; found != 0; found, alarms = found&(found-1), alarms+1+len(word)/vectorBytes {
			if start := at + bits.TrailingZeros64(found); bytes.HasPrefix(text[start:], word) {
				return start
			}
		}
	}
	if i := bytes.Index(text[at:], word); i >= 0 {
		return at + i
	}
	return -1
}
