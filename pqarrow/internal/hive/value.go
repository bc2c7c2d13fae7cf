package hive

import (
	"bytes"
	"fmt"
	"math/big"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/pqarrow/internal/read/eval"
	"github.com/chevron/chevron/pqarrow/internal/read/expr"
)

// A Value is a partition's value as a folder gives it, unescaped.
type Value struct {
	Text string
	Null bool
}

// Values are those of one file, by key.
type Values map[string]Value

// CanSpell reports whether values of a type have a spelling in a folder's name.
func CanSpell(layout arrow.DataType) bool {
	_, isBytes := layout.(arrow.BinaryDataType)
	id := layout.ID()
	return isBytes || hasUnit(id) || arrow.IsInteger(id) || id == arrow.BOOL || id == arrow.FLOAT32 || id == arrow.FLOAT64
}

func hasUnit(id arrow.Type) bool {
	return arrow.IsDecimal(id) || id == arrow.DATE32 || id == arrow.DATE64 || id == arrow.TIMESTAMP || id == arrow.TIME32 || id == arrow.TIME64
}

// Parse returns the value as one row of a type that holds it exactly, or nil for a null.
func (v Value) Parse(layout arrow.DataType) (arrow.ArrayData, error) {
	switch text, isBytes := layout.(arrow.BinaryDataType); {
	case v.Null:
		return nil, nil
	case !CanSpell(layout):
	case hasUnit(layout.ID()):
		if value, ok := parseExactly(layout, v.Text); ok {
			return array.NewData(layout, 1, []*memory.Buffer{nil, memory.NewBufferBytes(value)}, nil, 0, 0), nil
		}
	case !isBytes:
		if b := array.NewBuilder(memory.DefaultAllocator, layout); b.AppendValueFromString(v.Text) == nil && b.NullN() == 0 {
			return b.NewArray().Data(), nil
		}
	case !text.IsUtf8() || utf8.ValidString(v.Text):
		b := array.NewBuilder(memory.DefaultAllocator, layout)
		b.(interface{ AppendString(string) }).AppendString(v.Text)
		return b.NewArray().Data(), nil
	}
	return nil, fmt.Errorf("the value %q is not of type %s", v.Text, layout)
}

// ValueOf returns the value of a type that a Go value, as a filter takes it, is exactly.
func ValueOf(value any, layout arrow.DataType) (Value, error) {
	if !CanSpell(layout) {
		return Value{}, fmt.Errorf("type %v cannot have one", layout)
	}
	l, err := expr.LiteralOf(value)
	if err != nil {
		return Value{}, err
	}
	d := eval.TypeDomain(layout)
	keys, err := d.Equal(l)
	if err != nil {
		return Value{}, err
	}
	equal, _ := keys.Points(d.Next)
	if len(equal) == 0 {
		return Value{}, fmt.Errorf("type %v cannot hold %v exactly", layout, l)
	}
	return ValueAt(d.ArrayOf(d.ValueOf(equal[len(equal)-1])), 0) // of two zeros, the positive one
}

// ValueAt returns the value that parses to one row of a column.
func ValueAt(column arrow.Array, row int) (Value, error) {
	if column.IsNull(row) {
		return Value{Null: true}, nil
	}
	switch column := column.(type) {
	case array.ExtensionArray:
		return ValueAt(column.Storage(), row)
	case *array.Dictionary:
		return ValueAt(column.Dictionary(), column.GetValueIndex(row))
	case *array.RunEndEncoded:
		return ValueAt(column.Values(), column.GetPhysicalIndex(row))
	}
	v := Value{Text: textAt(column, row)}
	back, err := v.Parse(column.DataType())
	if err != nil || v.Text != "NaN" && !bytes.Equal(arrays.AppendKey(nil, back, 0), arrays.AppendKey(nil, column.Data(), row)) {
		return v, fmt.Errorf("a folder's name cannot hold the %s near %q exactly", column.DataType(), v.Text)
	}
	return v, nil
}

func textAt(column arrow.Array, row int) string {
	switch column := column.(type) {
	case interface{ Value(int) string }:
		return strings.Clone(column.Value(row))
	case interface{ Value(int) []byte }:
		return string(column.Value(row))
	case *array.Date32:
		return time.Unix(int64(column.Value(row))*24*60*60, 0).UTC().Format(time.DateOnly)
	case *array.Timestamp:
		dt, layout := column.DataType().(*arrow.TimestampType), "2006-01-02 15:04:05.999999999"
		if dt.TimeZone != "" {
			layout += "Z"
		}
		return column.Value(row).ToTime(dt.Unit).Format(layout)
	case *array.Decimal32:
		return decimalText(big.NewInt(int64(column.Value(row))), column.DataType())
	case *array.Decimal64:
		return decimalText(big.NewInt(int64(column.Value(row))), column.DataType())
	case *array.Decimal128:
		return decimalText(column.Value(row).BigInt(), column.DataType())
	case *array.Decimal256:
		return decimalText(column.Value(row).BigInt(), column.DataType())
	}
	return column.ValueStr(row)
}

func decimalText(unscaled *big.Int, dt arrow.DataType) string {
	scale := int(dt.(arrow.DecimalType).GetScale())
	value, _ := new(big.Rat).SetString(fmt.Sprintf("%ve%d", unscaled, -scale))
	return value.FloatString(max(scale, 0))
}

// parseExactly returns the decimal, date, time or timestamp that text spells, as Arrow lays
// it out, or false if the type has no such value. Arrow's own parsers round.
func parseExactly(dt arrow.DataType, text string) ([]byte, bool) {
	d := eval.TypeDomain(dt)
	keys, err := d.Equal(expr.Literal{Kind: expr.TextKind, Text: text})
	if err != nil || len(keys) == 0 {
		return nil, false
	}
	if decimal, ok := dt.(arrow.DecimalType); ok {
		unscaled := new(big.Int).SetBytes([]byte(keys[0]))
		if unscaled.Sub(unscaled, d.Bias()).CmpAbs(expr.PowerOfTen(decimal.GetPrecision()).Num()) >= 0 {
			return nil, false
		}
	}
	return d.ValueOf(keys[0]), true
}
