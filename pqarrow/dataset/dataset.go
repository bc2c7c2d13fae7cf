// Package dataset reads many Parquet files as one table, and writes a table as
// Hive partitions. It imports pqarrow and store, and no remote store.
//
// This package finds the files and keeps some of them open. They are read by the same
// engine as a single [pqarrow.File], so every read option works on them.
//
// Start at [Open] and [NewWriter].
package dataset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/internal/cache"
	"github.com/chevron/chevron/pqarrow/internal/friend"
	"github.com/chevron/chevron/pqarrow/internal/hive"
	"github.com/chevron/chevron/pqarrow/internal/option"
	"github.com/chevron/chevron/pqarrow/internal/read/query"
	"github.com/chevron/chevron/pqarrow/store"
)

// Options say where a dataset is and which columns it has. Nil and the zero value
// are good defaults. What they point to must not change while a dataset uses it.
type Options struct {
	// Store holds the files. The default is the local file system.
	Store store.Store

	// Open is how each file is opened. It stands in for ReadOptions.Open.
	Open *pqarrow.OpenOptions

	// NoPartitions makes folders named key=value mean nothing.
	NoPartitions bool

	// PartitionTypes gives partition columns other types than they would get.
	PartitionTypes map[string]arrow.DataType

	// FileColumn, if set, adds a column of that name with each row's file name.
	FileColumn string

	// ByFieldID matches fields across files by their ids, so that they can be
	// renamed. The last file's name is used. Fields without an id match by name.
	ByFieldID bool

	// Schema, if set, is the files' common schema, so that no footer is read before
	// its rows are. Each file's columns must widen to it; others are left out, and
	// what a file lacks or may hold nulls in must be nullable. Partition columns
	// that it does not name are added.
	Schema *arrow.Schema

	// FieldIDs gives ids to the fields of files that have none, by their dotted names there,
	// as an Iceberg name mapping does. Several names may have one id, and a field that it
	// does not name is left out. It needs Schema and ByFieldID.
	FieldIDs map[string]int32

	// Defaults are the values of Schema's top columns in the files that lack them, in place of
	// nulls. Such a column need not be nullable. Values are given as to a [pqarrow.Col].
	Defaults map[string]any

	// RawTableFiles reads the files in a folder of a Delta, Iceberg or Hudi table,
	// which is otherwise an error that matches [pqarrow.ErrUnsupported]. The table's
	// log is not read, so deleted rows and old versions of rows are returned too.
	RawTableFiles bool
}

// A Dataset is a fixed list of files that reads as one table. It is safe for
// concurrent use. It keeps at most 8 files open, and each read at most 16 more.
//
// Its methods take all of [pqarrow.ReadOptions]. Rows, Deleted, RowIndex, RowGroups
// and Split count through the files as if they were laid end to end, and files are read
// in order whatever the order of RowGroups. A dataset of one file, with no columns
// added, reads exactly as that file does.
type Dataset struct {
	opts  Options
	files []*file
	table *query.Table

	opening query.FileOptions
	footers *cache.Scope // of the files that have been opened

	mu     sync.Mutex
	closed bool
	kept   []*handle
}

var engine = friend.Of(new(pqarrow.File))

// Open opens a file, the files below a folder, or those that match a glob, in the
// order of their names. It reads no footer, unless path is a file. A path that
// leads to no file is an error that matches [fs.ErrNotExist].
//
// A glob has the syntax of [path.Match], and "**" stands for any number of folders.
// Names that begin with "." or "_" are passed over, unless path spells that out.
// So are empty files.
func Open(ctx context.Context, path string, opts *Options) (*Dataset, error) {
	d := newDataset(opts)
	path = storeName(d.opts.Store, path)
	object, err := d.opts.Store.Open(ctx, path)
	if err == nil && d.marksFolder(ctx, path, object) {
		_ = object.Close() // nothing was read
		err = fs.ErrNotExist
	}
	if err == nil {
		return d.openOne(ctx, path, object)
	}
	// A glob need not be a valid name, so its failure to open may be of any kind.
	if !errors.Is(err, fs.ErrNotExist) && !isGlob(path) {
		return nil, err
	}
	found, listErr := discover(ctx, d.opts.Store, path)
	switch {
	case errors.Is(listErr, errors.ErrUnsupported):
		return nil, err
	case listErr != nil:
		return nil, listErr
	}
	if err := d.refuseTable(ctx, found); err != nil {
		return nil, err
	}
	if len(found.files) == 0 {
		return nil, fmt.Errorf("found no files at %q: %w", path, fs.ErrNotExist)
	}
	return d.of(found.files)
}

// marksFolder reports whether an object is the empty one that some tools give the
// name of a folder in a bucket.
func (d *Dataset) marksFolder(ctx context.Context, name string, object store.Object) bool {
	if object.Size() > 0 {
		return false
	}
	entries, _ := d.opts.Store.List(ctx, asFolder(name), nil) // without a listing it is a file
	return len(entries) > 0
}

