package codecs

import (
	"encoding/binary"
	"errors"

	"github.com/klauspost/compress/s2"

	"github.com/chevron/chevron/internal/kernels/snappy"
)

// snappyMaxRatio bounds what a byte can yield: a 3-byte copy gives 64 bytes.
const snappyMaxRatio = 22

func compressSnappy(dst, src []byte, _ int) ([]byte, error) {
	most := s2.MaxEncodedLen(len(src))
	if most < 0 {
		return dst, errors.New("too large for a Snappy block")
	}
	all, room := extend(dst, most)
	return all[:len(dst)+len(s2.EncodeSnappy(room, src))], nil
}

func decompressSnappy(dst, src []byte, size int) ([]byte, error) {
	claimed, err := s2.DecodedLen(src)
	if err != nil {
		return dst, err
	}
	if claimed != size {
		return dst, errSize(claimed, size)
	}
	if most := mostFrom(src, snappyMaxRatio); size > most {
		return dst, errSize(most, size)
	}
	all, room := extend(dst, size)
	if !snappy.HasKernel() {
		_, err = s2.Decode(room, src)
	} else if _, preamble := binary.Uvarint(src); !snappy.Decode(room, src[preamble:]) {
		err = s2.ErrCorrupt
	}
	return all, err
}
