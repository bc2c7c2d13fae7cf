package schema

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/thriftlite/format"
)

// unknownCRS stands for what GeoArrow means by a missing coordinate reference system.
const unknownCRS = "srid:0"

// geoParameters is the extension metadata of geoarrow.wkb.
type geoParameters struct {
	CRS     json.RawMessage `json:"crs,omitempty"` // a string or a PROJJSON object
	CRSType string          `json:"crs_type,omitempty"`
	Edges   string          `json:"edges,omitempty"`
}

// geoMetadata returns the extension metadata for a GEOMETRY or GEOGRAPHY
// annotation. The footer's keys resolve a CRS of the form projjson:key.
func geoMetadata(t format.LogicalType, footer []format.KeyValue) string {
	var p geoParameters
	crs := t.CRS.Value
	if key, ok := strings.CutPrefix(crs, "projjson:"); ok {
		for _, pair := range footer {
			if pair.Key == key && compactObject(pair.Value.Value) != nil {
				crs = pair.Value.Value
			}
		}
	}
	switch srid, isSRID := strings.CutPrefix(crs, "srid:"); {
	case crs == "":
		p.CRS, p.CRSType = arrowschema.PlainJSON(arrowschema.DefaultCRS), "authority_code"
	case crs == unknownCRS:
	case isSRID:
		p.CRS, p.CRSType = arrowschema.PlainJSON(srid), "srid"
	case compactObject(crs) != nil:
		p.CRS, p.CRSType = compactObject(crs), "projjson"
	default:
		p.CRS = arrowschema.PlainJSON(crs)
	}
	if t.Kind == format.LogicalGeography {
		p.Edges = strings.ToLower(t.Algorithm.Or(format.Spherical).String())
	}
	return string(arrowschema.PlainJSON(p))
}

// geoAnnotation is the inverse of geoMetadata. A PROJJSON object that the
// schema's metadata also holds is referred to by its key.
func geoAnnotation(metadata string, footer arrow.Metadata) (format.LogicalType, error) {
	t := format.LogicalType{Kind: format.LogicalGeometry}
	var p geoParameters
	if metadata != "" {
		if err := json.Unmarshal([]byte(metadata), &p); err != nil {
			return t, fault.Unsupported("the metadata of geoarrow.wkb is not valid: %w", err)
		}
	}
	crs := p.reference(footer)
	if p.Edges != "" && p.Edges != "planar" {
		algorithm := format.Spherical
		for !strings.EqualFold(p.Edges, algorithm.String()) {
			if algorithm++; algorithm > format.Karney {
				return t, fault.Unsupported("Parquet has no geography with %q edges", p.Edges)
			}
		}
		t.Kind = format.LogicalGeography
		t.Algorithm = format.Optional[format.EdgeAlgorithm]{Value: algorithm, Set: algorithm != format.Spherical}
	}
	if crs != arrowschema.DefaultCRS {
		t.CRS = format.Some(crs)
	}
	return t, nil
}

// reference returns the CRS as Parquet spells it.
func (p geoParameters) reference(footer arrow.Metadata) string {
	if object := compactObject(string(p.CRS)); object != nil {
		for i, value := range footer.Values() {
			if bytes.Equal(compactObject(value), object) {
				return "projjson:" + footer.Keys()[i]
			}
		}
		return string(object)
	}
	var text string
	if json.Unmarshal(p.CRS, &text) != nil {
		text = string(p.CRS) // absent, or a number
	}
	switch {
	case text == "":
		return unknownCRS
	case p.CRSType == "srid":
		return "srid:" + text
	}
	return text
}

// compactObject returns text without its spacing, or nil if it is not a JSON object.
func compactObject(text string) []byte {
	var compact bytes.Buffer
	if !strings.HasPrefix(strings.TrimSpace(text), "{") || json.Compact(&compact, []byte(text)) != nil {
		return nil
	}
	return compact.Bytes()
}
