package eval

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/kernels/bitmap"
)

func expectRows(t *testing.T, dt arrow.DataType, values []string, filter string, passes func(row int) bool) {
	t.Helper()
	bound, err := bind(parsed(t, filter), treeOf(dt), Limits{})
	if err != nil {
		t.Fatal(err)
	}
	evaluator, bits := bound.NewEvaluator(), make([]byte, bitmap.Size(len(values)))
	defer evaluator.Release()
	evaluator.Evaluate(bits, bound.Root, []Input{{Values: arrayOf(t, dt, "["+strings.Join(values, ",")+"]").Data()}}, len(values))
	for row, value := range values {
		if got := bits[row/8]>>(row%8)&1 == 1; got != passes(row) {
			t.Fatalf("%v: %s is %v for %s", dt, filter, got, value)
		}
	}
}

// The alphabet is small, so that words are often found across the ends of values.
func TestLikeAgreesWithRegularExpressions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	text := func(most int, symbols ...string) (s string) {
		for range random.IntN(most + 1) {
			s += symbols[random.IntN(len(symbols))]
		}
		return s
	}
	for range 1000 {
		values := make([]string, 1+random.IntN(40))
		for i := range values {
			values[i] = `"` + text(1<<random.IntN(7), "a", "b", "é") + `"`
		}
		pattern := text(7, "a", "b", "é", "a", "b", "%", "%", "%", "_")
		oracle := regexp.MustCompile(`^"` + strings.NewReplacer("%", ".*", "_", ".").Replace(pattern) + `"$`)
		for _, dt := range []arrow.DataType{arrow.BinaryTypes.String, arrow.BinaryTypes.LargeString, arrow.BinaryTypes.StringView} {
			expectRows(t, dt, values, "x like '"+pattern+"'", func(row int) bool { return oracle.MatchString(values[row]) })
		}
	}
}

func TestLongListsAgreeWithASearch(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	for _, c := range []struct {
		dataType  arrow.DataType
		low, high int64
	}{
		{arrow.PrimitiveTypes.Int16, -500, 500},
		{arrow.PrimitiveTypes.Int32, -500, 500},
		{arrow.PrimitiveTypes.Int32, math.MinInt32, math.MaxInt32},
		{arrow.PrimitiveTypes.Uint32, math.MaxUint32 - 900, math.MaxUint32},
		{arrow.PrimitiveTypes.Int64, 0, 100_000},
		{arrow.PrimitiveTypes.Int64, -1 << 52, 1 << 52},
		{arrow.PrimitiveTypes.Float64, -3000, 3000},
	} {
		for _, members := range []int{3, 20, 300} {
			values := []string{fmt.Sprint(c.low), fmt.Sprint(c.high)}
			for len(values) < 2*members {
				value := c.low + random.Int64N(c.high-c.low)
				values = append(values, fmt.Sprint(value), fmt.Sprint(value+1))
			}
			random.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
			list := "(" + strings.Join(values[:members], ",") + ")"
			expectRows(t, c.dataType, values, "x in "+list, func(row int) bool { return slices.Contains(values[:members], values[row]) })
			expectRows(t, c.dataType, values, "x not in "+list, func(row int) bool { return !slices.Contains(values[:members], values[row]) })
		}
	}
}
