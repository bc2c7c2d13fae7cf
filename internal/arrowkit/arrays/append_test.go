package arrays_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
)

func TestAnAppenderJoinsTheArraysThatFit(t *testing.T) {
	forEachSample(t, func(s sample) {
		dt := s.data.DataType()
		a := arrays.NewAppender(dt)
		var want []any
		for range 4 {
			part := s.Array(arrow.Field{Type: dt, Nullable: true}, s.IntN(12))
			from := s.IntN(part.Len() + 1)
			if a.Fits(part.Data()) {
				a.Append(part.Data(), from, part.Len())
				want = append(want, arrowtest.Values(part)[from:]...)
			} else if name := fmt.Sprint(dt); !strings.Contains(name, "list_view") && !strings.Contains(name, "dictionary") {
				t.Errorf("%s does not fit", dt)
			}
			part.Release()
		}
		s.same(want, s.valuesOf(a.Finish(), nil))
	})
}

func TestAnAppenderMergesDictionariesUnlessThatLosesSomething(t *testing.T) {
	many := `"0"`
	for i := 1; i < 127; i++ {
		many += fmt.Sprintf(`, "%d"`, i)
	}
	for _, c := range []struct {
		ordered      bool
		second, want string
	}{
		{false, `"c", "a"`, `["b" "a" "c"]`},
		{true, `"a", "c"`, `["b" "a" "c"]`},
		{true, `"c", "a"`, `["b" "a"]`},
		{false, many, `["b" "a"]`},
	} {
		dt := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String, Ordered: c.ordered}
		a := arrays.NewAppender(dt)
		for _, entries := range []string{`"b", "a"`, c.second} {
			part, err := array.DictArrayFromJSON(memory.DefaultAllocator, dt, "[0]", "["+entries+"]")
			if err != nil {
				t.Fatal(err)
			}
			if a.Fits(part.Data()) {
				a.Append(part.Data(), 0, 1)
			}
		}
		if got := array.MakeFromData(a.Finish().Dictionary()).String(); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
