package prune

import (
	"math"
	"slices"

	"github.com/chevron/chevron/pqarrow/internal/read/eval"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// misses reports whether a chunk's statistics prove that a box touches no value.
func misses(b *eval.Box, s *format.GeospatialStatistics, isGeography bool) bool {
	if !s.BBox.Set {
		return false
	}
	chunk := s.BBox.Value
	// The box of a line's vertices may span the gap in a chunk's box that wraps.
	onlyPoints := len(s.GeospatialTypes) > 0 && !slices.ContainsFunc(s.GeospatialTypes, func(code int32) bool { return code%1000 != 1 })
	// On a globe, the poles and the antimeridian have more than one longitude.
	onSeam := isGeography && (max(-chunk.YMin, chunk.YMax) >= 90 || max(math.Abs(chunk.XMin), math.Abs(chunk.XMax)) >= 180)
	if chunk.XMin > chunk.XMax && !onlyPoints || onSeam {
		chunk.XMin, chunk.XMax = math.Inf(-1), math.Inf(1)
	}
	if isGeography {
		const slack = 1e-9 // degrees, for boxes that were worked out in radians
		chunk.XMin, chunk.YMin, chunk.XMax, chunk.YMax = chunk.XMin-slack, chunk.YMin-slack, chunk.XMax+slack, chunk.YMax+slack
	}
	return stats.Disjoint((*format.BoundingBox)(b), &chunk)
}
