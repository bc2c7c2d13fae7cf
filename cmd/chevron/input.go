package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/chevron/chevron/internal/arrowkit/ipcfile"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/store"
)

// An input is a file, a folder or a glob to read from.
type input struct {
	location
	info  os.FileInfo // nil unless it is local
	arrow bool
	pipe  *bufio.Reader // an Arrow stream that is still arriving
	rows  *rows         // of Arrow input whose schema has been read already
}

// inputs are what a command's paths name, and whatever is open for them.
type inputs struct {
	list    []input
	open    *openFlags
	closers []io.Closer
	// needed names the columns that the command returns or tests. Nil is all of them.
	needed []string
	budget *pqarrow.Budget // for staging; may be nil
}

// withInputs finds the paths, for the length of a call.
func withInputs(ctx context.Context, cmd *cobra.Command, paths []string, open *openFlags, use func(*inputs) error) error {
	if i := slices.Index(paths, standardStream); i >= 0 && slices.Contains(paths[i+1:], standardStream) {
		return usagef("standard input can be read only once")
	}
	if _, err := open.options(); err != nil {
		return err
	}
	all := &inputs{open: open}
	defer all.close()
	for _, path := range paths {
		in, err := all.find(ctx, path, cmd.InOrStdin().(*os.File))
		if err != nil {
			return err
		}
		all.list = append(all.list, in)
	}
	return use(all)
}

func (all *inputs) close() {
	for _, c := range slices.Backward(all.closers) {
		_ = c.Close() // it was only read
	}
}

func (all *inputs) find(ctx context.Context, path string, stdin *os.File) (in input, err error) {
	if path == standardStream {
		if term.IsTerminal(int(stdin.Fd())) {
			return in, usagef("standard input is a terminal: pipe a file into it, or name one")
		}
		in.key = "standard input"
		in.info, _ = stdin.Stat()
		return all.receive(ctx, in, func() (io.ReadCloser, error) { return io.NopCloser(stdin), nil })
	}
	in.location, err = all.open.locate(ctx, path)
	if err != nil {
		return in, err
	}
	in.info = in.stat()
	if in.info != nil && in.info.Mode()&os.ModeNamedPipe != 0 {
		return all.receive(ctx, in, func() (io.ReadCloser, error) { return os.Open(path) })
	}
	in.arrow = in.format() >= arrowFile && (in.info == nil || !in.info.IsDir())
	return in, nil
}

// isFile is false where only a listing can tell.
func (in input) isFile() bool {
	return in.arrow || in.isHTTP() || in.info != nil && !in.info.IsDir()
}

// files lists folders and globs.
func (all *inputs) files(ctx context.Context) (files []input, err error) {
	for _, in := range all.list {
		if in.isFile() {
			files = append(files, in)
			continue
		}
		found, err := in.list(ctx, all.open.parquet, all.open.rawTableFiles)
		if err != nil {
			return nil, err
		}
		for _, l := range found {
			files = append(files, input{location: l, info: l.stat()})
		}
	}
	return files, nil
}

// list returns the files that a dataset at the location has.
func (l location) list(ctx context.Context, open pqarrow.OpenOptions, rawTableFiles bool) (files []location, err error) {
	open.Counters = nil // a file's footer is counted when it is read again
	d, err := dataset.Open(ctx, l.key, &dataset.Options{Store: l.store, Open: &open, NoPartitions: true, RawTableFiles: rawTableFiles})
	if err != nil {
		return nil, err
	}
	for _, entry := range d.Files() {
		files = append(files, location{l.store, l.origin, entry.Name})
	}
	return files, d.Close()
}

// dataset returns the inputs as one table. It lasts as long as they do.
func (all *inputs) dataset(ctx context.Context, options dataset.Options) (d *dataset.Dataset, err error) {
	options.Open, options.RawTableFiles = &all.open.parquet, all.open.rawTableFiles
	if in := all.list[0]; len(all.list) == 1 && !in.arrow {
		options.Store = in.store
		d, err = dataset.Open(ctx, in.key, &options)
	} else {
		d, err = all.merge(ctx, options)
	}
	if err == nil {
		all.closers = append(all.closers, d)
	}
	return d, err
}

func (all *inputs) merge(ctx context.Context, options dataset.Options) (*dataset.Dataset, error) {
	files, err := all.files(ctx)
	if err != nil {
		return nil, err
	}
	names, byName := make([]string, len(files)), map[string]location{}
	for i, in := range files {
		if names[i] = in.String(); byName[names[i]].store != nil { // URLs may differ only in their queries
			names[i] = fmt.Sprintf("%s (input %d)", in, i+1)
		}
		if in.arrow {
			in.store, err = all.stage(ctx, in)
			if err != nil {
				return nil, err
			}
		}
		byName[names[i]] = in.location
	}
	options.Store = routes{byName: byName}
	return dataset.OpenFiles(ctx, names, &options)
}

// routes is a store of files that lie in others. It can only open them.
type routes struct {
	store.Store
	byName map[string]location
}

func (r routes) Open(ctx context.Context, name string) (store.Object, error) {
	return r.byName[name].store.Open(ctx, r.byName[name].key)
}

// visit opens a Parquet file for the length of a call.
func (all *inputs) visit(ctx context.Context, in input, use func(*pqarrow.File, io.ReaderAt) error) error {
	if in.arrow {
		return fmt.Errorf("%s: not a Parquet file: it is Arrow, which cat, convert, agg and schema read", in)
	}
	object, err := in.store.Open(ctx, in.key)
	if err != nil {
		return err
	}
	defer object.Close()
	options := all.open.parquet
	options.Name = in.String()
	f, err := pqarrow.NewFile(ctx, object, object.Size(), &options)
	if err != nil {
		return err
	}
	return use(f, object)
}

// eachFile visits every Parquet file, up to the first error.
func (all *inputs) eachFile(ctx context.Context, use func(*pqarrow.File, io.ReaderAt) error) error {
	files, err := all.files(ctx)
	for i := 0; i < len(files) && err == nil; i++ {
		err = all.visit(ctx, files[i], use)
	}
	return err
}

// openArrow tells a stream from a file by its first bytes, since .arrow is used for both.
func (all *inputs) openArrow(ctx context.Context, in input) (r *ipcfile.Reader, err error) {
	var object store.Object
	if in.pipe == nil {
		if object, err = in.store.Open(ctx, in.key); err != nil {
			return nil, err
		}
		all.closers = append(all.closers, object)
		in.pipe = bufio.NewReaderSize(io.NewSectionReader(object, 0, object.Size()), bufferSize)
	}
	switch format, head, peekErr := sniff(in.pipe); {
	case peekErr != nil:
		err = peekErr
	case format == arrowStream:
		r, err = ipcfile.NewStreamReader(in.pipe, all.open.arrow)
	case format == arrowFile:
		r, err = ipcfile.NewFileReader(object, object.Size(), all.open.arrow)
	default:
		err = fmt.Errorf("not an Arrow file or stream: it begins with %+q", head)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", in, err)
	}
	return r, nil
}
