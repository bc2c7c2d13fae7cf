package pqarrow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pages/encoding"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/pqarrow/internal/write/encode"
	"github.com/chevron/chevron/pqarrow/internal/write/shred"
	"github.com/chevron/chevron/thriftlite/format"
)

const (
	defaultRowGroupRows    = 1 << 20
	defaultRowGroupBytes   = 256 << 20
	defaultPageRows        = 20_000
	defaultPageBytes       = 1 << 20
	defaultDictionaryBytes = 1 << 20
	defaultBloomRate       = 0.01

	// readableDepth is the default of Limits.SchemaDepth: we write nothing deeper.
	readableDepth = 250
	// largestPage leaves room for levels and for what an encoding or codec adds.
	largestPage = 1 << 29
)

// A writePlan is how a schema is stored under some options.
type writePlan struct {
	declared *arrow.Schema
	elements []format.SchemaElement
	names    *leafFinder
	columns  []*encode.Column
}

func (o *WriteOptions) plan(s *arrow.Schema) (p writePlan, err error) {
	if err := o.check(); err != nil {
		return p, err
	}
	p.declared = schema.AsDeclared(s)
	if o.DropUnusedEntries {
		p.declared, _ = schema.WithoutEntryLists(p.declared)
	}
	p.elements, err = schema.Elements(p.declared, schema.StorageChoices{Int96: o.Int96, IntegerDecimals: o.IntegerDecimals})
	if err != nil {
		return p, err
	}
	stored, err := format.NewSchema(p.elements, readableDepth)
	if err != nil {
		return p, err
	}
	p.names = &leafFinder{declared: p.declared, stored: stored}
	p.columns, err = o.columns(shred.Columns(p.declared, stored), p.names)
	return p, err
}

func (o *WriteOptions) check() error {
	for _, option := range []struct {
		name        string
		value, most int64
	}{
		{"RowGroupRows", o.RowGroupRows, 1 << 62},
		{"RowGroupBytes", o.RowGroupBytes, 1 << 62},
		{"BlockBytes", o.BlockBytes, 1 << 40},
		{"PageRows", int64(o.PageRows), largestPage},
		{"PageBytes", int64(o.PageBytes), largestPage},
		{"DictionaryBytes", int64(o.DictionaryBytes), largestPage},
		{"BoundBytes", int64(o.BoundBytes), largestPage},
		{"PageVersion", int64(o.PageVersion), 2},
		{"Threads", int64(o.Threads), 1 << 20},
	} {
		if option.value < 0 || option.value > option.most {
			return fault.Errorf("%v is %d, outside 0 to %d", fault.Option("WriteOptions."+option.name), option.value, option.most)
		}
	}
	return o.Codec.Check(o.Level)
}

func (o *WriteOptions) layout(names *leafFinder) (encode.Layout, error) {
	layout := encode.Layout{
		RowGroupRows:  cmp.Or(o.RowGroupRows, defaultRowGroupRows),
		RowGroupBytes: cmp.Or(o.RowGroupBytes, min(o.BlockBytes, defaultRowGroupBytes), defaultRowGroupBytes),
		BlockBytes:    o.BlockBytes,
		Encrypted:     o.Encryption != nil,
		Threads:       o.Threads,
		Budget:        o.Budget.shared(),
	}
	for _, key := range o.SortedBy {
		leaves, _, err := names.find(key.Column)
		if err == nil && len(leaves) != 1 {
			err = fmt.Errorf("%q has %d leaves: name one", key.Column, len(leaves))
		}
		if err != nil {
			return layout, fault.At(err, "%v", fault.Option("WriteOptions.SortedBy"))
		}
		layout.Sorting = append(layout.Sorting, format.SortingColumn{
			ColumnIdx: int32(leaves[0]), Descending: key.Descending, NullsFirst: key.NullsFirst,
		})
	}
	return layout, nil
}

