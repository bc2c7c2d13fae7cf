package bridge

import (
	"encoding/hex"
	"fmt"
)

const uuidBytes = 16

// uuidGroups are the bytes between a UUID's dashes.
var uuidGroups = [...]int{4, 2, 2, 2, 6}

func appendUUID(dst, uuid []byte) []byte {
	for _, size := range uuidGroups {
		dst, uuid = append(hex.AppendEncode(dst, uuid[:size]), '-'), uuid[size:]
	}
	return dst[:len(dst)-1]
}

func parseUUID(dst, text []byte) error {
	rest, ok := text, len(text) == 2*uuidBytes+len(uuidGroups)-1
	for i := 0; ok && i < len(uuidGroups); i++ {
		if i > 0 {
			ok, rest = rest[0] == '-', rest[1:]
		}
		size := uuidGroups[i]
		_, err := hex.Decode(dst, rest[:2*size])
		dst, rest, ok = dst[size:], rest[2*size:], ok && err == nil
	}
	if !ok {
		return fmt.Errorf("%.100q is not a UUID", text)
	}
	return nil
}
