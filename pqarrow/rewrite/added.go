package rewrite

import (
	"cmp"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/pqarrow/internal/write/encode"
)

// addedRows cuts the batches of the added columns where the inputs' row groups end.
type addedRows struct {
	reader     array.RecordReader // nil for none
	used, size int64              // of the current batch
	taken      int64
}

// take visits the next n rows, a run of one batch at a time. With a nil visit they are passed over.
func (a *addedRows) take(n int64, visit func(batch arrow.RecordBatch, from, count int) error) error {
	for a.reader != nil && n > 0 {
		if more, err := a.advance(); !more {
			return cmp.Or(err, fault.Errorf("%v ends after %d rows, and the inputs have more", named("Add"), a.taken))
		}
		count := min(n, a.size-a.used)
		if visit != nil {
			if err := visit(a.reader.RecordBatch(), int(a.used), int(count)); err != nil {
				return err
			}
		}
		a.used, a.taken, n = a.used+count, a.taken+count, n-count
	}
	return nil
}

func (a *addedRows) advance() (more bool, err error) {
	for a.used == a.size && err == nil {
		if !a.reader.Next() {
			return false, fault.At(a.reader.Err(), "%v", named("Add"))
		}
		batch := a.reader.RecordBatch()
		a.used, a.size, err = 0, batch.NumRows(), schema.CheckBatch(a.reader.Schema(), batch.Schema())
	}
	return err == nil, fault.At(err, "%v", named("Add"))
}

func (a *addedRows) checkEnd() error {
	if a.reader == nil {
		return nil
	}
	more, err := a.advance()
	if more {
		return fault.Errorf("%v has more than the inputs' %d rows", named("Add"), a.taken)
	}
	return err
}

// encodeAdded adds the kept ones of so many rows to the chunks of the added columns.
func (j *job) encodeAdded(g *rowGroup, size int64, kept []byte) error {
	first := 0 // of a run, in the row group
	return j.added.take(size, func(batch arrow.RecordBatch, from, count int) error {
		defer func() { first += count }()
		return j.eachOutput(g, func(o *output) bool { return o.source == nil }, func(o *output) (err error) {
			if o.encoder == nil {
				o.encoder, err = j.newAddedChunk(g, o)
			}
			for at, end := first, first+count; at < end && err == nil; {
				stop := end
				if kept != nil {
					end = max(min(end, 8*len(kept)), at)
					at = bitmap.Next(kept, at, end, true)
					stop = bitmap.Next(kept, at, end, false)
				}
				err, at = o.encoder.AddArray(batch.Column(o.Field).Data(), from+at-first, stop-at), stop
			}
			return fault.At(err, "%v, column %q", named("Add"), o.Leaf)
		})
	})
}

// newAddedChunk has the writer's defaults, but the codec of its row group's first chunk.
func (j *job) newAddedChunk(g *rowGroup, o *output) (*encode.Chunk, error) {
	own := pqarrow.ColumnOptions{Codec: o.codec, Level: o.level}
	if neighbour := g.outputs[0]; o.codec == 0 && neighbour.source != nil {
		storage, _ := neighbour.storage() // its own chunk has met any error
		own.Codec = storage.Codec
	}
	if o.bloom {
		own.Bloom, own.BloomRate = pqarrow.On, j.BloomRate
	}
	own.Codec = cmp.Or(own.Codec, codecs.Snappy)
	c, err := engine.LeafColumn(&o.Column, &pqarrow.WriteOptions{DropUnusedEntries: !j.Filter.IsZero()}, own)
	if err != nil {
		return nil, err
	}
	return encode.NewChunk(j.ctx, c)
}
