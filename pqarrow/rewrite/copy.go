package rewrite

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow/internal/write/encode"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// mustBeEncoded reports whether a whole chunk's values change, or its pages would read
// otherwise in a file of ours.
func (o *output) mustBeEncoded() bool {
	return o.nulled != nil || o.source.Sequential() || o.source.in.leaves[o.from].Calendar != nil
}

// storage returns the codec of the output. LZ4 is written as LZ4_RAW, as writers disagree on its frames.
func (o *output) storage() (options pages.ChunkOptions, err error) {
	options = pages.ChunkOptions{Codec: o.codec, Level: o.level, SkipChecksums: true}
	if o.codec == 0 {
		options.Codec, err = codecs.For(o.source.Codec)
	}
	if options.Codec == codecs.LZ4 {
		options.Codec = codecs.LZ4Raw
	}
	return options, err
}

// planCopy settles what is said of a chunk whose pages stay. It returns the work that must
// be done before they are written, if there is any.
func (j *job) planCopy(o *output) (work func() error, err error) {
	storage, err := o.storage()
	if err == nil {
		err = o.keepTrusted()
	}
	if err != nil {
		return nil, err
	}
	measures, recompresses := j.mustMeasure(o), storage.Codec.ID() != o.source.Codec || storage.Level != 0
	if !measures && !recompresses {
		return nil, nil
	}
	return func() error {
		if measures {
			switch copyable, err := j.measure(o); {
			case err != nil:
				return err
			case !copyable:
				return j.encode(o)
			}
		}
		if recompresses {
			return o.appendPages(func() error { return nil })
		}
		return nil
	}, nil
}

// mustMeasure reports whether a chunk's values have to be seen.
func (j *job) mustMeasure(o *output) bool {
	s, info := o.source, o.info
	known, node := info.Statistics.Value, s.in.leaves[o.from]
	lacksBounds := known.MinValue == nil && known.NullCount != format.Some(s.NumValues) && stats.OrderOf(o.Leaf, o.order) != stats.Unordered
	switch {
	case node.Padded:
		return true
	case j.PageIndex && (info.SkipPageIndex || info.ColumnIndex == nil || info.ColumnIndex.NullCounts == nil):
		return true
	case (j.Statistics || j.PageIndex) && (lacksBounds || !known.NullCount.Set || !s.rules.Trusts(stats.Exactness, s.ColumnMetaData)):
		return true
	case lacksBounds && o.hasBounds: // or the other chunks would lose theirs
		return true
	case info.Bloom == nil && (o.bloom || s.BloomFilterOffset.Set) && s.Type != format.Boolean:
		return true
	}
	// The values of removed rows may be among a dictionary's entries, or in bounds that are not exact.
	return !j.Filter.IsZero() && (s.hasDictionary() && (!node.Hinted || node.IsDictionary()) ||
		known.MinValue != nil && !s.rules.Trusts(stats.Exactness, s.ColumnMetaData))
}

func (s *source) hasDictionary() bool {
	return s.DictionaryPageOffset.Value > 0 || slices.ContainsFunc(s.Encodings, format.Encoding.IsDictionary)
}

// measure works out what is said of a chunk from its values, unless they show that its
// pages cannot stay.
func (j *job) measure(o *output) (copyable bool, err error) {
	c, err := j.settings(o, &pages.Page{})
	if err != nil {
		return false, err
	}
	bloom := o.info.Bloom
	if bloom != nil {
		c.BloomRate = 0
	}
	meter, d := encode.NewMeter(c), newDecoder(j.ctx, o)
	var (
		firstRows  []int64
		splitsRows bool
	)
	err = d.eachPage(func() error {
		firstRows = append(firstRows, d.rows)
		defer meter.EndPage()
		return d.eachWindow(func(w *levels, isFirst bool) error {
			splitsRows = splitsRows || isFirst && len(w.rep) > 0 && w.rep[0] != 0
			meter.Add(w.piece(o.Leaf))
			return nil
		})
	})
	if err != nil || d.wasPadded || splitsRows && c.PageIndex || !j.Filter.IsZero() && slices.Contains(d.used, false) {
		return false, err
	}
	o.info, o.firstRows = meter.Finish(), firstRows
	if bloom != nil {
		o.info.Bloom = bloom
	}
	return true, nil
}

// copyPages has each page written as soon as it is read, so that no chunk is in memory whole.
func (o *output) copyPages(write func(*pages.ChunkWriter) error) (failedWrite error) {
	err := o.appendPages(func() error {
		failedWrite = write(o.pages)
		return failedWrite
	})
	return cmp.Or(failedWrite, o.source.place(err))
}

func (o *output) appendPages(afterDataPage func() error) error {
	s := o.source
	storage, err := o.storage()
	if err != nil {
		return err
	}
	o.pages = new(pages.ChunkWriter)
	if err := o.pages.Reset(o.Leaf, storage); err != nil {
		return err
	}
	r := newReader(s)
	defer releaseReader(r)
	for count := 0; err == nil; {
		var page *pages.Page
		switch page, err = r.Next(); {
		case err != nil:
		case page.IsDictionary() || page.NumValues == 0:
			err = o.pages.Copy(r, 0)
		default:
			if err = o.pages.Copy(r, o.rowsIn(page, count)); err == nil {
				err = afterDataPage()
			}
			count++
		}
	}
	switch {
	case !errors.Is(err, io.EOF):
		return err
	case o.pages.Rows() != s.Rows:
		return fault.Format("the chunk has %d rows, but its row group has %d", o.pages.Rows(), s.Rows)
	}
	return nil
}

// rowsIn returns those of the i-th page with values. Where no index will show them, only their sum matters.
func (o *output) rowsIn(page *pages.Page, i int) int {
	switch {
	case o.Leaf.MaxRep == 0:
		return page.NumValues
	case i+1 < len(o.firstRows):
		return int(o.firstRows[i+1] - o.firstRows[i])
	}
	return int(o.source.Rows - o.pages.Rows())
}
