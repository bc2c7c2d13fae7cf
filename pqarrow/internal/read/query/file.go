package query

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fetch"
	"github.com/chevron/chevron/internal/uncleared"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow/internal/budget"
	"github.com/chevron/chevron/pqarrow/internal/read/scan"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/thriftlite/format"
)

// FileOptions say how a file is opened.
type FileOptions struct {
	Decoding
	Name     string
	Counters *scan.Counters // may be nil
	// Known, if set, is taken in place of reading the footer.
	Known *Metadata
	// Briefly says that the file is opened for one read. A small one is then read at one
	// go, with its footer, and is not looked at again.
	Briefly bool
	// Remote says that each read is a request, whatever the reader's type.
	Remote bool
}

// A File is a footer that has been read, and the bytes that it describes. It is safe
// for concurrent use.
type File struct {
	*Metadata
	Name string

	counters *scan.Counters
	bytes    io.ReaderAt
	inMemory bool
}

// Up to these sizes, the read that looks for a footer would take in the whole file anyway.
const smallFile, smallRemoteFile = 64 << 10, 256 << 10

// OpenFile reads a footer. The account is that of the calling worker, or nil.
func OpenFile(ctx context.Context, account *budget.Account, r io.ReaderAt, size int64, options FileOptions) (*File, error) {
	if options.Remote {
		r = fetch.AsRemote(r)
	}
	f := &File{Metadata: options.Known, Name: options.Name, counters: options.Counters, bytes: r}
	if f.Metadata != nil {
		return f, nil
	}
	var own scan.Counters
	if f.counters != nil {
		defer func() {
			f.counters.Bytes.Add(own.Bytes.Load())
			f.counters.Requests.Add(own.Requests.Load())
		}()
	}
	in := f.Input(ctx, account, &own)
	if options.Briefly && size > 0 && (size <= smallFile || size <= smallRemoteFile && in.IsRemote()) {
		whole := uncleared.Bytes(int(size))[:size]
		if _, err := io.ReadFull(io.NewSectionReader(in, 0, size), whole); err != nil {
			return nil, f.Place(fmt.Errorf("reading its %d bytes: %w", size, err))
		}
		f.bytes, f.inMemory = bytes.NewReader(whole), true
		in = f.Input(ctx, account, &own)
	}
	footer, err := pages.Open(in, size, &options.Pages)
	if err != nil {
		return nil, f.Place(err)
	}
	f.Metadata = newMetadata(footer, own.Bytes.Load(), options.Decoding)
	return f, nil
}

// Input returns the file's bytes. The account and the counters may be nil.
func (f *File) Input(ctx context.Context, account *budget.Account, counters *scan.Counters) scan.Input {
	return scan.Input{Context: ctx, File: f.bytes, Account: account, InMemory: f.inMemory, Counters: cmp.Or(counters, f.counters, new(scan.Counters))}
}

// Place adds the file's name to an error, and passes nil through.
func (f *File) Place(err error) error {
	if err == nil || f.Name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", f.Name, err)
}

// keepDictionaries returns some of the file's fields, with the leaves that the mode
// keeps as dictionaries. What a file without rows does is the caller's choice.
func (f *File) keepDictionaries(in scan.Input, tree *schema.Tree, mode DictionaryMode, ifEmpty bool) (_ *schema.Tree, err error) {
	if mode == Declared {
		return tree, nil
	}
	isEmpty := f.NumRows() == 0
	kept := tree.Keep(func(leaf *schema.Node) (indexed bool) {
		switch _, isBytes := leaf.Layout.(arrow.BinaryDataType); {
		case err != nil || !isBytes && mode != KeepAll:
		case isEmpty:
			indexed = ifEmpty
		default:
			indexed, err = f.isIndexed(in, leaf.Source)
		}
		return indexed
	})
	return kept, err
}

// isIndexed reports whether a leaf has all its rows through dictionaries.
func (f *File) isIndexed(in scan.Input, leaf *format.Node) (bool, error) {
	if known, ok := f.indexed.Load(leaf); ok {
		return known.(bool), nil
	}
	indexed := true
	for g := 0; indexed && g < len(f.rowGroups()); g++ {
		chunk, err := f.Footer.Chunk(g, leaf.Column)
		// Damage is left to the read that comes upon it.
		if indexed = err == nil; indexed && chunk.Rows > 0 {
			if indexed, err = chunk.AllDictionary(in.PageHeaders()); err != nil && !errors.Is(err, fault.ErrFormat) {
				return false, chunk.Place(err)
			}
		}
	}
	f.indexed.Store(leaf, indexed)
	return indexed, nil
}

// checkRowCount holds a row group to its first chunk's count, for where no page
// will be read to bear it out.
func (f *File) checkRowCount(rowGroup int) error {
	chunk, err := f.Footer.Chunk(rowGroup, 0)
	if err != nil {
		return nil //nolint:nilerr // the read does not need the chunk
	}
	if values, rows := chunk.NumValues, chunk.Rows; values < rows || values > rows && (rows == 0 || chunk.Leaf.MaxRep == 0) {
		return chunk.Place(fault.Format("the chunk has %d values, but its row group has %d rows", values, rows))
	}
	return nil
}
