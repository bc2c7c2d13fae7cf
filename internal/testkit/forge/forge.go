// Package forge takes a Parquet file apart and lays it out again, so that a test
// can plant a fault in it or make it claim anything. Only tests import it. It
// imports pages and format.
//
// Start at [Parse] or [New], and end at [File.Bytes].
package forge

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"testing"

	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/thriftlite/format"
)

const magic = "PAR1"

// A File is stored as it stands, but for offsets and stored sizes.
type File struct {
	Footer format.FileMetaData // without its row groups
	Groups []*Group
}

// A Group is a row group.
type Group struct {
	Rows   int64
	Chunks []*Chunk
}

// A Chunk is a column chunk with all that belongs to it.
type Chunk struct {
	format.ColumnMetaData
	Pages       []*Page
	ColumnIndex *format.ColumnIndex
	OffsetIndex *format.OffsetIndex
	Bloom       []byte // the bitset
	// Misplace, if set, may change the offsets and sizes once they are known.
	Misplace func(entry *format.ColumnChunk)
}

// A Page is a header and the bytes stored after it.
type Page struct {
	format.PageHeader
	Body []byte
}

// Parse takes apart a sound file that is not encrypted.
func Parse(t testing.TB, data []byte) *File {
	t.Helper()
	data = bytes.Clone(data)
	file, err := pages.Open(bytes.NewReader(data), int64(len(data)), nil)
	if err != nil {
		t.Fatal(err)
	}
	f := &File{Footer: *file.Metadata()}
	for i, stored := range f.Footer.RowGroups {
		group := &Group{Rows: stored.NumRows}
		for column := range file.Schema().Leaves {
			chunk, err := parseChunk(file, data, i, column)
			if err != nil {
				t.Fatal(err)
			}
			group.Chunks = append(group.Chunks, chunk)
		}
		f.Groups = append(f.Groups, group)
	}
	f.Footer.RowGroups = nil
	return f
}

func parseChunk(file *pages.File, data []byte, group, column int) (*Chunk, error) {
	stored, err := file.Chunk(group, column)
	if err != nil {
		return nil, err
	}
	src := bytes.NewReader(data)
	columns, columnsErr := stored.ColumnIndex(src)
	offsets, offsetsErr := stored.OffsetIndex(src)
	bloom, bloomErr := stored.Bloom(src)
	c := &Chunk{ColumnMetaData: *stored.ColumnMetaData, ColumnIndex: columns, OffsetIndex: offsets}
	if bloom != nil {
		c.Bloom = bloom.Bytes()
	}
	for rest := data[stored.Range().Offset:][:stored.Range().Length]; len(rest) > 0; {
		page := new(Page)
		start, err := format.Decode(rest, &page.PageHeader)
		if err != nil {
			return nil, err
		}
		end := start + int(page.CompressedPageSize)
		if end > len(rest) {
			return nil, io.ErrUnexpectedEOF
		}
		page.Body, rest = rest[start:end:end], rest[end:]
		c.Pages = append(c.Pages, page)
	}
	return c, errors.Join(columnsErr, offsetsErr, bloomErr)
}

// New returns a file of one row group, in which each leaf has the same pages. The
// fields are those of the schema, after its root.
func New(rows int64, fields []format.SchemaElement, each ...*Page) *File {
	root, group := format.SchemaElement{Name: "schema"}, &Group{Rows: rows}
	children := int32(len(fields))
	for _, field := range fields {
		if children -= field.NumChildren.Value; !field.Type.Set {
			continue
		}
		chunk := &Chunk{ColumnMetaData: format.ColumnMetaData{Type: field.Type.Value, PathInSchema: []string{field.Name}}, Pages: each}
		for _, page := range each {
			chunk.NumValues += int64(page.DataPageHeader.Value.NumValues)
		}
		group.Chunks = append(group.Chunks, chunk)
	}
	root.NumChildren = format.Some(children)
	return &File{format.FileMetaData{Schema: append([]format.SchemaElement{root}, fields...), NumRows: rows}, []*Group{group}}
}

