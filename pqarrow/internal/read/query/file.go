package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow/internal/budget"
	"github.com/chevron/chevron/pqarrow/internal/read/prune"
	"github.com/chevron/chevron/pqarrow/internal/read/scan"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// FileOptions say how a file is opened. See pqarrow.OpenOptions.
type FileOptions struct {
	Name       string
	Pages      *pages.Options
	Types      schema.ReadOptions
	LegacyZone string
	Trust      stats.Policy
	Counters   *scan.Counters // may be nil
}

// A File is a footer that has been read, and the bytes that it describes. It is safe
// for concurrent use.
type File struct {
	FileOptions
	Footer *pages.File
	// Tree returns the declared types.
	Tree func() (*schema.Tree, error)

	bytes       io.ReaderAt
	footerBytes int64
	indexed     sync.Map // by leaf, whether all its data pages use a dictionary
}

// OpenFile reads a footer. The account is that of the calling worker, or nil.
func OpenFile(ctx context.Context, account *budget.Account, r io.ReaderAt, size int64, options FileOptions) (_ *File, err error) {
	f := &File{FileOptions: options, bytes: r}
	f.Tree = sync.OnceValues(f.declaredTree)
	var own scan.Counters
	f.Footer, err = pages.Open(f.Input(ctx, account, &own), size, options.Pages)
	f.footerBytes = own.Bytes.Load()
	if f.Counters != nil {
		f.Counters.Bytes.Add(f.footerBytes)
		f.Counters.Requests.Add(own.Requests.Load())
	}
	if err != nil {
		return nil, f.Place(err)
	}
	return f, nil
}

// Input returns the file's bytes. The account and the counters may be nil.
func (f *File) Input(ctx context.Context, account *budget.Account, counters *scan.Counters) scan.Input {
	return scan.Input{Context: ctx, File: f.bytes, Account: account, Counters: cmp.Or(counters, f.Counters, new(scan.Counters))}
}

// Place adds the file's name to an error, and passes nil through.
func (f *File) Place(err error) error {
	if err == nil || f.Name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", f.Name, err)
}

// Bytes returns about how much memory the open file takes.
func (f *File) Bytes() int64 {
	const perLeaf = 1 << 10 // its element, its nodes and its Arrow field
	return f.footerBytes + perLeaf*int64(len(f.Footer.Schema().Leaves))
}

// Statistics returns those of one of the file's leaves, in the form that its node has.
func (f *File) Statistics(leaf *schema.Node) *prune.Leaf {
	return prune.NewLeaf(f.Footer, leaf, f.Trust)
}

func (f *File) rowGroups() []format.RowGroup { return f.Footer.Metadata().RowGroups }

func (f *File) declaredTree() (_ *schema.Tree, err error) {
	footer := schema.Footer{FileMetaData: f.Footer.Metadata(), Root: f.Footer.Schema().Root}
	footer.Chunk = func(rowGroup, column int) *format.ColumnMetaData {
		if chunk, err := f.Footer.Chunk(rowGroup, column); err == nil {
			return chunk.ColumnMetaData
		}
		return nil
	}
	types := f.Types
	switch {
	case types.Int96Unit > format.Nanos:
		return nil, fault.Errorf("%v is %d, which is no unit", fault.Option("OpenOptions.Int96Unit"), types.Int96Unit)
	case f.Trust > stats.TrustAll:
		return nil, fault.Errorf("%v is %d, which is no policy", fault.Option("OpenOptions.TrustStatistics"), f.Trust)
	case f.LegacyZone != "":
		types.LegacyZone, err = time.LoadLocation(f.LegacyZone)
		if err != nil {
			return nil, fault.Errorf("%v: %w", fault.Option("OpenOptions.LegacyZone"), err)
		}
	}
	return schema.FromParquet(footer, types), nil
}

// keepDictionaries returns some of the file's fields, with the leaves that the mode
// keeps as dictionaries. What a file without rows does is the caller's choice.
func (f *File) keepDictionaries(in scan.Input, tree *schema.Tree, mode DictionaryMode, ifEmpty bool) (_ *schema.Tree, err error) {
	if mode == Declared {
		return tree, nil
	}
	isEmpty := f.Footer.NumRows() == 0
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
	// A remote file's page headers would cost a request each.
	var headers io.ReaderAt
	if !in.IsRemote() {
		headers = in
	}
	indexed := true
	for g := 0; indexed && g < len(f.rowGroups()); g++ {
		chunk, err := f.Footer.Chunk(g, leaf.Column)
		// Damage is left to the read that comes upon it.
		if indexed = err == nil; indexed && chunk.Rows > 0 {
			if indexed, err = chunk.AllDictionary(headers); err != nil && !errors.Is(err, fault.ErrFormat) {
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
