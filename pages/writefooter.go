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

// finishChunks gives the chunks' metadata what only the end of the file settles,
// and then encrypts it if it is to be.
func (w *Writer) finishChunks(columnStart, offsetStart int64) error {
	for g := range w.footer.RowGroups {
		group := &w.footer.RowGroups[g]
		var finished format.Chunks
		for i := range group.Columns.Len() {
			entry, err := group.Columns.At(i)
			if err != nil {
				return err
			}
			entry.ColumnIndexOffset.Value += columnStart
			entry.OffsetIndexOffset.Value += offsetStart
			if s := &entry.MetaData.Value.Statistics.Value; w.unbounded[i] {
				*s = format.Statistics{NullCount: s.NullCount, NaNCount: s.NaNCount, DistinctCount: s.DistinctCount}
			}
			if err := w.protectChunk(entry, g, i); err != nil {
				return err
			}
			finished.Append(entry)
		}
		group.Columns = finished
	}
	return nil
}

func (w *Writer) protectChunk(entry *format.ColumnChunk, rowGroup, column int) error {
	if w.encryptor == nil {
		return nil
	}
	cipher, err := w.encryptor.cipher(rowGroup, column)
	if cipher == nil || err != nil {
		return err
	}
	chunk := writtenChunk{entry: *entry, cipher: cipher}
	err = w.encryptor.protectMetadata(&chunk, column)
	*entry = chunk.entry
	return err
}

func (w *Writer) writeFooter() (err error) {
	var footer []byte
	if w.encryptor == nil {
		footer = format.Append(nil, &w.footer)
	} else if footer, err = w.encryptor.protectFooter(&w.footer); err != nil {
		return err
	}
	if len(footer) > math.MaxInt32 {
		return fault.Unsupported("a footer of %d bytes is past the 2 GiB that readers take", len(footer))
	}
	w.out.write(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), w.magic()...))
	w.out.flush()
	w.footer.RowGroups = nil
	return nil
}
