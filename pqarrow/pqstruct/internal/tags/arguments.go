package tags

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
)

// addWithArguments adds an option of the form name(a:b).
func (t *Tag) addWithArguments(word string) (err error) {
	name, arguments, opened := strings.Cut(word, "(")
	arguments, closed := strings.CutSuffix(arguments, ")")
	if opened && !closed {
		return errors.New("does not end in a bracket")
	}
	logical := Type{Name: name}
	switch name {
	case "id":
		id, err := strconv.ParseUint(arguments, 10, 31)
		if err != nil {
			return errors.New("needs a field id, as in id(7)")
		}
		return setOnce(&t.ID, strconv.FormatUint(id, 10), "id")
	case "int", "uint":
		err = logical.parseBits(arguments)
	case "time", "timestamp":
		err = logical.parseUnit(arguments)
	case "decimal":
		err = logical.parseDigits(arguments)
	case "geometry":
		logical.CRS = arguments
	case "geography":
		err = logical.parseEdges(arguments)
	default:
		err = errors.New("is not an option")
	}
	return cmp.Or(err, setOnce(&t.Type, logical, "type"))
}

func (t *Type) parseBits(arguments string) error {
	i := slices.Index([]string{"8", "16", "32", "64"}, arguments)
	if i < 0 {
		return errors.New("needs a width of 8, 16, 32 or 64")
	}
	t.Bits = 8 << i
	return nil
}

var units = map[string]arrow.TimeUnit{"millisecond": arrow.Millisecond, "microsecond": arrow.Microsecond, "nanosecond": arrow.Nanosecond}

func (t *Type) parseUnit(arguments string) error {
	if arguments == "" {
		t.Unit = arrow.Millisecond
		return nil
	}
	unit, zone, hasZone := strings.Cut(arguments, ":")
	t.Unit, t.HasUnit = units[unit]
	t.Local = zone == "local"
	if !t.HasUnit || hasZone && zone != "utc" && !t.Local {
		return errors.New("takes millisecond, microsecond or nanosecond, and then perhaps :utc or :local")
	}
	return nil
}

// maxDigits is the precision of Arrow's widest decimal.
const maxDigits = 76

func (t *Type) parseDigits(arguments string) error {
	first, second, _ := strings.Cut(arguments, ":")
	scale, badScale := strconv.ParseUint(first, 10, 8)
	precision, badPrecision := strconv.ParseUint(second, 10, 8)
	if badScale != nil || badPrecision != nil || precision < max(scale, 1) || precision > maxDigits {
		return errors.New("needs a scale and then a precision of 1 to 76 that is no smaller, as in decimal(2:18)")
	}
	t.Scale, t.Precision = int32(scale), int32(precision)
	return nil
}

var edgeAlgorithms = []string{"spherical", "vincenty", "thomas", "andoyer", "karney"}

// parseEdges reads crs:algorithm, where the first may have a colon of its own.
func (t *Type) parseEdges(arguments string) error {
	t.CRS, t.Edges = arguments, edgeAlgorithms[0]
	colon := strings.LastIndexByte(arguments, ':')
	if last := strings.ToLower(arguments[colon+1:]); colon >= 0 && slices.Contains(edgeAlgorithms, last) {
		t.CRS, t.Edges = arguments[:colon], last
	}
	if strings.Count(t.CRS, ":") > 1 {
		return errors.New("must end in one of " + strings.Join(edgeAlgorithms, ", "))
	}
	return nil
}