func (d *Dataset) refuseTable(ctx context.Context, found *listing) error {
	if d.opts.RawTableFiles {
		return nil
	}
	t, err := found.findTable(ctx, d.opts.Store)
	if t != nil {
		return t.refusal("reading them all would return deleted rows", "Options.RawTableFiles")
	}
	return err
}

// OpenFiles makes a dataset of the named files, in the order given, and opens none
// of them yet. Every folder named key=value in a name is a partition.
func OpenFiles(ctx context.Context, names []string, opts *Options) (*Dataset, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, errors.New("a dataset needs at least one file")
	}
	d := newDataset(opts)
	files := make([]*file, len(names))
	for i, name := range names {
		files[i] = &file{Entry: store.Entry{Name: storeName(d.opts.Store, name), Size: -1}}
	}
	return d.of(files)
}

func newDataset(opts *Options) *Dataset {
	d := &Dataset{opts: option.ValueOf(opts)}
	d.opts.Store, d.opening = orLocal(d.opts.Store), engine.FileOptions(d.opts.Open)
	d.footers = d.opening.Cache.NewScope()
	return d
}

func (d *Dataset) openOne(ctx context.Context, name string, object store.Object) (*Dataset, error) {
	f := &file{Entry: store.Entry{Name: name, Size: object.Size()}, base: len(name)}
	h, err := d.adopt(ctx, nil, f, object, d.opening)
	if err != nil {
		return nil, err
	}
	if _, err := d.of([]*file{f}); err != nil {
		return nil, errors.Join(err, h.Close(), d.Close())
	}
	return d, h.Close()
}

func (d *Dataset) of(files []*file) (_ *Dataset, err error) {
	o := &d.opts
	if !utf8.ValidString(o.FileColumn) {
		return nil, fault.Errorf("%v is %q, which is not UTF-8", fault.Option("Options.FileColumn"), o.FileColumn)
	}
	d.files = files
	d.table = &query.Table{Open: d.openMember, Schema: o.Schema, ByFieldID: o.ByFieldID, FieldIDs: o.FieldIDs, Limits: engine.Limits(o.Open)}
	if o.FieldIDs != nil && (o.Schema == nil || !o.ByFieldID) {
		return nil, fault.Errorf("%v needs %v and %v", fault.Option("Options.FieldIDs"), fault.Option("Options.Schema"), fault.Option("Options.ByFieldID"))
	}
	if d.table.Defaults, err = d.defaults(files[0].share != nil); err != nil {
		return nil, err
	}
	var keys hive.Keys
	for i, f := range files {
		f.index = i
		member := &query.Member{Name: f.Name, Values: hive.Values{}, Share: f.share}
		if !o.NoPartitions {
			if err := keys.AddFolders(member.Values, f.Name[f.base:], f.takes); err != nil {
				return nil, fmt.Errorf("%s: %w", f.Name, err)
			}
		}
		d.table.Members = append(d.table.Members, member)
	}
	for i := 0; i < len(files) && o.FileColumn != ""; i++ {
		if err := keys.Add(d.table.Members[i].Values, o.FileColumn, hive.Value{Text: files[i].Name}); err != nil {
			return nil, fmt.Errorf("%s: %w", files[i].Name, err)
		}
	}
	d.table.Keys, err = keys.Typed(hive.TypeOptions{Schema: o.Schema, PartitionTypes: o.PartitionTypes, FileColumn: o.FileColumn})
	if err != nil {
		return nil, err
	}
	return d, nil
}

// defaults converts them to their columns' types. A split has only the columns that its read needs.
func (d *Dataset) defaults(isSplit bool) (_ hive.Values, err error) {
	values := hive.Values{}
	for _, name := range slices.Sorted(maps.Keys(d.opts.Defaults)) {
		switch s := d.opts.Schema; {
		case s != nil && s.HasField(name):
			values[name], err = hive.ValueOf(d.opts.Defaults[name], arrays.LayoutOf(s.Field(s.FieldIndices(name)[0]).Type))
		case !isSplit:
			err = fault.Errorf("it is no top column of %v", fault.Option("Options.Schema"))
		}
		if err != nil {
			return nil, fault.At(err, "%v, column %q", fault.Option("Options.Defaults"), name)
		}
	}
	return values, nil
}

// Files returns the files in order. Sizes are -1 in a dataset from [OpenFiles].
func (d *Dataset) Files() []store.Entry {
	entries := make([]store.Entry, len(d.files))
	for i, f := range d.files {
		entries[i] = f.Entry
	}
	return entries
}

// Partitions returns the keys of the folders named key=value, outermost first.
func (d *Dataset) Partitions() []string {
	var keys []string
	for _, key := range d.table.Keys {
		if !key.IsFileName {
			keys = append(keys, key.Name)
		}
	}
	return keys
}

// Close closes the files that the dataset keeps open. Release its readers first.
// Batches stay valid, and closing again does nothing.
func (d *Dataset) Close() (err error) {
	d.mu.Lock()
	kept := d.kept
	d.closed, d.kept = true, nil
	d.mu.Unlock()
	for _, h := range kept {
		err = errors.Join(err, h.object.Close())
	}
	return err
}
