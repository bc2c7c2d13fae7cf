package main

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
)

// columnsWithout returns the names of what a read has besides some columns. The reader
// resolves those, so that they are spelled as in --columns.
func columnsWithout(ctx context.Context, d *dataset.Dataset, o pqarrow.ReadOptions, excluded []string) ([]string, error) {
	o.RowIndex = ""
	read, err := d.Schema(ctx, &o)
	if err != nil {
		return nil, err
	}
	o.Columns = excluded
	unwanted, err := d.Schema(ctx, &o)
	if err != nil {
		return nil, fault.At(err, "--exclude")
	}
	names := namesWithout("", read.Fields(), unwanted.Fields())
	if names == nil {
		return nil, usagef("--exclude leaves no column")
	}
	return names, nil
}

func namesWithout(prefix string, fields, unwanted []arrow.Field) (names []string) {
	for _, field := range fields {
		i := slices.IndexFunc(unwanted, func(other arrow.Field) bool { return other.Name == field.Name })
		if i < 0 {
			names = append(names, prefix+field.Name)
		} else {
			names = append(names, namesWithout(prefix+field.Name+".", namedChildren(field.Type), namedChildren(unwanted[i].Type))...)
		}
	}
	return names
}

// namedChildren passes through lists, as dotted names do. Of a map it returns only the
// value, since the keys go wherever that goes.
func namedChildren(dt arrow.DataType) []arrow.Field {
	switch dt := arrays.LayoutOf(dt).(type) {
	case *arrow.MapType:
		return []arrow.Field{dt.ItemField()}
	case arrow.ListLikeType:
		return namedChildren(dt.Elem())
	case *arrow.StructType:
		return dt.Fields()
	}
	return nil
}
