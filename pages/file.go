package pages

import (
	"io"
	"math"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/thriftlite"
	"github.com/chevron/chevron/thriftlite/format"
)

// fieldsPerColumn is the schema's allowance for each of Limits.Columns: a leaf
// and the groups around it.
const fieldsPerColumn = 4

// A File is a decoded footer. It is safe for concurrent use. It does not keep
// the bytes' source: each method that reads is given one.
type File struct {
	metadata format.FileMetaData
	schema   *format.Schema
	options  Options
	size     int64
	dataEnd  int64 // where the footer starts
	quirks   quirks
	keyring  *keyring // nil unless the file is encrypted

	stored          []byte // the footer, as it is in the file
	storedEncrypted bool
}

// Open reads the footer of a file of the given size, in at most two reads. A
// chunk's metadata stays encoded until [File.Chunk] asks for it. The File copies
// the options, but keeps what their Decryption refers to.
func Open(src io.ReaderAt, size int64, options *Options) (*File, error) {
	f := &File{options: options.withDefaults(), size: size}
	footer, encrypted, err := readFooter(src, size, &f.options)
	if err != nil {
		return nil, err
	}
	return f.decode(footer, encrypted)
}

// Reopen decodes the same footer under other options, and reads nothing. None of this
// File's keys carry over.
func (f *File) Reopen(options *Options) (*File, error) {
	again := &File{options: options.withDefaults(), size: f.size}
	if err := again.options.checkFooterLength(int64(len(f.stored))); err != nil {
		return nil, err
	}
	return again.decode(f.stored, f.storedEncrypted)
}

func (f *File) decode(footer []byte, encrypted bool) (_ *File, err error) {
	f.stored, f.storedEncrypted, f.dataEnd = footer, encrypted, f.size-trailerSize-int64(len(footer))
	if encrypted {
		err = f.openEncryptedFooter(footer)
	} else {
		err = f.openPlainFooter(footer)
	}
	if err == nil {
		err = f.buildSchema()
	}
	if err == nil {
		err = f.checkRowGroups()
	}
	if err != nil {
		return nil, fault.At(err, "footer")
	}
	f.quirks = quirksOf(&f.metadata)
	return f, nil
}

// Metadata returns the footer, which the caller must not change.
func (f *File) Metadata() *format.FileMetaData { return &f.metadata }

// Schema returns the schema, which the caller must not change.
func (f *File) Schema() *format.Schema { return f.schema }

// Size returns the file's length in bytes.
func (f *File) Size() int64 { return f.size }

// NumRows returns the sum of the row groups' rows. The footer's own total is
// not to be trusted.
func (f *File) NumRows() (rows int64) {
	for i := range f.metadata.RowGroups {
		rows += f.metadata.RowGroups[i].NumRows
	}
	return rows
}

// Encrypted reports whether the footer is encrypted or signed.
func (f *File) Encrypted() bool { return f.keyring != nil }

// decodeFooter returns the bytes that the footer took.
func (f *File) decodeFooter(footer []byte) (int, error) {
	var r thriftlite.Reader
	r.Reset(footer)
	columns := min(f.options.Limits.Columns, math.MaxInt32/fieldsPerColumn/2)
	f.metadata.ReadAtMost(&r, columns*fieldsPerColumn+format.MaxLevel)
	return r.Offset(), r.Err()
}

func (f *File) buildSchema() (err error) {
	limits := &f.options.Limits
	f.schema, err = format.NewSchema(f.metadata.Schema, limits.SchemaDepth)
	if err != nil {
		return err
	}
	if n := len(f.schema.Leaves); n > limits.Columns {
		return fault.Limit("the schema has %d columns, more than %v (%d)", n, fault.Option("Limits.Columns"), limits.Columns)
	}
	return nil
}

func (f *File) checkRowGroups() error {
	var rows int64
	for i := range f.metadata.RowGroups {
		group := &f.metadata.RowGroups[i]
		if group.NumRows < 0 || group.NumRows > math.MaxInt64-rows {
			return fault.Format("row group %d claims %d rows", i, group.NumRows)
		}
		if n := group.Columns.Len(); n != len(f.schema.Leaves) {
			return fault.Format("row group %d has %d chunks for %d columns", i, n, len(f.schema.Leaves))
		}
		rows += group.NumRows
	}
	return nil
}

// holds reports whether a range lies between the first magic and the footer.
func (f *File) holds(r Range) bool {
	return r.Offset >= magicSize && r.Length >= 0 && r.Offset <= f.dataEnd && r.Length <= f.dataEnd-r.Offset
}
