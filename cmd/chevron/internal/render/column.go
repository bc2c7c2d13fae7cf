// Package render prints Arrow batches as an aligned table, JSON lines or CSV,
// without losing a digit and without letting text pass for anything but text.
// Only the command imports it, since it links arrow-go's variant decoder.
//
// Start with [NewJSONL], and with column.go for how each type is printed.
package render

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/fault"
)

// A Writer prints batches of one schema, which it only borrows, on one goroutine.
type Writer interface {
	Write(batch arrow.RecordBatch) error
	// Close prints what is buffered, and does not close the sink.
	Close() error
}

// A printer appends row i, which is not null.
type printer func(dst []byte, i int) []byte

// A column prints one array. Its type is looked at once, not for each value.
type column struct {
	null       func(i int) bool
	cell, json printer            // as a cell of its own, and inside JSON
	bytes      func(i int) []byte // of a binary type
	number     bool
	text       bool // whether a cell is the file's own text
}

// absent is null in every row.
var absent = column{null: func(int) bool { return true }}

func (c *column) appendJSON(dst []byte, i int) []byte {
	if c.null(i) {
		return append(dst, "null"...)
	}
	return c.json(dst, i)
}

// appendShown appends a table's cell. Old writers do not mark text as text, so
// bytes that can be read are shown as b'…'.
func (c *column) appendShown(dst []byte, i int) []byte {
	switch {
	case c.null(i):
		return append(dst, "null"...)
	case c.bytes != nil && !slices.ContainsFunc(c.bytes(i), func(b byte) bool { return b < ' ' || b > '~' }):
		return append(append(append(dst, "b'"...), c.bytes(i)...), '\'')
	}
	return c.cell(dst, i)
}

// A compiler makes columns, and keeps the first fault that printing them meets.
type compiler struct{ err error }

func (k *compiler) fail(err error) {
	if k.err == nil {
		k.err = err
	}
}

func (k *compiler) columns(batch arrow.RecordBatch) []column {
	columns := make([]column, batch.NumCols())
	for i := range columns {
		columns[i] = k.column(batch.Schema().Field(i), batch.Column(i))
	}
	return columns
}

// Value returns row i of an array as a table shows it, but unescaped, and as JSON.
func Value(field arrow.Field, values arrow.Array, i int) (cell string, json []byte) {
	c := new(compiler).column(field, values)
	return string(c.appendShown(nil, i)), c.appendJSON(nil, i)
}

func extensionOf(field arrow.Field) string {
	if extension, ok := field.Type.(arrow.ExtensionType); ok {
		return extension.ExtensionName()
	}
	name, _ := field.Metadata.GetValue(arrowschema.ExtensionNameKey)
	return name
}

func (k *compiler) column(field arrow.Field, values arrow.Array) column {
	return k.named(field.Name, extensionOf(field), values)
}

func (k *compiler) named(name, extension string, values arrow.Array) column {
	var c column
	switch a := values.(type) {
	case array.ExtensionArray:
		return k.named(name, a.ExtensionType().ExtensionName(), a.Storage())
	case *array.Null:
		return absent
	case *array.Dictionary:
		if a.Len() == 0 {
			return absent // it may have no entries to look at
		}
		return through(k.named(name, extension, a.Dictionary()), a.IsNull, a.GetValueIndex)
	case *array.RunEndEncoded:
		return through(k.named(name, extension, a.Values()), a.IsNull, a.GetPhysicalIndex)
	case *array.Map:
		c = literal(k.mapOf(a))
	case array.ListLike:
		item := k.column(a.DataType().(arrow.ListLikeType).ElemField(), a.ListValues())
		c = literal(listOf(a, item.appendJSON))
	case *array.Struct:
		if extension == arrowschema.VariantName && child(a, "metadata") != nil {
			c = literal(k.variant(name, a))
		} else {
			c = literal(k.structOf(a))
		}
	case interface{ Value(int) string }:
		c.cell = func(dst []byte, i int) []byte { return append(dst, a.Value(i)...) }
		c.json = func(dst []byte, i int) []byte { return appendQuoted(dst, a.Value(i)) }
		c.text = true
	case interface{ Value(int) []byte }:
		c = bytesOf(a.Value)
		if fixed, ok := values.DataType().(*arrow.FixedSizeBinaryType); ok && fixed.ByteWidth == 16 && extension == arrowschema.UUIDName {
			c = quoted(func(dst []byte, i int) []byte { return appendUUID(dst, a.Value(i)) })
		}
	case *array.Boolean:
		c = literal(func(dst []byte, i int) []byte { return strconv.AppendBool(dst, a.Value(i)) })
	default:
		if c = number(values); c.cell == nil {
			c = temporal(values)
		}
		if c.cell == nil {
			k.fail(fault.Unsupported("field %q has type %s, which cannot be printed", name, values.DataType()))
			return absent
		}
	}
	c.null = values.IsNull
	return c
}

