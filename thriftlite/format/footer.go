package format

import (
	"math"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/thriftlite"
)

// FileMetaData is the footer.
type FileMetaData struct {
	Version                  int32
	Schema                   []SchemaElement
	NumRows                  int64 // some writers get it wrong: trust the row groups
	RowGroups                []RowGroup
	KeyValueMetadata         []KeyValue
	CreatedBy                Optional[string]
	ColumnOrders             []ColumnOrder
	EncryptionAlgorithm      Optional[EncryptionAlgorithm]
	FooterSigningKeyMetadata []byte
}

// Read implements [Structure].
func (m *FileMetaData) Read(r *thriftlite.Reader) { m.ReadAtMost(r, math.MaxInt) }

// ReadAtMost is Read, but refuses a schema of over maxElements before decoding it.
func (m *FileMetaData) ReadAtMost(r *thriftlite.Reader, maxElements int) {
	f := r.Struct()
	for f.Next() {
		switch f.ID() {
		case 1:
			m.Version = f.I32()
		case 2:
			m.Schema = readSchema(&f, r, maxElements)
		case 3:
			m.NumRows = f.I64()
		case 4:
			m.RowGroups = readStructs[RowGroup](&f, r)
		case 5:
			m.KeyValueMetadata = readStructs[KeyValue](&f, r)
		case 6:
			m.CreatedBy = taken(&f, f.Text())
		case 7:
			m.ColumnOrders = readStructs[ColumnOrder](&f, r)
		case 8:
			readStruct(&f, r, &m.EncryptionAlgorithm)
		case 9:
			m.FooterSigningKeyMetadata = f.Binary()
		}
	}
	f.Require("FileMetaData", 1, 2, 3, 4)
}

// Write implements [Structure].
func (m *FileMetaData) Write(w *thriftlite.Writer) {
	f := w.Struct()
	f.I32(1, m.Version)
	writeStructs(&f, 2, m.Schema)
	f.I64(3, m.NumRows)
	writeStructs(&f, 4, m.RowGroups)
	putStructs(&f, 5, m.KeyValueMetadata)
	put(f.Text, 6, m.CreatedBy)
	putStructs(&f, 7, m.ColumnOrders)
	putStruct(&f, 8, &m.EncryptionAlgorithm)
	putBinary(&f, 9, m.FooterSigningKeyMetadata)
	f.End()
}

// KeyValue is one entry of application metadata.
type KeyValue struct {
	Key   string
	Value Optional[string]
}

// Read implements [Structure].
func (kv *KeyValue) Read(r *thriftlite.Reader) {
	f := r.Struct()
	for f.Next() {
		switch f.ID() {
		case 1:
			kv.Key = f.Text()
		case 2:
			kv.Value = taken(&f, f.Text())
		}
	}
	f.Require("KeyValue", 1)
}

// Write implements [Structure].
func (kv *KeyValue) Write(w *thriftlite.Writer) {
	f := w.Struct()
	f.Text(1, kv.Key)
	put(f.Text, 2, kv.Value)
	f.End()
}

func readSchema(f *fields, r *reader, maxElements int) []SchemaElement {
	size := f.List(thriftlite.Struct)
	if size > maxElements {
		r.Fail(fault.Limit("the schema has %d fields, more than %v allows", size, fault.Option("Limits.Columns")))
	}
	return readElements(r, size, (*SchemaElement).Read)
}
