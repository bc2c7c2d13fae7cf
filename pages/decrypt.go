package pages

import (
	"github.com/chevron/chevron/internal/crypt"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/thriftlite/format"
)

func (f *File) openEncryptedFooter(data []byte) error {
	var how format.FileCryptoMetaData
	n, err := format.Decode(data, &how)
	if err != nil {
		return err
	}
	f.keyring, err = newKeyring(&how.EncryptionAlgorithm, how.KeyMetadata, f.options.Decryption)
	if err != nil {
		return err
	}
	key, err := f.keyring.footerKey()
	if err != nil {
		return err
	}
	footer, err := key.Open(nil, data[n:], f.keyring.FooterAAD())
	if err == nil {
		_, err = f.decodeFooter(footer)
	}
	return err
}

// openPlainFooter decodes a footer, and checks its signature if it has one and
// keys were given.
func (f *File) openPlainFooter(data []byte) error {
	n, err := f.decodeFooter(data)
	if err != nil {
		return err
	}
	m, given := &f.metadata, f.options.Decryption
	if !m.EncryptionAlgorithm.Set {
		return checkUnencrypted(given, data[n:])
	}
	f.keyring, err = newKeyring(&m.EncryptionAlgorithm.Value, m.FooterSigningKeyMetadata, given)
	if err != nil {
		return err
	}
	if given == nil || given.SkipSignature {
		return nil
	}
	key, err := f.keyring.footerKey()
	if err != nil {
		return err
	}
	return key.Verify(data[:n], data[n:], f.keyring.FooterAAD())
}

func checkUnencrypted(given *Decryption, afterFooter []byte) error {
	switch {
	case given == nil:
	case given.Required:
		return fault.Checksum("the file is not encrypted, and Decryption.Required is set")
	case len(afterFooter) >= crypt.SignatureSize:
		return fault.Checksum("it has a signature but names no algorithm, so bytes were changed")
	}
	return nil
}

// unlock finds the chunk's key, and decrypts its metadata if that is kept apart.
func (c *Chunk) unlock(group *format.RowGroup) error {
	ring := c.file.keyring
	if ring == nil {
		return fault.Format("the chunk is encrypted, but the footer names no algorithm")
	}
	key, err := ring.columnKey(c.Leaf, &c.entry.CryptoMetaData.Value)
	if err != nil {
		return err
	}
	ordinal := c.RowGroup
	if group.Ordinal.Set {
		ordinal = int(group.Ordinal.Value)
	}
	c.cipher, err = ring.Chunk(key, ordinal, c.Leaf.Column)
	if err != nil || c.entry.EncryptedColumnMetaData == nil {
		return err
	}
	data, err := c.cipher.Open(nil, c.entry.EncryptedColumnMetaData, crypt.ColumnMetaData, 0)
	if err != nil {
		return err
	}
	c.entry.MetaData = format.Some(format.ColumnMetaData{})
	_, err = format.Decode(data, &c.entry.MetaData.Value)
	return err
}

// decryptHeader is decodeHeader for an encrypted chunk.
func (r *Reader) decryptHeader(guess, limit int64) (int, error) {
	p, c := &r.page, r.chunk
	module, err := r.chunk.readModule(&r.window, p.Offset, guess, limit)
	if err != nil {
		return 0, err
	}
	r.header, err = c.cipher.Open(r.header[:0], module, crypt.DataPageHeader, p.Ordinal)
	if err != nil && p.Offset == c.start {
		// The metadata does not always say whether the first page is a dictionary.
		r.header, err = c.cipher.Open(r.header[:0], module, crypt.DictionaryPageHeader, 0)
	}
	if err != nil {
		return 0, err
	}
	return len(module), r.parseHeader(r.header)
}

// readModule returns the module at an offset, which must end by limit.
func (c *Chunk) readModule(w *window, offset, guess, limit int64) ([]byte, error) {
	data, err := w.cover(offset, min(offset+crypt.LengthSize, limit), guess)
	if err != nil {
		return nil, err
	}
	size, err := crypt.Size(data, limit-offset)
	if err != nil {
		return nil, err
	}
	if err := c.checkStored("encrypted structure", size); err != nil {
		return nil, err
	}
	if data, err = w.cover(offset, offset+size, guess); err != nil {
		return nil, err
	}
	return data[:size], nil
}

func (r *Reader) decryptBody(body []byte) (_ []byte, err error) {
	p := &r.page
	r.decrypted = r.decrypted[:0]
	// parquet-java leaves a version 2 page's levels in the clear, before the module.
	if levels := p.levelBytes(); !crypt.IsModule(body) && crypt.IsModule(body[levels:]) {
		r.decrypted, body = append(r.decrypted, body[:levels]...), body[levels:]
	}
	_, module := modulesOf(p.Header.Type)
	r.decrypted, err = r.chunk.cipher.Open(r.decrypted, body, module, p.Ordinal)
	return r.decrypted, err
}

func modulesOf(t format.PageType) (header, body crypt.Module) {
	if t == format.DictionaryPage {
		return crypt.DictionaryPageHeader, crypt.DictionaryPage
	}
	return crypt.DataPageHeader, crypt.DataPage
}
