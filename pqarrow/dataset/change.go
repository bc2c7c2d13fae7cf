package dataset

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/schema"
)

// change says how a scan differs from all of one file, whose metadata it carries.
func (s *scan) change() schema.Change {
	o := &s.read
	// A split's schema is that of the read that it came from, and so corrected already.
	imposed := s.opts.Schema != nil && s.files[0].piece == nil
	partial := slices.ContainsFunc(s.files, func(f *file) bool {
		return f.piece != nil && (f.piece.Range.Offset > 0 || f.piece.Range.Length < f.piece.Size)
	})
	return schema.Change{
		Columns: imposed || len(s.partitions) > 0 || o.Columns != nil || o.Target != nil || o.RowIndex != "",
		Rows:    partial || o.RowGroups != nil || o.Split != nil || o.Rows != nil || !o.Filter.IsZero() || o.Offset > 0 || o.Limit > 0,
		Merged:  len(s.files) > 1,
	}
}

// mergedMetadata returns the first file's metadata, less what the others contradict.
func mergedMetadata(surveyed []*part) arrow.Metadata {
	metadata := surveyed[0].summary.metadata
	for _, p := range surveyed[1:] {
		metadata = schema.MergedMetadata(metadata, p.summary.metadata)
	}
	return metadata
}
