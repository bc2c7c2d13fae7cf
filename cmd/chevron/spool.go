package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/arrowkit/ipcfile"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/store"
)

const bufferSize = 1 << 20

// sniff tells Arrow by its first bytes, which it leaves to be read.
func sniff(src *bufio.Reader) (format fileFormat, head []byte, err error) {
	switch head, err = src.Peek(16); {
	case len(head) == 0 && errors.Is(err, io.EOF):
		return 0, nil, errors.New("it is empty")
	case err != nil && !errors.Is(err, io.EOF):
		return 0, nil, err
	case bytes.HasPrefix(head, []byte(ipcfile.Magic)):
		format = arrowFile
	case bytes.HasPrefix(head, []byte("\xff\xff\xff\xff")):
		format = arrowStream
	}
	return format, head, nil
}

// receive takes an input from a pipe. An Arrow stream is read as it arrives. The
// other formats are read from their ends, so they go to a temporary file first.
func (all *inputs) receive(ctx context.Context, in input, open func() (io.ReadCloser, error)) (input, error) {
	// Opening and reading a pipe can block for ever, and Ctrl-C must not wait.
	r, w := io.Pipe()
	context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	all.closers = append(all.closers, r)
	go func() {
		src, err := open()
		if err == nil {
			defer src.Close()
			_, err = io.Copy(w, src)
		}
		w.CloseWithError(err)
	}()
	pipe := bufio.NewReaderSize(r, bufferSize)
	format, _, err := sniff(pipe)
	in.arrow = format >= arrowFile
	if format == arrowStream {
		in.pipe = pipe
	} else if err == nil {
		in.store, err = all.spool(func(w io.Writer) error {
			_, err := pipe.WriteTo(w)
			return err
		})
	}
	if err != nil {
		return in, fmt.Errorf("%s: %w", in, err)
	}
	return in, nil
}

// stage copies Arrow input to a temporary Parquet file, which loses nothing, so
// that one reader filters, projects and merges every kind of input. Columns that the
// command does not need are staged as nulls, as Parquet cannot hold every value.
func (all *inputs) stage(ctx context.Context, in input) (store.Store, error) {
	source, err := all.arrowRows(ctx, in)
	if err != nil {
		return nil, err
	}
	source.blankAllBut(all.needed)
	return all.spool(func(sink io.Writer) error {
		w, err := pqarrow.NewWriter(ctx, sink, source.schema, &pqarrow.WriteOptions{Codec: codecs.Uncompressed, SkipChecksums: true, Budget: all.budget})
		if err != nil {
			return fmt.Errorf("%s: %w", in, err)
		}
		defer w.Abort()
		return source.writeTo(w)
	})
}

// spool returns a store in which every name is the file that fill wrote.
func (all *inputs) spool(fill func(io.Writer) error) (store.Store, error) {
	file, err := os.CreateTemp("", "chevron-")
	if err != nil {
		return nil, err
	}
	// Where an open file can be removed, not even a killed process leaves it behind.
	s := &spooled{file: file, removed: os.Remove(file.Name()) == nil}
	all.closers = append(all.closers, s)
	if err := fill(file); err != nil {
		return nil, err
	}
	s.size, err = file.Seek(0, io.SeekCurrent)
	return s, err
}

type spooled struct {
	store.Store // it can only open
	file        *os.File
	size        int64
	removed     bool
}

func (s *spooled) Open(context.Context, string) (store.Object, error) {
	return borrowed{io.NewSectionReader(s.file, 0, s.size)}, nil
}

func (s *spooled) Close() error {
	err := s.file.Close()
	if !s.removed {
		err = errors.Join(err, os.Remove(s.file.Name()))
	}
	return err
}

type borrowed struct{ *io.SectionReader }

func (borrowed) Close() error    { return nil }
func (borrowed) Version() string { return "" }
