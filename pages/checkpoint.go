package pages

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"github.com/chevron/chevron/thriftlite"
	"github.com/chevron/chevron/thriftlite/format"
)

// A checkpoint is what a footer and a page index gain between two points of a file.
// Journals outlive the program that wrote them, so fields can only be added.
//
//	the first:  │ PAR1 │ checkpoint │    or    │ PARE │ FileCryptoMetaData │ GCM module │
//	the others: │ checkpoint │           or    │ GCM module │
type checkpoint struct {
	// footer has the new row groups, their chunks protected as in the file. Only the
	// first has the schema, and key-value metadata counts only if newMetadata is set.
	footer                       format.FileMetaData
	columnIndexes, offsetIndexes []byte
	unbounded                    []int
	newMetadata, plaintextFooter bool
}

func (c *checkpoint) Write(w *thriftlite.Writer) {
	f := w.Struct()
	c.footer.Write(f.Struct(1))
	f.Binary(2, c.columnIndexes)
	f.Binary(3, c.offsetIndexes)
	list := f.List(4, thriftlite.I32, len(c.unbounded))
	for _, column := range c.unbounded {
		list.I32(int32(column))
	}
	f.Bool(5, c.newMetadata)
	f.Bool(6, c.plaintextFooter)
	f.End()
}

func (c *checkpoint) Read(r *thriftlite.Reader) {
	f := r.Struct()
	for f.Next() {
		switch f.ID() {
		case 1:
			if f.Struct() {
				c.footer.Read(r)
			}
		case 2:
			c.columnIndexes = f.Binary()
		case 3:
			c.offsetIndexes = f.Binary()
		case 4:
			for range f.List(thriftlite.I32) {
				c.unbounded = append(c.unbounded, int(r.I32()))
			}
		case 5:
			c.newMetadata = f.Bool()
		case 6:
			c.plaintextFooter = f.Bool()
		}
	}
	f.Require("a checkpoint", 1)
}

// checkpointed is how much a Writer's checkpoints have covered.
type checkpointed struct {
	count, rowGroups             int
	columnIndexes, offsetIndexes int
	metadata                     []format.KeyValue
}

// Checkpoint flushes, between row groups, and returns what the footer and the page index
// have gained since the last call. From all checkpoints so far, [Complete] can end the
// file at this point, with the given key-value metadata.
//
// The checkpoints of an encrypted file are encrypted with its footer key, and within
// that with its columns' keys.
func (w *Writer) Checkpoint(metadata []format.KeyValue) (encoded []byte, err error) {
	err = w.step(func() (err error) {
		if len(w.open) > 0 {
			return fmt.Errorf("there can be no checkpoint after %d chunks of a row group", len(w.open))
		}
		w.out.rest()
		encoded, err = w.encodeCheckpoint(w.nextCheckpoint(metadata))
		w.saved = checkpointed{
			count: w.saved.count + 1, rowGroups: len(w.footer.RowGroups), metadata: slices.Clone(metadata),
			columnIndexes: len(w.columnIndexes), offsetIndexes: len(w.offsetIndexes),
		}
		return err
	})
	return encoded, err
}

func (w *Writer) nextCheckpoint(metadata []format.KeyValue) *checkpoint {
	c := &checkpoint{
		columnIndexes: w.columnIndexes[w.saved.columnIndexes:], offsetIndexes: w.offsetIndexes[w.saved.offsetIndexes:],
		unbounded: slices.Sorted(maps.Keys(w.unbounded)), newMetadata: !slices.Equal(metadata, w.saved.metadata),
	}
	if w.saved.count == 0 {
		c.footer = w.footer
	}
	c.footer.RowGroups = w.footer.RowGroups[w.saved.rowGroups:]
	if c.newMetadata {
		c.footer.KeyValueMetadata = metadata
	}
	return c
}

func (w *Writer) encodeCheckpoint(c *checkpoint) (start []byte, err error) {
	e, first := w.encryptor, w.saved.count == 0
	if e == nil {
		if first {
			start = []byte(plainMagic)
		}
		return format.Append(start, c), nil
	}
	c.plaintextFooter = e.plaintextFooter
	c.footer.RowGroups, err = e.protectGroups(c.footer.RowGroups, w.saved.rowGroups)
	if err != nil {
		return nil, err
	}
	if first {
		start = format.Append([]byte(encryptedMagic), &format.FileCryptoMetaData{EncryptionAlgorithm: e.algorithm, KeyMetadata: e.footer.metadata})
	}
	return e.footer.Seal(start, format.Append(nil, c), e.checkpointAAD(w.saved.count))
}

// checkpointAAD ties a checkpoint to its file and its place. No module of the format has
// this type, so neither can pass for the other.
func (e *encryptor) checkpointAAD(ordinal int) []byte {
	const moduleType = 0xff
	return binary.LittleEndian.AppendUint64(append(bytes.Clone(e.AAD), moduleType), uint64(ordinal))
}
