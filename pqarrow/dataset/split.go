package dataset

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowschema"
	"github.com/chevron/chevron/internal/filter"
	"github.com/chevron/chevron/internal/schema"
	"github.com/chevron/chevron/pqarrow"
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
	if o := orDefault(opts); o.Offset != 0 || o.Limit != 0 || o.Split != nil || d.files[0].piece != nil {
		return nil, errors.New("a read with an offset, a limit or a split cannot be split")
	}
	if bytes <= 0 {
		return nil, fmt.Errorf("a split cannot have %d bytes", bytes)
	}
	common, parts, err := d.planSplits(ctx, opts)
	if err != nil {
		return nil, err
	}
	pieces := make([][]Piece, len(parts))
	err = inParallel(ctx, len(parts), atOnce, func(i int) (err error) {
		pieces[i], err = d.cut(ctx, parts[i], bytes)
		return err
	})
	if err != nil {
		return nil, err
	}
	var splits []Split
	var room int64
	for _, piece := range slices.Concat(pieces...) {
		if piece.Range.Length > room || piece.Range.Length < piece.Size || splits == nil {
			splits, room = append(splits, common), bytes
		}
		last := &splits[len(splits)-1]
		last.Pieces, room = append(last.Pieces, piece), room-piece.Range.Length
	}
	return splits, nil
}

// planSplits returns what all splits have in common, and the surveyed parts to share out.
func (d *Dataset) planSplits(ctx context.Context, opts *pqarrow.ReadOptions) (common Split, parts []*part, err error) {
	if f, _ := d.alone(opts); f != nil {
		parts = []*part{{file: f}}
		_, err = d.Schema(ctx, opts)
	} else {
		var s *scan
		if s, err = d.newScan(ctx, opts); err != nil {
			return common, nil, err
		}
		parts = s.parts
		common, err = s.describe()
	}
	if err != nil {
		return common, nil, err
	}
	unknown := slices.DeleteFunc(slices.Clone(parts), (*part).isSurveyed)
	return common, parts, d.survey(ctx, unknown, view{mode: pqarrow.Declared})
}

// describe returns a split, without pieces, that reads with the scan's schema.
func (s *scan) describe() (split Split, err error) {
	filtered, err := s.all.Project(filter.Names(s.expr()), s.read.IgnoreCase)
	if err != nil {
		return split, err
	}
	needed := map[string]bool{}
	for _, node := range slices.Concat(s.returned.Fields, filtered.Fields) {
		needed[node.Field.Name] = true
	}
	for _, p := range s.partitions {
		if needed[p.name] && p.name != s.opts.FileColumn {
			split.Partitions = append(split.Partitions, p.name)
		}
	}
	fields := slices.DeleteFunc(fieldsOf(s.all.Fields), func(f arrow.Field) bool { return !needed[f.Name] })
	metadata := s.schema.Metadata()
	split.Schema, err = arrowschema.Encode(arrow.NewSchema(fields, &metadata))
	return split, err
}

func (d *Dataset) cut(ctx context.Context, p *part, bytes int64) (pieces []Piece, err error) {
	s := p.summary
	whole := Piece{
		Name: p.Name, Range: pqarrow.Split{Length: s.size}, Base: p.base,
		Size: s.size, Version: s.version, Rows: s.rows, RowGroups: s.rowGroups,
		FirstRow: p.firstRow, FirstRowGroup: p.firstGroup,
	}
	switch {
	case s.rows == 0:
		return nil, nil
	case s.size <= bytes || s.rowGroups == 1:
		return []Piece{whole}, nil
	}
	err = d.visit(ctx, p.file, func(h *handle) error {
		for _, whole.Range = range h.Splits(bytes) {
			pieces = append(pieces, whole)
		}
		return nil
	})
	return pieces, err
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
		files[i] = &file{Entry: store.Entry{Name: p.Name, Size: p.Size}, base: p.Base, piece: &p, keys: split.Partitions, stamp: &stamp{p.Size, p.Version}}
	}
	return d.of(files)
}
