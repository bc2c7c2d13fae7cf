package pages

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"

	"github.com/chevron/chevron/internal/crypt"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/thriftlite/format"
)

const (
	// fileIDSize is the size of the random bytes that tell a file from others with its keys.
	fileIDSize = 8
	// encryptedHeaderRoom holds any header that we write, as a module.
	encryptedHeaderRoom = headerRoom + crypt.Overhead
)

// An encryptor encrypts one file, as its Writer writes it.
type encryptor struct {
	crypt.File
	algorithm       format.EncryptionAlgorithm
	plaintextFooter bool
	footer          *sealingKey
	columns         []*sealingKey // by leaf; nil for one that is not encrypted
	page, header    []byte
}

type sealingKey struct {
	*crypt.Key
	metadata []byte
}

func newSealingKey(key Key) (*sealingKey, error) {
	cipher, err := crypt.NewKey(key.Secret)
	if len(key.Metadata) == 0 {
		return &sealingKey{Key: cipher}, err
	}
	return &sealingKey{cipher, bytes.Clone(key.Metadata)}, err
}

func newEncryptor(how *Encryption, schema *format.Schema) (e *encryptor, err error) {
	if how.OmitAADPrefix && len(how.AADPrefix) == 0 {
		return nil, errors.New("Encryption.OmitAADPrefix is set, but there is no AADPrefix")
	}
	parameters := format.AESParameters{AADFileUnique: make([]byte, fileIDSize)}
	if _, err := rand.Read(parameters.AADFileUnique); err != nil {
		return nil, err
	}
	if len(how.AADPrefix) > 0 {
		parameters.SupplyAADPrefix = format.Some(how.OmitAADPrefix)
		if !how.OmitAADPrefix {
			parameters.AADPrefix = bytes.Clone(how.AADPrefix)
		}
	}
	e = &encryptor{plaintextFooter: how.PlaintextFooter}
	e.File = crypt.File{AAD: slices.Concat(how.AADPrefix, parameters.AADFileUnique), CTR: how.CTR}
	if how.CTR {
		e.algorithm.AESGCMCTRV1 = format.Some(parameters)
	} else {
		e.algorithm.AESGCMV1 = format.Some(parameters)
	}
	e.footer, err = newSealingKey(how.Footer)
	if err != nil {
		return nil, fault.At(err, "Encryption.Footer")
	}
	return e, e.assignKeys(how.Columns, schema)
}

// assignKeys gives each leaf the key of the nearest field at or above it that has one.
func (e *encryptor) assignKeys(given map[string]Key, schema *format.Schema) (err error) {
	if len(given) == 0 {
		e.columns = slices.Repeat([]*sealingKey{e.footer}, len(schema.Leaves))
		return nil
	}
	keys := make(map[string]*sealingKey, len(given))
	for _, path := range slices.Sorted(maps.Keys(given)) {
		if key := given[path]; key.Secret == nil && key.Metadata == nil {
			keys[path] = e.footer
		} else if keys[path], err = newSealingKey(key); err != nil {
			return fault.At(err, "Encryption.Columns[%q]", path)
		}
	}
	unused := maps.Clone(keys)
	e.columns = make([]*sealingKey, len(schema.Leaves))
	for i, leaf := range schema.Leaves {
		for field := leaf; field.Parent != nil; field = field.Parent {
			path := field.String()
			if delete(unused, path); e.columns[i] == nil {
				e.columns[i] = keys[path]
			}
		}
	}
	// A misspelt name would leave the column that was meant in the clear.
	if len(unused) > 0 {
		return fmt.Errorf("the schema lacks %q, which Encryption.Columns names", slices.Sorted(maps.Keys(unused)))
	}
	return nil
}

// cipher returns nil for a column that is not encrypted.
func (e *encryptor) cipher(rowGroup, column int) (*crypt.ChunkCipher, error) {
	if e.columns[column] == nil {
		return nil, nil
	}
	return e.Chunk(e.columns[column].Key, rowGroup, column)
}

