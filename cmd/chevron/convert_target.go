package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chevron/chevron/internal/atomicfile"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/store"
)

// A target is where convert writes: a file, a folder or standard output.
type target struct {
	location
	stdout *console // nil unless that is the target
	format fileFormat
	folder bool
	// inPlace writes a local file under its own name, where it stays after a failure.
	inPlace bool

	dataset                                dataset.WriteOptions
	overwrite, overwritePartitions, append bool
}

func (t *target) register(cmd *cobra.Command) {
	choiceFlag(cmd, &t.format, "to", "OUT's format, whatever its name: parquet, arrow or arrows",
		[]option[fileFormat]{{"parquet", parquetFile}, {"arrow", arrowFile}, {"arrows", arrowStream}}...)
	namesFlag(cmd, &t.dataset.PartitionBy, "partition-by", "write a folder of Hive partitions by these columns")
	sizeFlag(cmd, &t.dataset.FileBytes, "file-bytes", "write a folder of files of about this size (default 512MiB)")
	cmd.Flags().BoolVar(&t.overwrite, "overwrite", false, "replace a folder's files, or a file by a merge of several")
	cmd.Flags().BoolVar(&t.overwritePartitions, "overwrite-partitions", false, "replace only the partitions that get new rows")
	cmd.Flags().BoolVar(&t.append, "append", false, "add to a folder's files")
}

// find settles the place and the format.
func (t *target) find(ctx context.Context, path string, stdout *console) (err error) {
	t.folder = t.dataset.PartitionBy != nil || t.dataset.FileBytes > 0
	if path == standardStream {
		if t.folder {
			return usagef("a folder cannot be written to standard output")
		}
		t.stdout, t.key, t.format = stdout, "standard output", cmp.Or(t.format, parquetFile)
		return cmp.Or(t.settleExisting(), stdout.acceptBinary())
	}
	t.location, err = locationOf(ctx, path)
	if err != nil {
		return err
	}
	info := t.stat()
	t.folder = t.folder || strings.HasSuffix(path, "/") || info != nil && info.IsDir()
	t.format = cmp.Or(t.format, t.location.format())
	switch {
	case t.isHTTP():
		return usagef("files cannot be written over HTTP")
	case t.folder && t.format >= arrowFile:
		return usagef("a folder holds only Parquet files")
	case t.folder:
		t.format = parquetFile
	case t.format == 0:
		return usagef("the name %s gives no format: end it in .parquet, .arrow or .arrows, or use --to\nFor CSV and JSON, use cat --format.", t.location)
	}
	return t.settleExisting()
}

func (t *target) settleExisting() error {
	for existing, chosen := range map[dataset.Existing]bool{
		dataset.ReplaceAll: t.overwrite, dataset.ReplacePartitions: t.overwritePartitions, dataset.Append: t.append,
	} {
		if chosen && t.dataset.Existing != dataset.Refuse {
			return usagef("choose one of --overwrite, --overwrite-partitions and --append")
		} else if chosen {
			t.dataset.Existing = existing
		}
	}
	if !t.folder && (t.append || t.overwritePartitions) {
		return usagef("--append and --overwrite-partitions are for folders, and %s is one file", t.location)
	}
	return nil
}

// spare refuses to replace what the user cannot have meant to lose.
func (t *target) spare(ctx context.Context, all *inputs) error {
	t.dataset.RawTableFiles = all.open.rawTableFiles
	doomed, err := t.doomed(ctx)
	if len(doomed) == 0 {
		return err
	}
	sources, err := all.files(ctx)
	if err != nil {
		return err
	}
	for _, old := range doomed {
		switch {
		case slices.ContainsFunc(sources, old.isSame):
			return usagef("%s is an input, and writing would destroy it: choose another output", old)
		case t.folder && old.extension() != "" && old.format() != parquetFile:
			return fmt.Errorf("%s is not named as a Parquet file, so its folder is not replaced", old)
		case !t.folder && !t.overwrite && len(all.list) > 1 && old.info != nil && t.stdout == nil:
			// This is what `convert *.parquet` looks like, with the output forgotten.
			return usagef("%s exists, and may be meant as one more input: add an output, or --overwrite", old)
		}
	}
	return nil
}

// doomed returns the files that writing may replace.
func (t *target) doomed(ctx context.Context) (files []input, err error) {
	switch {
	case t.stdout != nil:
		if file, ok := t.stdout.sink.(*os.File); ok {
			if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
				files = []input{{location: t.location, info: info}}
			}
		}
		return files, nil
	case t.isLocal() && t.stat() == nil:
		return nil, nil
	case !t.folder:
		return []input{{location: t.location, info: t.stat()}}, nil
	case !t.overwrite && !t.overwritePartitions:
		return nil, nil
	}
	old, err := t.list(ctx, pqarrow.OpenOptions{}, t.dataset.RawTableFiles)
	// The writer refuses a table too, and says what writing would do to it.
	if errors.Is(err, pqarrow.ErrUnsupported) && !t.dataset.RawTableFiles {
		return nil, nil
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		var empty []location
		empty, err = t.emptyFiles(ctx)
		old = append(old, empty...)
	}
	for _, l := range old {
		files = append(files, input{location: l, info: l.stat()})
	}
	return files, err
}

// emptyFiles returns those that are not hidden. A dataset does not list them, yet
// they are replaced with it.
func (t *target) emptyFiles(ctx context.Context) (files []location, err error) {
	isHidden := func(name string) bool {
		below := "/" + strings.TrimPrefix(name, t.key)
		return strings.Contains(below, "/.") || strings.Contains(below, "/_") || strings.HasSuffix(name, ".crc") || strings.HasSuffix(name, "_$folder$")
	}
	entries, err := t.store.List(ctx, t.key, func(folder string) bool { return !isHidden(folder) })
	for _, e := range entries {
		if e.Size == 0 && !isHidden(e.Name) {
			files = append(files, location{t.store, t.origin, e.Name})
		}
	}
	return files, err
}

// isSame sees through links and other spellings of a path.
func (in input) isSame(other input) bool {
	if in.origin != "" {
		return in.origin == other.origin && in.key == other.key
	}
	return in.info != nil && other.info != nil && os.SameFile(in.info, other.info)
}

// writeWhole has a function fill the one file, which appears only if that succeeds.
func (t *target) writeWhole(ctx context.Context, write func(io.Writer) error) error {
	upload, err := t.create(ctx)
	if err != nil {
		return err
	}
	if err = write(upload); err == nil {
		// Ctrl-C also ends a process that feeds us, so that its stream looks complete.
		err = ctx.Err()
	}
	if err != nil {
		return errors.Join(err, upload.Abort())
	}
	return upload.Commit()
}

func (t *target) create(ctx context.Context) (store.Upload, error) {
	switch {
	case t.stdout != nil:
		return streamed{t.stdout}, nil
	case t.inPlace:
		return atomicfile.CreateInPlace(t.key)
	case t.isLocal(): // its store would also make a mistyped folder
		return atomicfile.Create(t.key)
	}
	return t.store.Create(ctx, t.key)
}

// streamed is an upload that cannot be taken back.
type streamed struct{ *console }

func (streamed) Commit() error { return nil }
func (streamed) Abort() error  { return nil }
