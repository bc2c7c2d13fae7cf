package pqarrow

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/scan"
	"github.com/chevron/chevron/internal/schema"
	"github.com/chevron/chevron/thriftlite/format"
)

// Schema returns the schema that a read with these options has. It checks
// their names and their filter.
func (f *File) Schema(ctx context.Context, options *ReadOptions) (*arrow.Schema, error) {
	o := valueOf(options)
	tree, err := f.readTree(ctx, &o)
	if err == nil {
		_, err = f.bind(&o)
	}
	if err == nil {
		tree, err = withRowIndex(tree, o.RowIndex)
	}
	if err != nil {
		return nil, f.place(err)
	}
	return schema.Corrected(tree.Schema(), f.change(&o)), nil
}

// readTree returns the stored fields of a read, in the form that they are returned in.
func (f *File) readTree(ctx context.Context, o *ReadOptions) (*schema.Tree, error) {
	tree, err := f.tree()
	if err = errors.Join(err, o.check()); err == nil && o.Columns != nil {
		tree, err = tree.Project(o.Columns, o.IgnoreCase)
	}
	if err == nil && o.Dictionaries != Declared {
		tree, err = f.keepDictionaries(f.source(ctx, o.Counters), tree, o.Dictionaries)
	}
	if err == nil && o.Target != nil {
		tree, err = tree.Retarget(o.Target)
	}
	return tree, err
}

func (f *File) keepDictionaries(src scan.Source, tree *schema.Tree, mode DictionaryMode) (_ *schema.Tree, err error) {
	kept := tree.Keep(func(leaf *schema.Node) (indexed bool) {
		if _, isBytes := leaf.Layout.(arrow.BinaryDataType); err == nil && (isBytes || mode == KeepAll) {
			indexed, err = f.isIndexed(src, leaf.Source)
		}
		return indexed
	})
	return kept, err
}

// isIndexed reports whether a leaf has rows, and all of them through dictionaries.
func (f *File) isIndexed(src scan.Source, leaf *format.Node) (bool, error) {
	if known, ok := f.indexed.Load(leaf); ok {
		return known.(bool), nil
	}
	// A remote file's page headers would cost a request each.
	var headers io.ReaderAt
	if !src.IsRemote() {
		headers = src
	}
	indexed := f.NumRows() > 0
	for g := 0; indexed && g < f.NumRowGroups(); g++ {
		chunk, err := f.pages.Chunk(g, leaf.Column)
		// Damage is left to the read that comes upon it.
		if indexed = err == nil; indexed && chunk.Rows > 0 {
			if indexed, err = chunk.AllDictionary(headers); err != nil && !errors.Is(err, ErrFormat) {
				return false, chunk.Place(err)
			}
		}
	}
	f.indexed.Store(leaf, indexed)
	return indexed, nil
}

func withRowIndex(tree *schema.Tree, name string) (*schema.Tree, error) {
	if name == "" {
		return tree, nil
	}
	if slices.ContainsFunc(tree.Fields, func(n *schema.Node) bool { return n.Field.Name == name }) {
		return nil, fmt.Errorf("ReadOptions.RowIndex is %q, but a column has that name", name)
	}
	index := &schema.Node{Field: arrow.Field{Name: name, Type: arrow.PrimitiveTypes.Int64}, Layout: arrow.PrimitiveTypes.Int64}
	return &schema.Tree{Fields: append(slices.Clip(tree.Fields), index), Metadata: tree.Metadata}, nil
}
