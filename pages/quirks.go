package pages

import (
	"github.com/chevron/chevron/internal/createdby"
	"github.com/chevron/chevron/thriftlite/format"
)

// dictionaryHeaderSlack is the most that a chunk may overrun its stated size
// when its writer left the dictionary page's header out of it.
const dictionaryHeaderSlack = 100

// quirks are the faults of a file's writer that change how pages are walked.
type quirks struct {
	shortChunks   bool // parquet-mr before 1.2.9
	carriesPrefix bool // parquet-mr before 1.8
}

func quirksOf(file *format.FileMetaData) quirks {
	w := createdby.Of(file)
	isJava := w.Application == createdby.ParquetJava
	return quirks{
		shortChunks:   isJava && w.Version.Before(createdby.Version{1, 2, 9}),
		carriesPrefix: isJava && w.Version.Before(createdby.Version{1, 8, 0}),
	}
}
