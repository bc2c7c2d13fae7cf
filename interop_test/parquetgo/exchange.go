package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/pqstruct"
)

// exchange has each library read what the other wrote, for every tag that both know.
func exchange(s *settings) error {
	return errors.Join(
		bothWays(s, plainRows), bothWays(s, optionalRows), bothWays(s, annotatedRows), bothWays(s, timeRows),
		bothWays(s, decimalRows), bothWays(s, listRows), bothWays(s, mapRows), bothWays(s, jsonRows),
		bothWays(s, namedRows), bothWays(s, storedRows), sameStorage(s),
		bothWays(s, []*point{{1, 2}, {3, 4}}), bothWaysWith(s, convertedRows, writeEachRow), bothWays(s, bareRows),
		oneWay(s, miswrittenRows))
}

func paths[T any](s *settings) (ours, theirs string) {
	stem := filepath.Join(s.dir, reflect.TypeFor[T]().String())
	return stem + ".chevron", stem + ".parquet-go"
}

func bothWays[T any](s *settings, rows []T) error {
	return bothWaysWith(s, rows, func(path string, rows []T) error { return parquet.WriteFile(path, rows) })
}

func writeEachRow[T any](path string, rows []T) (err error) {
	var file bytes.Buffer
	w := parquet.NewWriter(&file)
	for _, row := range rows {
		err = errors.Join(err, w.Write(row))
	}
	err = errors.Join(err, w.Close())
	return errors.Join(err, os.WriteFile(path, file.Bytes(), 0o666))
}

func bothWaysWith[T any](s *settings, rows []T, theirWriter func(string, []T) error) error {
	ctx := context.Background()
	ours, theirs := paths[T](s)
	// Without compression, as parquet-go by default, so that a codec comes only from a tag.
	err := errors.Join(pqstruct.WriteFile(ctx, ours, rows, &pqarrow.WriteOptions{Codec: codecs.Uncompressed}), theirWriter(theirs, rows))
	if err != nil {
		return err
	}
	byUs, ourErr := pqstruct.ReadFile[T](ctx, theirs, nil, pqstruct.Strict())
	byThem, theirErr := parquet.ReadFile[T](ours)
	return errors.Join(same("Chevron", rows, byUs, ourErr), same("parquet-go", rows, byThem, theirErr), sameSchema(ours, theirs))
}

func oneWay[T any](s *settings, rows []T) error {
	ours, _ := paths[T](s)
	if err := pqstruct.WriteFile(context.Background(), ours, rows, nil); err != nil {
		return err
	}
	got, err := parquet.ReadFile[T](ours)
	return same("parquet-go", rows, got, err)
}

func same[T any](reader string, want, got []T, err error) error {
	if diff := cmp.Diff(want, got, cmp.Exporter(func(reflect.Type) bool { return true })); err == nil && diff != "" {
		err = fmt.Errorf("other rows (-want +got):\n%s", diff)
	}
	if err != nil {
		return fmt.Errorf("%T, read by %s: %w", want, reader, err)
	}
	return nil
}

// footerOf is as parquet-go reads it.
func footerOf(path string) (*format.FileMetaData, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	f, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	return f.Metadata(), nil
}

// compareFooters holds a description of our file to that of theirs.
func compareFooters(ours, theirs string, describe func(*format.FileMetaData) []string) error {
	got, err := footerOf(ours)
	want, theirErr := footerOf(theirs)
	if err := errors.Join(err, theirErr); err != nil {
		return err
	}
	if diff := cmp.Diff(describe(want), describe(got)); diff != "" {
		return fmt.Errorf("%s (-parquet-go +Chevron):\n%s", filepath.Base(ours), diff)
	}
	return nil
}

// sameSchema compares names, field ids, repetition and annotations.
func sameSchema(ours, theirs string) error {
	return compareFooters(ours, theirs, func(footer *format.FileMetaData) (lines []string) {
		for _, e := range footer.Schema[1:] {
			annotation := strings.NewReplacer("INT(32,true)", "", "INT(64,true)", "").Replace(e.LogicalType.String())
			if e.Name != "Raw" { // which only Chevron knows for JSON
				lines = append(lines, fmt.Sprint(e.Name, " ", e.FieldID, " ", e.RepetitionType, " ", annotation))
			}
		}
		return lines
	})
}

// sameStorage compares codecs and encodings.
func sameStorage(s *settings) error {
	ours, theirs := paths[stored](s)
	return compareFooters(ours, theirs, func(footer *format.FileMetaData) (lines []string) {
		for _, chunk := range footer.RowGroups[0].Columns {
			line := fmt.Sprint(chunk.MetaData.PathInSchema, " ", chunk.MetaData.Codec)
			for _, e := range []format.Encoding{format.RLEDictionary, format.DeltaBinaryPacked, format.DeltaByteArray, format.ByteStreamSplit} {
				if slices.Contains(chunk.MetaData.Encoding, e) {
					line += " " + e.String()
				}
			}
			lines = append(lines, line)
		}
		return lines
	})
}
