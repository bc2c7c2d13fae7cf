package pqarrow

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/chevron/chevron/internal/atomicfile"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow/internal/option"
	"github.com/chevron/chevron/pqarrow/internal/write/journal"
)

// RecoverOptions say how a file is recovered. Nil and the zero value are the defaults.
type RecoverOptions struct {
	// Decryption must supply all the keys of an encrypted file. The result is encrypted
	// as the file was.
	Decryption *pages.Decryption
}

// A Recovery says what [Recover] wrote.
type Recovery struct {
	// Rows are the first so many that the writer was given.
	Rows      int64
	RowGroups int
	// DroppedBytes is how much of the file came after those row groups.
	DroppedBytes int64
	// Damage is nil unless row groups that were flushed are missing, and then says why:
	// the file is shorter than its journal says, or bytes of either have changed. A crash
	// does not cause that.
	Damage error
}

// Recover writes a valid file to out, with every row group that was flushed to a file
// which has no footer. That file must have been written with [WriteOptions.Journal].
// One that was closed after all is copied.
//
// The file and its journal stay as they are, and out appears whole or not at all.
func Recover(ctx context.Context, path, out string, options *RecoverOptions) (*Recovery, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	r := recoverer{file: file, decryption: option.ValueOf(options).Decryption}
	if err := r.find(out); err != nil {
		return nil, err
	}
	target, err := atomicfile.Create(out)
	if err != nil {
		return nil, err
	}
	defer func() { _ = target.Abort() }() // the error that led here says more
	recovery, err := r.writeTo(ctx, target)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if err := target.Commit(); err != nil {
		return nil, err
	}
	return recovery, nil
}

type recoverer struct {
	file        *os.File
	size        int64
	journalPath string
	decryption  *pages.Decryption
}

// find settles the file's size and its journal, neither of which out may replace.
func (r *recoverer) find(out string) error {
	info, err := r.file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", r.file.Name())
	}
	r.size = info.Size()
	r.journalPath, err = journal.PathOf(r.file.Name())
	if err != nil {
		return err
	}
	target, _ := os.Stat(out)
	if beside, _ := os.Stat(r.journalPath); os.SameFile(target, info) || os.SameFile(target, beside) {
		return fmt.Errorf("%s is the file to recover or its journal: choose another output", out)
	}
	return nil
}

// writeTo goes by the journal before the file's last bytes, which may look like a footer
// because a value holds a Parquet file. A journal that has no row group of this file may
// be an older file's.
func (r *recoverer) writeTo(ctx context.Context, out io.Writer) (*Recovery, error) {
	j, journalErr := r.readJournal(ctx)
	if journalErr == nil && len(j.Records) > 1 {
		return r.complete(ctx, out, j)
	}
	whole, err := pages.Open(r.file, r.size, &pages.Options{Decryption: r.decryption})
	if err == nil && journalErr == nil && !r.endsItsOwnData(whole) {
		err = ErrFormat
	}
	switch {
	case err == nil:
		return &Recovery{Rows: whole.NumRows(), RowGroups: len(whole.Metadata().RowGroups)}, r.copy(ctx, out, r.size)
	case !errors.Is(err, ErrFormat):
		return nil, err
	case errors.Is(journalErr, fs.ErrNotExist):
		return nil, fault.Format("it has no footer, and its journal %s does not exist", r.journalPath)
	case journalErr != nil:
		return nil, journalErr
	}
	return r.complete(ctx, out, j)
}

// endsItsOwnData reports whether a footer follows right on the last thing that it lists,
// as ours do. That of a file within a value counts from a later start.
func (r *recoverer) endsItsOwnData(file *pages.File) bool {
	const magicSize, trailerSize = 4, 8
	var length [4]byte
	if _, err := r.file.ReadAt(length[:], r.size-trailerSize); err != nil {
		return false
	}
	end := int64(magicSize)
	for g := range file.Metadata().RowGroups {
		for column := range file.Schema().Leaves {
			if c, err := file.Chunk(g, column); err == nil {
				data, index := c.Range(), c.OffsetIndexRange()
				end = max(end, data.Offset+data.Length, index.Offset+index.Length, c.BloomFilterOffset.Value+int64(c.BloomFilterLength.Value))
			}
		}
	}
	return end == r.size-trailerSize-int64(binary.LittleEndian.Uint32(length[:]))
}

func (r *recoverer) readJournal(ctx context.Context) (*journal.Journal, error) {
	data, err := os.ReadFile(r.journalPath)
	if err != nil {
		return nil, err
	}
	j, err := journal.Parse(data)
	if err != nil {
		return nil, fault.At(err, "%s", r.journalPath)
	}
	return j, j.Match(ctx, io.NewSectionReader(r.file, 0, r.size))
}

func (r *recoverer) complete(ctx context.Context, out io.Writer, j *journal.Journal) (*Recovery, error) {
	var checkpoints [][]byte
	for _, record := range j.Records {
		checkpoints = append(checkpoints, record.Checkpoint)
	}
	size := j.Records[len(j.Records)-1].FileSize
	// The end comes first, so that a missing key fails before a long copy.
	var end bytes.Buffer
	footer, err := pages.Complete(&end, size, checkpoints, r.decryption)
	if err != nil {
		return nil, fault.At(err, "%s", r.journalPath)
	}
	if err := r.copy(ctx, out, size); err != nil {
		return nil, err
	}
	_, err = end.WriteTo(out)
	return &Recovery{Rows: footer.NumRows, RowGroups: len(footer.RowGroups), DroppedBytes: r.size - size, Damage: j.Damage}, err
}

// copy writes the file's first bytes.
func (r *recoverer) copy(ctx context.Context, out io.Writer, size int64) error {
	const step = 16 << 20
	for from := int64(0); from < size; from += step {
		if _, err := io.CopyN(out, io.NewSectionReader(r.file, from, step), min(step, size-from)); err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
	}
	return nil
}