// literal is for what reads the same in a cell and in JSON.
func literal(p printer) column { return column{cell: p, json: p} }

// quoted is for what is a string in JSON, and never needs escaping.
func quoted(p printer) column {
	return column{cell: p, json: func(dst []byte, i int) []byte { return append(p(append(dst, '"'), i), '"') }}
}

// through returns the column whose row i is row at(i) of values.
func through(values column, null func(int) bool, at func(int) int) column {
	c := values
	c.null = func(i int) bool { return null(i) || values.null(at(i)) }
	c.cell = func(dst []byte, i int) []byte { return values.cell(dst, at(i)) }
	c.json = func(dst []byte, i int) []byte { return values.json(dst, at(i)) }
	if values.bytes != nil {
		c.bytes = func(i int) []byte { return values.bytes(at(i)) }
	}
	return c
}

func bytesOf(value func(int) []byte) column {
	return column{
		bytes: value,
		cell:  func(dst []byte, i int) []byte { return hex.AppendEncode(append(dst, "0x"...), value(i)) },
		json:  func(dst []byte, i int) []byte { return appendBase64(dst, value(i)) },
	}
}

func appendBase64(dst, value []byte) []byte {
	return append(base64.StdEncoding.AppendEncode(append(dst, '"'), value), '"')
}

func appendUUID(dst, value []byte) []byte {
	for _, size := range [...]int{4, 2, 2, 2} {
		dst, value = append(hex.AppendEncode(dst, value[:size]), '-'), value[size:]
	}
	return hex.AppendEncode(dst, value)
}

// closeWith ends a list or an object, each of whose members was followed by a comma.
func closeWith(dst []byte, bracket byte) []byte {
	if dst[len(dst)-1] == ',' {
		dst = dst[:len(dst)-1]
	}
	return append(dst, bracket)
}

func listOf(a array.ListLike, item printer) printer {
	return func(dst []byte, i int) []byte {
		dst = append(dst, '[')
		for from, to := a.ValueOffsets(i); from < to; from++ {
			dst = append(item(dst, int(from)), ',')
		}
		return closeWith(dst, ']')
	}
}

func (k *compiler) mapOf(a *array.Map) printer {
	entries := k.fields(a.ListValues().(*array.Struct))
	keys, values := entries[0], entries[1]
	return func(dst []byte, i int) []byte {
		dst = append(dst, '{')
		for from, to := a.ValueOffsets(i); from < to; from++ {
			start := len(dst)
			if dst = keys.appendJSON(dst, int(from)); dst[start] != '"' {
				dst = appendQuoted(dst[:start], string(dst[start:]))
			}
			dst = append(values.appendJSON(append(dst, ':'), int(from)), ',')
		}
		return closeWith(dst, '}')
	}
}

func (k *compiler) fields(a *array.Struct) []column {
	columns := make([]column, a.NumField())
	for i, field := range a.DataType().(*arrow.StructType).Fields() {
		columns[i] = k.column(field, a.Field(i))
	}
	return columns
}

func (k *compiler) structOf(a *array.Struct) printer {
	return objectOf(keysOf(a.DataType().(*arrow.StructType).Fields()), k.fields(a))
}

// keysOf returns each field's name as it starts a member of an object.
func keysOf(fields []arrow.Field) []string {
	keys := make([]string, len(fields))
	for i, field := range fields {
		keys[i] = string(appendQuoted(nil, field.Name)) + ":"
	}
	return keys
}

func objectOf(keys []string, columns []column) printer {
	return func(dst []byte, i int) []byte {
		dst = append(dst, '{')
		for j := range columns {
			dst = append(columns[j].appendJSON(append(dst, keys[j]...), i), ',')
		}
		return closeWith(dst, '}')
	}
}