// columns settles how each leaf is written.
func (o *WriteOptions) columns(leaves []*shred.Column, names *leafFinder) ([]*encode.Column, error) {
	type override struct {
		options ColumnOptions
		leaves  []int
		depth   int
	}
	var overrides []override
	for _, name := range slices.Sorted(maps.Keys(o.Columns)) {
		named, depth, err := names.find(name)
		if err != nil {
			return nil, fault.At(err, "%v", fault.Option("WriteOptions.Columns"))
		}
		overrides = append(overrides, override{o.Columns[name], named, depth})
	}
	slices.SortStableFunc(overrides, func(a, b override) int { return cmp.Compare(a.depth, b.depth) })

	file := ColumnOptions{Codec: cmp.Or(o.Codec, codecs.Snappy), Level: o.Level, Dictionary: o.Dictionary, Statistics: o.Statistics}
	chosen := slices.Repeat([]ColumnOptions{file}, len(leaves))
	for _, override := range overrides {
		for _, leaf := range override.leaves {
			chosen[leaf] = override.options.over(chosen[leaf])
		}
	}
	columns := make([]*encode.Column, len(leaves))
	for i, leaf := range leaves {
		if err := chosen[i].check(leaf.Leaf); err != nil {
			return nil, fault.At(err, "column %q", leaf.Leaf)
		}
		columns[i] = o.column(leaf, chosen[i])
	}
	return columns, nil
}

// over fills in what c leaves open from the options above it.
func (c ColumnOptions) over(above ColumnOptions) ColumnOptions {
	c.Codec = cmp.Or(c.Codec, above.Codec)
	if c.Codec == above.Codec {
		c.Level = cmp.Or(c.Level, above.Level)
	}
	if c.Encoding != format.Plain {
		above.Dictionary = Off
	}
	if c.Metadata == nil {
		c.Metadata = above.Metadata
	}
	if c.BloomRate != 0 {
		above.Bloom = On
	}
	c.Encoding, c.Dictionary = cmp.Or(c.Encoding, above.Encoding), cmp.Or(c.Dictionary, above.Dictionary)
	c.Statistics, c.Bloom = cmp.Or(c.Statistics, above.Statistics), cmp.Or(c.Bloom, above.Bloom)
	c.BloomRate = cmp.Or(c.BloomRate, above.BloomRate)
	return c
}

func (c ColumnOptions) check(leaf *format.Node) error {
	if !(c.BloomRate >= 0 && c.BloomRate < 1) {
		return fmt.Errorf("ColumnOptions.BloomRate is %v, outside 0 to 1", c.BloomRate)
	}
	if c.Encoding.IsDictionary() {
		return fmt.Errorf("%s is chosen by ColumnOptions.Dictionary, not by Encoding", c.Encoding)
	}
	return cmp.Or(c.Codec.Check(c.Level), encoding.Check(c.Encoding, leaf.Type.Value))
}

func (o *WriteOptions) column(leaf *shred.Column, c ColumnOptions) *encode.Column {
	column := &encode.Column{
		Column:          leaf,
		ChunkOptions:    pages.ChunkOptions{Codec: c.Codec, Level: c.Level, V2: o.PageVersion == 2, SkipChecksums: o.SkipChecksums},
		Encoding:        c.Encoding,
		DropUnused:      o.DropUnusedEntries && leaf.Declared != nil,
		PageRows:        cmp.Or(o.PageRows, defaultPageRows),
		PageBytes:       cmp.Or(o.PageBytes, defaultPageBytes),
		DictionaryBytes: cmp.Or(o.DictionaryBytes, defaultDictionaryBytes),
		Order:           o.order(leaf.Leaf),
		Statistics:      c.Statistics != Off,
		PageIndex:       !o.SkipPageIndex,
		BoundBytes:      o.BoundBytes,
	}
	for _, key := range slices.Sorted(maps.Keys(c.Metadata)) {
		column.Metadata = append(column.Metadata, format.KeyValue{Key: key, Value: format.Some(c.Metadata[key])})
	}
	if leaf.Leaf.Type.Value == format.Boolean || leaf.Leaf.LogicalType.Kind == format.LogicalUnknown {
		return column
	}
	switch c.Dictionary {
	case Off:
		column.Dictionary = encode.Never
	case On:
		column.Dictionary = encode.UpToLimit
	default:
		column.Dictionary = encode.WhereItPays
	}
	if c.Bloom == On {
		column.BloomRate = cmp.Or(c.BloomRate, defaultBloomRate)
	}
	return column
}

func (o *WriteOptions) order(leaf *format.Node) format.ColumnOrder {
	switch physical := leaf.Type.Value; {
	case !o.TotalOrder:
	case physical == format.Int96:
		return format.Int96TimestampOrder
	case physical == format.Float || physical == format.Double || leaf.LogicalType.Kind == format.LogicalFloat16:
		return format.IEEE754TotalOrder
	}
	return format.TypeDefinedOrder
}
