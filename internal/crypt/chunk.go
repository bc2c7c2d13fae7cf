package crypt

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/chevron/chevron/internal/fault"
)

// A Module is a kind of encrypted thing.
type Module byte

// The modules, numbered as in their additional authenticated data (AAD).
const (
	Footer Module = iota
	ColumnMetaData
	DataPage
	DictionaryPage
	DataPageHeader
	DictionaryPageHeader
	ColumnIndex
	OffsetIndex
	BloomHeader
	BloomBitset
)

// A File holds what all the modules of one file share.
type File struct {
	// AAD is the file's AAD prefix followed by its random identifier.
	AAD []byte
	// CTR is set where pages are not authenticated, under AES_GCM_CTR_V1.
	CTR bool
}

// FooterAAD returns the footer's AAD.
func (f File) FooterAAD() []byte { return append(slices.Clip(f.AAD), byte(Footer)) }

// Chunk returns the cipher of one chunk.
func (f File) Chunk(key *Key, rowGroup, column int) (*ChunkCipher, error) {
	if rowGroup < 0 || rowGroup > math.MaxInt16 || column > math.MaxInt16 {
		return nil, fault.Unsupported("encryption reaches only the first 32,768 row groups and columns of a file")
	}
	return &ChunkCipher{f, key, uint16(rowGroup), uint16(column)}, nil
}

// A ChunkCipher ties each module to its place in the file, so that none can stand in
// for another. It is safe for concurrent use.
type ChunkCipher struct {
	file             File
	key              *Key
	rowGroup, column uint16
}

// Seal appends plain as a module. Only a data page and its header use the ordinal.
func (c *ChunkCipher) Seal(dst, plain []byte, m Module, ordinal int) ([]byte, error) {
	if c.usesCTR(m) {
		return c.key.sealCTR(dst, plain)
	}
	aad, err := c.aad(m, ordinal)
	if err != nil {
		return nil, err
	}
	return c.key.Seal(dst, plain, aad)
}

// Open appends a module's plaintext.
func (c *ChunkCipher) Open(dst, module []byte, m Module, ordinal int) ([]byte, error) {
	if c.usesCTR(m) {
		return c.key.openCTR(dst, module)
	}
	aad, err := c.aad(m, ordinal)
	if err != nil {
		return nil, err
	}
	return c.key.Open(dst, module, aad)
}

func (c *ChunkCipher) usesCTR(m Module) bool {
	return c.file.CTR && (m == DataPage || m == DictionaryPage)
}

func (c *ChunkCipher) aad(m Module, ordinal int) ([]byte, error) {
	const suffixSize = 7
	aad := append(make([]byte, 0, len(c.file.AAD)+suffixSize), c.file.AAD...)
	aad = binary.LittleEndian.AppendUint16(append(aad, byte(m)), c.rowGroup)
	aad = binary.LittleEndian.AppendUint16(aad, c.column)
	if m != DataPage && m != DataPageHeader {
		return aad, nil
	}
	if ordinal > math.MaxInt16 {
		return nil, fault.Unsupported("an encrypted chunk holds at most 32,768 data pages")
	}
	return binary.LittleEndian.AppendUint16(aad, uint16(ordinal)), nil
}
