package pqarrow

import (
	"context"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/pqarrow/internal/read/query"
)

// A LeafBatch is some rows of one leaf, as the layers above it and its values.
// Whatever lies under a null struct is null too.
type LeafBatch struct {
	RowGroup int
	Rows     int
	// Layers are the structs and lists above the leaf, outermost first. A map is
	// a list of structs.
	Layers []Layer
	// Values has a slot for each item of the innermost list, or else for each row.
	// It is an *array.Dictionary where [ReadOptions] make the leaf one.
	Values arrow.Array
}

// A Layer is a struct or a list: one slot for each item of the list above it, or
// else for each row.
type Layer struct {
	Name string
	Len  int
	// Validity has a set bit for each slot that is not null. It is nil if none is.
	Validity []byte
	// Offsets place each slot's items in the next layer. They are nil for a struct.
	Offsets []int32
}

// Layers reads one leaf across row groups, and yields at most one error, last.
// The leaf takes the place of the options' Columns and RowIndex. A batch is valid
// for its turn of the loop; its Values can be retained.
func (r reads) Layers(ctx context.Context, leaf string, options *ReadOptions) iter.Seq2[*LeafBatch, error] {
	return func(yield func(*LeafBatch, error) bool) {
		for batches, err := range r.AlignedLayers(ctx, []string{leaf}, options) {
			if err != nil {
				yield(nil, err)
			} else if !yield(batches[0], nil) {
				return
			}
		}
	}
}

// AlignedLayers is [File.Layers] for several leaves. Each turn of the loop has a batch
// for each leaf, in the order given, and all of them hold the same rows.
func (r reads) AlignedLayers(ctx context.Context, leaves []string, options *ReadOptions) iter.Seq2[[]*LeafBatch, error] {
	return func(yield func([]*LeafBatch, error) bool) {
		o := options.query()
		o.Columns, o.RowIndex = append([]string{}, leaves...), ""
		q, err := r.table.Query(ctx, o)
		if err == nil {
			err = q.Layers(ctx, func(batches []query.LeafBatch) bool { return yield(leafBatchesOf(batches), nil) })
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

func leafBatchesOf(batches []query.LeafBatch) []*LeafBatch {
	all := make([]*LeafBatch, len(batches))
	for i, b := range batches {
		all[i] = &LeafBatch{RowGroup: b.RowGroup, Rows: b.Rows, Layers: make([]Layer, len(b.Layers)), Values: b.Values}
		for j, l := range b.Layers {
			all[i].Layers[j] = Layer{l.Name, l.Len, l.Validity, l.Offsets}
		}
	}
	return all
}
