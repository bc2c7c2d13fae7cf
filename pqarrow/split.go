package pqarrow

// A Split is a range of a file's bytes. A row group belongs to the one in which
// it starts, so splits that cover a file without overlap hold each exactly once.
type Split struct {
	Offset int64 `json:"offset"`
	Length int64 `json:"length"`
}

// Splits cuts the file between row groups, into splits of at most so many bytes
// or else of one row group. They cover the file in order, so the last has the footer.
func (f *File) Splits(bytes int64) (splits []Split) {
	for _, s := range f.file.Splits(bytes) {
		splits = append(splits, Split{s.Offset, s.Length})
	}
	return splits
}
