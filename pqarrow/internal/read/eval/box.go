package eval

import (
	"errors"
	"math"
	"strconv"

	"github.com/chevron/chevron/pqarrow/internal/read/expr"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// A Box is the query of an "intersects".
type Box format.BoundingBox

func parseBox(literals []expr.Literal) (*Box, error) {
	var corners [4]float64
	for i, l := range literals {
		var err error
		if corners[i], err = strconv.ParseFloat(l.Text, 64); err != nil || l.Kind != expr.NumberKind || math.IsNaN(corners[i]) {
			return nil, errors.New("a box expects four numbers")
		}
	}
	if corners[1] > corners[3] {
		return nil, errors.New("the box's ymin is above its ymax")
	}
	return &Box{XMin: corners[0], YMin: corners[1], XMax: corners[2], YMax: corners[3]}, nil
}

// touches reports whether the box shares a point with that of a geometry's vertices.
func (b *Box) touches(wkb []byte) bool {
	own, ok := stats.BoxOf(wkb)
	return ok && !stats.Disjoint((*format.BoundingBox)(b), &own)
}
