package arrowtest

import (
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/google/go-cmp/cmp"
)

// Bits is a float of any width, widened to 64 bits without changing a NaN's
// payload. So NaN equals NaN, and -0 differs from 0.
type Bits uint64

// Float returns value as [Values] gives it.
func Float(value float64) Bits { return Bits(math.Float64bits(value)) }

// Float64 returns the number.
func (b Bits) Float64() float64 { return math.Float64frombits(uint64(b)) }

func (b Bits) String() string { return fmt.Sprintf("%v (%#x)", b.Float64(), uint64(b)) }

// Values returns copies of an array's logical values. Dictionaries, runs and
// extension types give the values that they stand for.
//
//	null                                nil
//	signed, dates, times, durations     int64
//	unsigned                            uint64
//	floats                              Bits
//	decimals                            string, as "-1.50"
//	booleans, text, binary, intervals   bool, string, []byte, arrow's types
//	lists, structs                      []any
//	maps                                []any of []any{key, value}
func Values(values arrow.Array) []any {
	all := make([]any, values.Len())
	for i := range all {
		all[i] = Value(values, i)
	}
	return all
}

// Rows returns the rows of batches, each as its columns' [Values].
func Rows(batches ...arrow.RecordBatch) [][]any {
	rows := [][]any{}
	for _, batch := range batches {
		for i := range int(batch.NumRows()) {
			row := make([]any, batch.NumCols())
			for j, column := range batch.Columns() {
				row[j] = Value(column, i)
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// TableRows is [Rows] for a table.
func TableRows(table arrow.Table) [][]any {
	rows := make([][]any, table.NumRows())
	for i := range rows {
		rows[i] = make([]any, table.NumCols())
	}
	for j := range int(table.NumCols()) {
		i := 0
		for _, chunk := range table.Column(j).Data().Chunks() {
			for _, value := range Values(chunk) {
				rows[i][j] = value
				i++
			}
		}
	}
	return rows
}

// Diff is cmp.Diff for values or rows. It is much faster, and shows only the
// first that differs.
func Diff[T any](want, got []T) string {
	for i := range min(len(want), len(got)) {
		if !reflect.DeepEqual(want[i], got[i]) {
			return fmt.Sprintf("row %d (-want +got):\n%s", i, cmp.Diff(want[i], got[i]))
		}
	}
	if len(want) != len(got) {
		return fmt.Sprintf("got %d rows, want %d", len(got), len(want))
	}
	return ""
}

// Value returns row i of [Values].
func Value(values arrow.Array, i int) any {
	switch a := values.(type) {
	case array.ExtensionArray:
		return Value(a.Storage(), i)
	case *array.RunEndEncoded:
		return Value(a.Values(), a.GetPhysicalIndex(i))
	}
	if values.DataType().ID() == arrow.NULL || values.IsNull(i) {
		return nil
	}
	items := []any{}
	switch a := values.(type) {
	case *array.Dictionary:
		return Value(a.Dictionary(), a.GetValueIndex(i))
	case array.ListLike:
		for from, to := a.ValueOffsets(i); from < to; from++ {
			items = append(items, Value(a.ListValues(), int(from)))
		}
	case *array.Struct:
		for field := range a.NumField() {
			items = append(items, Value(a.Field(field), i))
		}
	default:
		return leafValue(values, i)
	}
	return items
}

type valued[T any] interface{ Value(i int) T }

func leafValue(values arrow.Array, i int) any {
	switch a := values.(type) {
	case valued[string]:
		return strings.Clone(a.Value(i))
	case valued[[]byte]:
		return append([]byte{}, a.Value(i)...)
	case *array.Float16:
		return widen(float64(a.Value(i).Float32()), uint64(a.Value(i).Uint16()), 16, 10)
	case *array.Float32:
		return widen(float64(a.Value(i)), uint64(math.Float32bits(a.Value(i))), 32, 23)
	case *array.Float64:
		return Float(a.Value(i))
	case *array.Decimal32:
		return decimalText(big.NewInt(int64(a.Value(i))), a.DataType())
	case *array.Decimal64:
		return decimalText(big.NewInt(int64(a.Value(i))), a.DataType())
	case *array.Decimal128:
		return decimalText(a.Value(i).BigInt(), a.DataType())
	case *array.Decimal256:
		return decimalText(a.Value(i).BigInt(), a.DataType())
	case *array.MonthInterval:
		return a.Value(i)
	}
	switch value := reflect.ValueOf(values).MethodByName("Value").Call([]reflect.Value{reflect.ValueOf(i)})[0]; {
	case value.CanInt():
		return value.Int()
	case value.CanUint():
		return value.Uint()
	default:
		return value.Interface()
	}
}

// widen moves the bits of NaNs and subnormal numbers itself, since conversions may change them.
func widen(value float64, bits uint64, width, fraction int) Bits {
	sign, mantissa := bits>>(width-1)<<63, bits&(1<<fraction-1)
	highest := uint64(1)<<(width-1-fraction) - 1
	switch bits >> fraction & highest {
	case highest:
		return Bits(sign | 0x7ff<<52 | mantissa<<(52-fraction))
	case 0:
		return Bits(sign) | Float(math.Ldexp(float64(mantissa), 1-int(highest/2)-fraction))
	}
	return Float(value)
}

func decimalText(unscaled *big.Int, dt arrow.DataType) string {
	scale := int64(dt.(arrow.DecimalType).GetScale())
	if scale < 0 {
		return fmt.Sprintf("%se%d", unscaled, -scale)
	}
	return new(big.Rat).SetFrac(unscaled, new(big.Int).Exp(big.NewInt(10), big.NewInt(scale), nil)).FloatString(int(scale))
}
