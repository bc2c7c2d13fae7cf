package rewrite

import (
	"slices"

	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pages/encoding"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/internal/write/encode"
	"github.com/chevron/chevron/thriftlite/format"
)

// settings returns those that would have written the source, whose first page is given, with
// the changes that were asked for.
func (j *job) settings(o *output, first *pages.Page) (*encode.Column, error) {
	s := o.source
	storage, err := o.storage()
	if err != nil {
		return nil, err
	}
	file := pqarrow.WriteOptions{
		SkipChecksums: !first.Header.CRC.Set, SkipPageIndex: !j.PageIndex && s.OffsetIndexRange().Length == 0,
		DropUnusedEntries: !j.Filter.IsZero(),
	}
	if first.Header.Type == format.DataPageV2 {
		file.PageVersion = 2
	}
	// Some writers begin with a short page, so the first need not show the limit.
	if s.Leaf.MaxRep == 0 && int64(first.NumValues) < s.Rows && first.NumValues > 0 {
		file.PageRows = max(first.NumValues, int(min(s.Rows/max(s.DataPages(), 1), 1<<20)))
	}
	own := pqarrow.ColumnOptions{Codec: storage.Codec, Level: storage.Level, Encoding: s.valueEncoding(), Dictionary: pqarrow.Off, Statistics: pqarrow.Off}
	if s.hasDictionary() && o.nulled == nil {
		own.Dictionary = pqarrow.On
	}
	if s.Statistics.Set || j.Statistics || j.PageIndex || o.hasBounds {
		own.Statistics = pqarrow.On
	}
	if o.bloom || s.BloomFilterOffset.Set && o.nulled == nil {
		own.Bloom, own.BloomRate = pqarrow.On, j.BloomRate
	}
	c, err := engine.LeafColumn(&o.Column, &file, own)
	c.Order, c.Metadata = o.order, s.KeyValueMetadata
	return c, err
}

// valueEncoding returns that of the pages which hold no indices.
func (s *source) valueEncoding() format.Encoding {
	i := slices.IndexFunc(s.Encodings, func(e format.Encoding) bool {
		// RLE may stand for the levels alone.
		return e != format.Plain && encoding.Check(e, s.Type) == nil && (e != format.RLE || !slices.Contains(s.Encodings, format.Plain))
	})
	if i < 0 {
		return format.Plain
	}
	return s.Encodings[i]
}

// encode adds the kept rows of the source to the chunk, which takes the settings of its first source.
func (j *job) encode(o *output) error {
	d := newDecoder(j.ctx, o)
	t := transcoder{output: o}
	err := d.eachPage(func() error {
		if t.rows == 0 {
			if err := j.startEncoding(o, d); err != nil {
				return err
			}
			t.roomRows, t.roomBytes = o.encoder.Room()
		}
		return d.eachWindow(t.take)
	})
	if err != nil {
		return err
	}
	return t.flush()
}

func (j *job) startEncoding(o *output, d *decoder) error {
	if o.encoder == nil {
		c, err := j.settings(o, d.page)
		if err != nil {
			return err
		}
		// A dictionary that the input had room for does not overflow.
		c.DictionaryBytes = max(c.DictionaryBytes, len(d.dictionary))
		if o.encoder, err = encode.NewChunk(j.ctx, c); err != nil {
			return err
		}
	}
	if d.node.Calendar == nil {
		o.encoder.Declare(d.dictionary, len(d.entries))
	}
	return nil
}
