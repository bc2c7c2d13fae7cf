package pages

import (
	"bytes"
	"slices"

	"github.com/chevron/chevron/thriftlite/format"
)

// Encryption returns what would encrypt some leaves of the file, and its footer, as they
// are now. It needs their keys, and is nil for a file that is not encrypted.
func (f *File) Encryption(leaves []*format.Node) (_ *Encryption, err error) {
	k := f.keyring
	if k == nil {
		return nil, nil
	}
	e := &Encryption{PlaintextFooter: !f.storedEncrypted, CTR: k.CTR, Columns: map[string]Key{}}
	e.AADPrefix = bytes.Clone(k.AAD[:len(k.AAD)-len(k.parameters.AADFileUnique)])
	e.OmitAADPrefix = len(e.AADPrefix) > 0 && len(k.parameters.AADPrefix) == 0
	e.Footer, err = k.reveal(k.footerMetadata, nil)
	if err != nil || len(f.metadata.RowGroups) == 0 {
		return e, err
	}
	isUniform := true
	for _, leaf := range leaves {
		entry, err := f.metadata.RowGroups[0].Columns.At(leaf.Column)
		if err != nil {
			return nil, err
		}
		switch how := entry.CryptoMetaData; {
		case !how.Set:
		case how.Value.WithFooterKey:
			e.Columns[leaf.String()] = Key{}
			continue
		default:
			e.Columns[leaf.String()], err = k.reveal(how.Value.WithColumnKey.Value.KeyMetadata, k.givenFor(leaf))
			if err != nil {
				return nil, err
			}
		}
		isUniform = false
	}
	if isUniform {
		clear(e.Columns)
	}
	return e, nil
}

// reveal is key, but returns the secret.
func (k *keyring) reveal(metadata, secret []byte) (_ Key, err error) {
	if _, err = k.key(metadata, secret); err == nil && secret == nil {
		secret, err = k.given.Keys.Key(bytes.Clone(metadata))
	}
	return Key{Secret: slices.Clone(secret), Metadata: bytes.Clone(metadata)}, err
}
