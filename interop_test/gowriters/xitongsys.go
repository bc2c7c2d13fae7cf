package main

import (
	"context"
	"io"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/parquet-go/parquet-go"
	parquetgothrift "github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/xitongsys/parquet-go/common"
	"github.com/xitongsys/parquet-go/layout"
	xformat "github.com/xitongsys/parquet-go/parquet"
	"github.com/xitongsys/parquet-go/schema"
	"github.com/xitongsys/parquet-go/writer"
)

func writeXitongsys(out io.Writer, source *parquet.File, groups [][]parquet.Row, s settings) error {
	elements, err := schemaElements(source)
	if err != nil {
		return err
	}
	w, err := writer.NewParquetWriterFromWriter(out, elements, 1)
	if err != nil {
		return err
	}
	for i, info := range w.SchemaHandler.Infos {
		if element := elements[i]; s.dictionary && element.IsSetType() && element.GetType() != xformat.Type_BOOLEAN {
			info.Encoding = xformat.Encoding_PLAIN_DICTIONARY
		}
	}
	w.PageSize, w.MarshalFunc = int64(s.pageBytes), marshalRows
	for _, group := range groups {
		for _, row := range group {
			w.Objs = append(w.Objs, row)
		}
		if err := w.Flush(true); err != nil {
			return err
		}
	}
	return w.WriteStop()
}

// schemaElements carries the schema from one library to the other as Thrift.
func schemaElements(source *parquet.File) ([]*xformat.SchemaElement, error) {
	var elements []*xformat.SchemaElement
	for _, from := range source.Metadata().Schema {
		data, err := parquetgothrift.Marshal(new(parquetgothrift.CompactProtocol), &from)
		if err != nil {
			return nil, err
		}
		buffer, element := thrift.NewTMemoryBuffer(), xformat.NewSchemaElement()
		if _, err := buffer.Write(data); err != nil {
			return nil, err
		}
		if err := element.Read(context.Background(), thrift.NewTCompactProtocolConf(buffer, nil)); err != nil {
			return nil, err
		}
		elements = append(elements, element)
	}
	return elements, nil
}

// marshalRows stands in for the library's reflection over structs. Pages and their
// statistics are made afterwards, by the library.
func marshalRows(rows []any, handler *schema.SchemaHandler) (*map[string]*layout.Table, error) { //nolint:gocritic // the library's signature
	byPath, byColumn := map[string]*layout.Table{}, []*layout.Table{}
	for _, path := range handler.ValueColumns {
		table, index := layout.NewEmptyTable(), handler.MapIndex[path]
		table.Path, table.Schema, table.Info = common.StrToPath(path), handler.SchemaElements[index], handler.Infos[index]
		table.RepetitionType = table.Schema.GetRepetitionType()
		var err error
		if table.MaxDefinitionLevel, err = handler.MaxDefinitionLevel(table.Path); err != nil {
			return nil, err
		}
		if table.MaxRepetitionLevel, err = handler.MaxRepetitionLevel(table.Path); err != nil {
			return nil, err
		}
		byPath[path], byColumn = table, append(byColumn, table)
	}
	for _, row := range rows {
		for _, value := range row.(parquet.Row) {
			table := byColumn[value.Column()]
			table.Values = append(table.Values, goValue(value))
			table.DefinitionLevels = append(table.DefinitionLevels, int32(value.DefinitionLevel()))
			table.RepetitionLevels = append(table.RepetitionLevels, int32(value.RepetitionLevel()))
		}
	}
	return &byPath, nil
}

func goValue(v parquet.Value) any {
	if v.IsNull() {
		return nil
	}
	switch v.Kind() {
	case parquet.Boolean:
		return v.Boolean()
	case parquet.Int32:
		return v.Int32()
	case parquet.Int64:
		return v.Int64()
	case parquet.Float:
		return v.Float()
	case parquet.Double:
		return v.Double()
	default:
		return string(v.ByteArray())
	}
}
