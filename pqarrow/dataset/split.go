package dataset

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/internal/read/query"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/pqarrow/store"
)

// A Split is a share of a read. It marshals as JSON and holds all that [OpenSplit]
// needs, so any process over the same store can read it.
type Split struct {
	Pieces []Piece `json:"pieces"`

	// Schema holds the columns that the read needs, encoded as ARROW:schema is. It
	// is empty for a dataset of one file, whose footer says as much.
	Schema string `json:"schema,omitempty"`

	// Partitions are the keys of the folders that give columns their values.
	Partitions []string `json:"partitions,omitempty"`
}

// A Piece is the row groups of one file that belong to a split.
type Piece struct {
	Name  string        `json:"name"`
	Range pqarrow.Split `json:"range"`

	// Base is the length of the name's prefix in which no folder is a partition.
	Base int `json:"base,omitempty"`

	// The file as it was when the split was made. Another is [store.ErrChanged].
	Size      int64  `json:"size"`
	Version   string `json:"version,omitempty"`
	Rows      int64  `json:"rows"`
	RowGroups int    `json:"row_groups"`

	// The file's place in the dataset, if the read numbers rows or row groups.
	FirstRow      int64 `json:"first_row,omitempty"`
	FirstRowGroup int   `json:"first_row_group,omitempty"`
}

// Splits divides a read into shares of about bytes of Parquet: small files are put
// together, and large ones are cut between row groups. Reading the splits in order,
// each with opts, gives the rows of the whole read. Files that partitions rule out
// are in none. Offset, Limit and Split cannot be shared out, and are errors.
func (d *Dataset) Splits(ctx context.Context, opts *pqarrow.ReadOptions, bytes int64) ([]Split, error) {
	o := engine.Options(opts)
	if o.Offset != 0 || o.Limit != 0 || o.Split != nil || d.files[0].share != nil {
		return nil, errors.New("a read with an offset, a limit or a split cannot be split")
	}
	if bytes <= 0 {
		return nil, fmt.Errorf("a split cannot have %d bytes", bytes)
	}
	q, err := d.table.Query(ctx, o)
	if err != nil {
		return nil, err
	}
	var common Split
	if !d.table.HasOwnSchema() {
		var needed *arrow.Schema
		needed, common.Partitions = q.Needs()
		common.Schema, err = arrowschema.Encode(needed)
		if err != nil {
			return nil, err
		}
	}
	shares, err := q.Shares(ctx, bytes)
	if err != nil {
		return nil, err
	}
	var splits []Split
	var room int64
	for _, share := range shares {
		piece := d.pieceOf(d.files[share.Member], share.Share)
		if piece.Range.Length > room || piece.Range.Length < piece.Size || splits == nil {
			splits, room = append(splits, common), bytes
		}
		last := &splits[len(splits)-1]
		last.Pieces, room = append(last.Pieces, piece), room-piece.Range.Length
	}
	return splits, nil
}

func (d *Dataset) pieceOf(f *file, s query.Share) Piece {
	return Piece{
		Name: f.Name, Range: pqarrow.Split{Offset: s.Offset, Length: s.Length}, Base: f.base,
		Size: s.Bytes, Version: d.version(f), Rows: s.Rows, RowGroups: s.RowGroups,
		FirstRow: s.FirstRow, FirstRowGroup: s.FirstRowGroup,
	}
}

func (p Piece) share() *query.Share {
	return &query.Share{
		Split:    query.Split{Offset: p.Range.Offset, Length: p.Range.Length},
		Extent:   query.Extent{Bytes: p.Size, Rows: p.Rows, RowGroups: p.RowGroups},
		FirstRow: p.FirstRow, FirstRowGroup: p.FirstRowGroup,
	}
}

// OpenSplit returns the dataset of one split, and opens no file yet. Give it the
// Options of the dataset that was split, and read it with the same ReadOptions: it
// then has that read's schema, and its rows keep their numbers.
func OpenSplit(ctx context.Context, split Split, opts *Options) (*Dataset, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if len(split.Pieces) == 0 || split.Schema == "" && len(split.Pieces) > 1 {
		return nil, errors.New("the split has no pieces, or several and no schema")
	}
	d := newDataset(opts)
	if split.Schema != "" {
		decoded, err := arrowschema.Decode(split.Schema)
		if err != nil {
			return nil, fmt.Errorf("the split's schema: %w", err)
		}
		d.opts.Schema = schema.FromArrow(decoded).ResolveExtensions().Schema()
	}
	files := make([]*file, len(split.Pieces))
	for i, p := range split.Pieces {
		if p.Base < 0 || p.Base > len(p.Name) || min(p.FirstRow, p.Rows, p.Range.Offset, p.Range.Length) < 0 {
			return nil, fmt.Errorf("the split's piece of %q has a number out of range", p.Name)
		}
		files[i] = &file{Entry: store.Entry{Name: p.Name, Size: p.Size}, base: p.Base, share: p.share(), keys: split.Partitions, stamp: &stamp{p.Size, p.Version}}
	}
	return d.of(files)
}
