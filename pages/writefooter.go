package pages

import (
	"encoding/binary"
	"math"

	"github.com/chevron/chevron/internal/crypt"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/thriftlite/format"
)

// keepPageIndex encodes the indexes of the chunk that was just written.
func (w *Writer) keepPageIndex(chunk *writtenChunk, info *ChunkInfo) (err error) {
	entry := &chunk.entry
	if info.ColumnIndex != nil {
		entry.ColumnIndexOffset, entry.ColumnIndexLength, err = keep(&w.columnIndexes, info.ColumnIndex, chunk.cipher, crypt.ColumnIndex)
		if err != nil {
			return err
		}
	}
	index := format.OffsetIndex{PageLocations: w.locations}
	if len(info.UnencodedPageBytes) > 0 {
		index.UnencodedByteArrayDataBytes = info.UnencodedPageBytes
	}
	entry.OffsetIndexOffset, entry.OffsetIndexLength, err = keep(&w.offsetIndexes, &index, chunk.cipher, crypt.OffsetIndex)
	return err
}

// keep appends an index to those of its kind, and returns its place among them.
func keep(kept *[]byte, index format.Structure, cipher *crypt.ChunkCipher, module crypt.Module) (
	offset format.Optional[int64], length format.Optional[int32], err error,
) {
	start := len(*kept)
	if *kept, err = appendStructure(*kept, index, cipher, module); err != nil {
		return offset, length, err
	}
	if len(*kept)-start > math.MaxInt32 {
		return offset, length, fault.Unsupported("the page index is past the 2 GiB that the format allows")
	}
	return format.Some(int64(start)), format.Some(int32(len(*kept) - start)), nil
}

// writePageIndex writes all column indexes and then all offset indexes, and
// returns where each kind starts.
func (w *Writer) writePageIndex() (columnStart, offsetStart int64) {
	columnStart, offsetStart = w.out.offset, w.out.offset+int64(len(w.columnIndexes))
	w.out.write(w.columnIndexes)
	w.out.write(w.offsetIndexes)
	w.columnIndexes, w.offsetIndexes = nil, nil
	return columnStart, offsetStart
}

// finishChunks gives the chunks' metadata what only the end of the file settles.
func (w *Writer) finishChunks(columnStart, offsetStart int64) error {
	for g := range w.footer.RowGroups {
		err := editChunks(&w.footer.RowGroups[g], func(column int, entry *format.ColumnChunk) error {
			entry.ColumnIndexOffset.Value += columnStart
			entry.OffsetIndexOffset.Value += offsetStart
			if s := &entry.MetaData.Value.Statistics.Value; w.unbounded[column] {
				*s = format.Statistics{NullCount: s.NullCount, NaNCount: s.NaNCount, DistinctCount: s.DistinctCount}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// editChunks gives a row group a new list of chunks, and leaves the old list as it is.
func editChunks(group *format.RowGroup, edit func(column int, entry *format.ColumnChunk) error) error {
	var edited format.Chunks
	for column := range group.Columns.Len() {
		entry, err := group.Columns.At(column)
		if err == nil {
			err = edit(column, entry)
		}
		if err != nil {
			return err
		}
		edited.Append(entry)
	}
	group.Columns = edited
	return nil
}

func (w *Writer) writeFooter() (err error) {
	var footer []byte
	if w.encryptor == nil {
		footer = format.Append(nil, &w.footer)
	} else if footer, err = w.encryptor.protectFooter(w.footer); err != nil {
		return err
	}
	if len(footer) > math.MaxInt32 {
		return fault.Unsupported("a footer of %d bytes is past the 2 GiB that readers take", len(footer))
	}
	w.out.write(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), w.magic()...))
	w.out.rest()
	return nil
}

// Footer returns the footer once [Writer.Close] has succeeded, and nil otherwise. That
// of an encrypted file is returned as it was before encryption.
func (w *Writer) Footer() *format.FileMetaData {
	if !w.closed || w.out.err != nil {
		return nil
	}
	return new(w.footer)
}