// DataPage returns an uncompressed page of version 1, whose body is the parts.
func DataPage(values int32, e format.Encoding, parts ...[]byte) *Page {
	p := &Page{Body: bytes.Join(parts, nil)}
	p.UncompressedPageSize = int32(len(p.Body))
	p.DataPageHeader = format.Some(format.DataPageHeader{
		NumValues: values, Encoding: e, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
	})
	return p
}

// DictionaryPage returns an uncompressed dictionary.
func DictionaryPage(entries int32, plain []byte) *Page {
	return &Page{format.PageHeader{
		Type: format.DictionaryPage, UncompressedPageSize: int32(len(plain)),
		DictionaryPageHeader: format.Some(format.DictionaryPageHeader{NumValues: entries}),
	}, plain}
}

// Run returns an RLE run of n values that are 1 to 8 bits wide.
func Run(n int, value byte) []byte { return append(binary.AppendUvarint(nil, uint64(n)<<1), value) }

// Prefixed returns the parts behind their length, as levels and byte arrays are stored.
func Prefixed(parts ...[]byte) []byte {
	all := bytes.Join(parts, nil)
	return append(binary.LittleEndian.AppendUint32(nil, uint32(len(all))), all...)
}

// Bytes lays the file out.
func (f *File) Bytes() []byte {
	data, footer := []byte(magic), f.Footer
	for _, group := range f.Groups {
		stored := format.RowGroup{NumRows: group.Rows}
		for _, chunk := range group.Chunks {
			var entry format.ColumnChunk
			data = chunk.lay(data, &entry)
			stored.Columns.Append(&entry)
		}
		footer.RowGroups = append(footer.RowGroups, stored)
	}
	start := len(data)
	data = format.Append(data, &footer)
	return append(binary.LittleEndian.AppendUint32(data, uint32(len(data)-start)), magic...)
}

func (c *Chunk) lay(data []byte, entry *format.ColumnChunk) []byte {
	entry.MetaData = format.Some(c.ColumnMetaData)
	m := &entry.MetaData.Value
	data = c.layPages(data, m)
	place := func(s format.Structure, tail []byte) (format.Optional[int64], format.Optional[int32]) {
		start := len(data)
		data = append(format.Append(data, s), tail...)
		return format.Some(int64(start)), format.Some(int32(len(data) - start))
	}
	m.BloomFilterOffset, m.BloomFilterLength = format.Optional[int64]{}, format.Optional[int32]{}
	if c.Bloom != nil {
		m.BloomFilterOffset, m.BloomFilterLength = place(&format.BloomFilterHeader{
			NumBytes: int32(len(c.Bloom)), Algorithm: format.BloomSplitBlock, Hash: format.BloomXXHash, Compression: format.BloomUncompressed,
		}, c.Bloom)
	}
	if c.ColumnIndex != nil {
		entry.ColumnIndexOffset, entry.ColumnIndexLength = place(c.ColumnIndex, nil)
	}
	if c.Misplace != nil {
		c.Misplace(entry)
	}
	if c.OffsetIndex != nil {
		entry.OffsetIndexOffset, entry.OffsetIndexLength = place(c.OffsetIndex, nil)
	}
	return data
}

func (c *Chunk) layPages(data []byte, m *format.ColumnMetaData) []byte {
	start, ordinal := int64(len(data)), 0
	m.DataPageOffset, m.DictionaryPageOffset = start, format.Optional[int64]{}
	for i, page := range c.Pages {
		offset := int64(len(data))
		page.CompressedPageSize = int32(len(page.Body))
		data = append(format.Append(data, &page.PageHeader), page.Body...)
		if page.Type == format.DictionaryPage && i == 0 {
			m.DataPageOffset, m.DictionaryPageOffset = int64(len(data)), format.Some(offset)
			continue
		}
		if c.OffsetIndex != nil && ordinal < len(c.OffsetIndex.PageLocations) {
			at := &c.OffsetIndex.PageLocations[ordinal]
			at.Offset, at.CompressedPageSize = offset, int32(int64(len(data))-offset)
		}
		ordinal++
	}
	m.TotalCompressedSize = int64(len(data)) - start
	return data
}
