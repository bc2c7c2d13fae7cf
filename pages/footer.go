package pages

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/chevron/chevron/internal/fault"
)

const (
	plainMagic     = "PAR1"
	encryptedMagic = "PARE"
	magicSize      = 4
	lengthSize     = 4
	trailerSize    = lengthSize + magicSize
	// shownBytes of a file that is not Parquet are quoted in the error.
	shownBytes = 16
)

// readFooter returns the bytes that the trailer points to. It leaves the first
// magic unread, which would cost a remote file one more request.
func readFooter(src io.ReaderAt, size int64, options *Options) (footer []byte, encrypted bool, err error) {
	if size < magicSize+trailerSize {
		return nil, false, diagnose(src, size)
	}
	tail := pool.Get(int(min(size, int64(max(options.FooterGuess, trailerSize)))), nil)
	defer pool.Put(tail)
	if err := readAt(src, tail, size-int64(len(tail))); err != nil {
		return nil, false, err
	}
	tail, trailer := tail[:len(tail)-trailerSize], tail[len(tail)-trailerSize:]
	magic := string(trailer[lengthSize:])
	if magic != plainMagic && magic != encryptedMagic {
		return nil, false, diagnose(src, size)
	}
	length := int64(binary.LittleEndian.Uint32(trailer))
	if length > size-magicSize-trailerSize {
		return nil, false, fault.Format("the footer claims %d bytes of a file of %d: the file is truncated or damaged", length, size)
	}
	if err := options.checkFooterLength(length); err != nil {
		return nil, false, err
	}
	if length <= int64(len(tail)) {
		return bytes.Clone(tail[len(tail)-int(length):]), magic == encryptedMagic, nil
	}
	footer = make([]byte, length)
	missing := len(footer) - len(tail)
	copy(footer[missing:], tail)
	return footer, magic == encryptedMagic, readAt(src, footer[:missing], size-trailerSize-length)
}

func (o *Options) checkFooterLength(length int64) error {
	if most := o.Limits.FooterBytes; length > int64(most) {
		return fault.Limit("the footer has %d bytes, more than %v (%d)", length, fault.Option("Limits.FooterBytes"), most)
	}
	return nil
}

// diagnose says what is wrong with a file that does not end as Parquet does.
func diagnose(src io.ReaderAt, size int64) error {
	if size < 0 {
		return fault.Format("the file's size is given as %d", size)
	}
	if size == 0 {
		return fault.Format("the file is empty")
	}
	head := make([]byte, min(size, shownBytes))
	if err := readAt(src, head, 0); err != nil {
		return err
	}
	if bytes.HasPrefix(head, []byte(plainMagic)) || bytes.HasPrefix(head, []byte(encryptedMagic)) {
		return fault.Format("the file is truncated or still being written: it begins as Parquet, but its %d bytes do not end in a footer", size)
	}
	return fault.Format("not a Parquet file: it begins with %+q", head)
}
