// Package journal keeps, beside a file that is being written, what its footer would say
// if it ended after each row group. It takes a checkpoint as bytes, and imports only
// fault and atomicfile.
//
//	journal: │ "CHEVJRN" │ version, 1 byte │ record │ record │ …
//	record:  │ length, 4 │ file size, 8 │ file CRC, 4 │ body CRC, 4 │ head CRC, 4 │ body │
//
// Numbers are little-endian, and checksums are CRC-32C. The body is a checkpoint. The file
// CRC covers the bytes that the file has gained since the record before, and the head CRC
// the 20 bytes before it.
//
// The file is synced before each record is written, and the journal after. So a record
// never speaks of bytes that a crash can lose, and only the last can be torn.
//
// Start at [Writer], then [Parse].
package journal

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"path/filepath"

	"github.com/chevron/chevron/internal/fault"
)

const (
	magic    = "CHEVJRN"
	version  = 1
	headSize = 24
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// PathOf returns where an existing file's journal is. It is hidden, so that readers of
// the folder do not take it for data.
func PathOf(file string) (string, error) {
	resolved, err := filepath.EvalSymlinks(file)
	if err == nil {
		resolved, err = filepath.Abs(resolved)
	}
	folder, name := filepath.Split(resolved)
	return folder + "." + name + ".journal", err
}

// A Record is a point at which the file can end.
type Record struct {
	FileSize   int64
	FileCRC    uint32
	Checkpoint []byte
}

func (r Record) appendTo(dst []byte) []byte {
	le, start := binary.LittleEndian, len(dst)
	dst = le.AppendUint64(le.AppendUint32(dst, uint32(len(r.Checkpoint))), uint64(r.FileSize))
	dst = le.AppendUint32(le.AppendUint32(dst, r.FileCRC), crc32.Checksum(r.Checkpoint, castagnoli))
	return append(le.AppendUint32(dst, crc32.Checksum(dst[start:], castagnoli)), r.Checkpoint...)
}

func startsWithHead(data []byte) bool {
	return len(data) >= headSize && crc32.Checksum(data[:headSize-4], castagnoli) == binary.LittleEndian.Uint32(data[headSize-4:])
}

// cutRecord splits off the first record, if it is whole.
func cutRecord(data []byte) (r Record, rest []byte, ok bool) {
	le := binary.LittleEndian
	if !startsWithHead(data) || int64(le.Uint32(data)) > int64(len(data)-headSize) {
		return r, data, false
	}
	r = Record{FileSize: int64(le.Uint64(data[4:])), FileCRC: le.Uint32(data[12:]), Checkpoint: data[headSize:][:le.Uint32(data)]}
	if crc32.Checksum(r.Checkpoint, castagnoli) != le.Uint32(data[16:]) {
		return r, data, false
	}
	return r, data[headSize+len(r.Checkpoint):], true
}

// A Journal is the records that can be relied on.
type Journal struct {
	// Records starts with one for the file without row groups. Each other adds one.
	Records []Record
	// Damage says why records that were once whole are missing. A crash does not set it.
	Damage error
}

// Parse returns a journal's records up to the first that is torn or damaged. It fails if
// that leaves none.
func Parse(data []byte) (*Journal, error) {
	data, ok := bytes.CutPrefix(data, []byte(magic))
	if !ok || len(data) == 0 {
		return nil, fault.Format("it does not begin as a journal does")
	}
	if data[0] != version {
		return nil, fault.Unsupported("the journal has version %d, and this version of Chevron reads only %d", data[0], version)
	}
	j, data := &Journal{}, data[1:]
	for {
		var r Record
		if r, data, ok = cutRecord(data); !ok {
			break
		}
		j.Records = append(j.Records, r)
	}
	if len(j.Records) == 0 {
		return nil, fault.Format("the journal lacks its first record, which holds the schema")
	}
	for at := 1; at < len(data) && j.Damage == nil; at++ {
		if startsWithHead(data[at:]) {
			j.Damage = fault.Checksum("the journal's record of row group %d is damaged", len(j.Records)-1)
		}
	}
	return j, nil
}