// encryptPage returns a page as two modules, valid until the next call. The header
// is made anew, as its size and checksum are those of the encrypted body.
func (e *encryptor) encryptPage(cipher *crypt.ChunkCipher, page *SealedPage, ordinal int) (stored []byte, headerSize int, err error) {
	var header format.PageHeader
	if _, err := format.Decode(page.stored(), &header); err != nil {
		return nil, 0, err
	}
	headerModule, bodyModule := modulesOf(header.Type)
	room := slices.Grow(e.page[:0], encryptedHeaderRoom)[:encryptedHeaderRoom]
	e.page, err = cipher.Seal(room, page.buffer.data[headerRoom:], bodyModule, ordinal)
	if err != nil {
		return nil, 0, err
	}
	body := e.page[encryptedHeaderRoom:]
	header.CompressedPageSize = int32(len(body))
	if header.CRC.Set {
		header.CRC.Value = int32(crc32.ChecksumIEEE(body))
	}
	e.header, err = cipher.Seal(e.header[:0], format.Append(nil, &header), headerModule, ordinal)
	if err != nil {
		return nil, 0, err
	}
	stored = e.page[encryptedHeaderRoom-len(e.header):]
	return stored, copy(stored, e.header), nil
}

// protectGroups returns row groups as a footer stores them, given the first one's ordinal.
func (e *encryptor) protectGroups(groups []format.RowGroup, first int) ([]format.RowGroup, error) {
	groups = slices.Clone(groups)
	for g := range groups {
		err := editChunks(&groups[g], func(column int, entry *format.ColumnChunk) error {
			cipher, err := e.cipher(first+g, column)
			if cipher == nil || err != nil {
				return err
			}
			return e.protectMetadata(entry, cipher, column)
		})
		if err != nil {
			return nil, err
		}
	}
	return groups, nil
}

// protectMetadata names a chunk's key, and hides its metadata from those who can
// read the footer but lack that key.
func (e *encryptor) protectMetadata(entry *format.ColumnChunk, cipher *crypt.ChunkCipher, column int) (err error) {
	m, key := &entry.MetaData.Value, e.columns[column]
	how := format.ColumnCryptoMetaData{WithFooterKey: key == e.footer}
	if !how.WithFooterKey {
		how.WithColumnKey = format.Some(format.EncryptionWithColumnKey{PathInSchema: m.PathInSchema, KeyMetadata: key.metadata})
	}
	entry.CryptoMetaData = format.Some(how)
	if how.WithFooterKey && !e.plaintextFooter {
		return nil
	}
	entry.EncryptedColumnMetaData, err = appendStructure(nil, m, cipher, crypt.ColumnMetaData)
	if err != nil {
		return err
	}
	// In a plaintext footer, readers without keys still expect the offsets and sizes.
	entry.MetaData.Set = e.plaintextFooter
	m.Statistics.Set, m.SizeStatistics.Set, m.GeospatialStatistics.Set = false, false, false
	m.EncodingStats, m.KeyValueMetadata = nil, nil
	m.BloomFilterOffset.Set, m.BloomFilterLength.Set = false, false
	return nil
}

// protectFooter returns the footer, signed or encrypted.
func (e *encryptor) protectFooter(m format.FileMetaData) (_ []byte, err error) {
	m.RowGroups, err = e.protectGroups(m.RowGroups, 0)
	if err != nil {
		return nil, err
	}
	if !e.plaintextFooter {
		how := format.FileCryptoMetaData{EncryptionAlgorithm: e.algorithm, KeyMetadata: e.footer.metadata}
		return e.footer.Seal(format.Append(nil, &how), format.Append(nil, &m), e.FooterAAD())
	}
	m.EncryptionAlgorithm, m.FooterSigningKeyMetadata = format.Some(e.algorithm), e.footer.metadata
	footer := format.Append(nil, &m)
	signature, err := e.footer.Sign(footer, e.FooterAAD())
	return append(footer, signature...), err
}
