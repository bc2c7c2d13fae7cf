package pages

import (
	"bytes"
	"io"
	"math"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/thriftlite/format"
)

// Complete writes the page index and the footer of a file that was never closed, and
// returns the footer as [Writer.Footer] does. It takes the results of [Writer.Checkpoint]
// from the first on, and the [Writer.Offset] at the last of them. The sink continues the
// file from that offset. An encrypted file needs all of its keys.
func Complete(sink io.Writer, offset int64, checkpoints [][]byte, decryption *Decryption) (*format.FileMetaData, error) {
	if len(checkpoints) == 0 {
		return nil, fault.Format("there is no checkpoint")
	}
	r := restorer{Writer: &Writer{out: output{sink: sink, offset: offset}}}
	for i, encoded := range checkpoints {
		var err error
		if i == 0 {
			encoded, err = r.start(encoded, decryption)
		}
		if err == nil {
			err = r.restore(encoded, i)
		}
		if err != nil {
			return nil, fault.At(err, "checkpoint %d", i)
		}
	}
	err := r.Close(nil)
	return r.Footer(), err
}

// A restorer brings a Writer to the state that it had at a checkpoint.
type restorer struct {
	*Writer
	keyring *keyring // nil unless the file is encrypted
}

// start reads what the first checkpoint says in the clear, and returns the rest.
func (r *restorer) start(encoded []byte, given *Decryption) ([]byte, error) {
	if rest, ok := bytes.CutPrefix(encoded, []byte(plainMagic)); ok {
		return rest, checkUnencrypted(given, nil)
	}
	rest, ok := bytes.CutPrefix(encoded, []byte(encryptedMagic))
	if !ok {
		return nil, fault.Format("it is not a file's first")
	}
	var how format.FileCryptoMetaData
	n, err := format.Decode(rest, &how)
	if err != nil {
		return nil, err
	}
	r.keyring, err = newKeyring(&how.EncryptionAlgorithm, how.KeyMetadata, given)
	if err != nil {
		return nil, err
	}
	key, err := r.keyring.footerKey()
	r.encryptor = &encryptor{File: r.keyring.File, algorithm: how.EncryptionAlgorithm, footer: &sealingKey{key, how.KeyMetadata}}
	return rest[n:], err
}

func (r *restorer) restore(encoded []byte, ordinal int) (err error) {
	if e := r.encryptor; e != nil {
		if encoded, err = e.footer.Open(nil, encoded, e.checkpointAAD(ordinal)); err != nil {
			return err
		}
	}
	var c checkpoint
	if _, err := format.Decode(encoded, &c); err != nil {
		return err
	}
	if ordinal == 0 {
		if err := r.restoreSchema(&c); err != nil {
			return err
		}
	}
	if c.newMetadata {
		r.footer.KeyValueMetadata = c.footer.KeyValueMetadata
	}
	r.columnIndexes, r.offsetIndexes = append(r.columnIndexes, c.columnIndexes...), append(r.offsetIndexes, c.offsetIndexes...)
	for _, column := range c.unbounded {
		r.OmitBounds(column)
	}
	for _, group := range c.footer.RowGroups {
		if err := r.restoreGroup(group); err != nil {
			return err
		}
	}
	return nil
}

func (r *restorer) restoreSchema(c *checkpoint) (err error) {
	r.footer = format.FileMetaData{Version: c.footer.Version, Schema: c.footer.Schema, CreatedBy: c.footer.CreatedBy, ColumnOrders: c.footer.ColumnOrders}
	r.schema, err = format.NewSchema(c.footer.Schema, math.MaxInt16)
	if err == nil && r.encryptor != nil {
		r.encryptor.plaintextFooter, r.encryptor.columns = c.plaintextFooter, make([]*sealingKey, len(r.schema.Leaves))
	}
	return err
}

func (r *restorer) restoreGroup(group format.RowGroup) error {
	if group.Columns.Len() != len(r.schema.Leaves) || group.NumRows < 0 || group.NumRows > math.MaxInt64-r.footer.NumRows {
		return fault.Format("a row group claims %d rows and %d chunks, for %d columns", group.NumRows, group.Columns.Len(), len(r.schema.Leaves))
	}
	err := editChunks(&group, func(column int, entry *format.ColumnChunk) error {
		if !entry.CryptoMetaData.Set {
			return nil
		}
		chunk := &Chunk{Leaf: r.schema.Leaves[column], RowGroup: len(r.footer.RowGroups), file: &File{keyring: r.keyring}, entry: entry}
		return chunk.Place(r.unprotect(chunk, &group))
	})
	r.footer.RowGroups = append(r.footer.RowGroups, group)
	r.footer.NumRows += group.NumRows
	return err
}

// unprotect decrypts a chunk's metadata, which may yet lose its bounds, and keeps its key
// for the footer.
func (r *restorer) unprotect(c *Chunk, group *format.RowGroup) error {
	if err := c.unlock(group); err != nil {
		return err
	}
	how, e := c.entry.CryptoMetaData.Value, r.encryptor
	c.entry.CryptoMetaData.Set, c.entry.EncryptedColumnMetaData = false, nil
	if how.WithFooterKey {
		e.columns[c.Leaf.Column] = e.footer
		return nil
	}
	key, err := r.keyring.columnKey(c.Leaf, &how)
	e.columns[c.Leaf.Column] = &sealingKey{key, how.WithColumnKey.Value.KeyMetadata}
	return err
}
