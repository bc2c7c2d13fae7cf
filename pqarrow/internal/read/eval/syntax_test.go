package eval

import (
	"errors"
	"math"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/scalar"
	"github.com/google/go-cmp/cmp"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/internal/read/expr"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

func parsed(t *testing.T, text string) expr.Expr {
	t.Helper()
	e, err := expr.Parse(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return e
}

func treeOf(dt arrow.DataType) *schema.Tree {
	return schema.FromArrow(arrow.NewSchema([]arrow.Field{{Name: "x", Type: dt, Nullable: true}}, nil))
}

func bind(e expr.Expr, tree *schema.Tree, limits Limits) (*Predicate, error) {
	return Bind(e, func(name Name) (*schema.Node, error) {
		path, err := tree.FindSingle(name.Name, false)
		if err != nil {
			return nil, err
		}
		return path[len(path)-1], nil
	}, limits)
}

var spellings = map[string]string{
	"a=1 OR b<>2 And NOT c>=-3.5e2":            "a = 1 or (b != 2 and not (c >= -3.5e2))",
	"(a == 1 and b < +2) and (c <= .5)":        "a = 1 and b < 2 and c <= .5",
	`"odd ""name""".b In ('it''s', X'00Ff')`:   `"odd ""name"".b" in ('it''s', x'00ff')`,
	"not a between 1 and 2 and b not in ()":    "a not between 1 and 2 and b not in ()",
	"not not größe.in is not null":             "größe.in is not null",
	`"and" not like 'a%' or flag or not false`: `"and" not like 'a%' or flag = true or true`,
	"date > DATE '2024-01-31' or x < -Inf":     "date > date '2024-01-31' or x < -inf",
	"g intersects box(1,2,3,4)":                "g intersects box(1, 2, 3, 4)",

	"'x' IN tags and not -1 in a.ids":             "'x' in tags and -1 not in a.ids",
	"true in flags or date '2024-01-31' in date":  "true in flags or date '2024-01-31' in date",
	"ANY(items, a and not any(b, item ~ 'c'))":    "any(items, a = true and not any(b, item ~ 'c'))",
	"m['k'].not.x[1] is not null or 2 in m [ 3 ]": `m['k']."not.x"[1] is not null or 2 in m[3]`,
	"not a ~ 'b' and c !~ 'd' and e NOT ILIKE ''": "a !~ 'b' and c !~ 'd' and e not ilike ''",
	"any or any in (1) or ilike ilike 'a'":        "any = true or any in (1) or ilike ilike 'a'",
	"inf in (1) or nan not in (2) or x in ()":     "inf in (1) or nan not in (2) or x in ()",
}

func TestParseAndPrint(t *testing.T) {
	for text, want := range spellings {
		if diff := cmp.Diff(want, parsed(t, text).String()); diff != "" {
			t.Errorf("%s: %s", text, diff)
		}
	}
}

func TestSyntaxErrorsSayWhereAndWhat(t *testing.T) {
	for text, want := range map[string]string{
		"":                    `position 1: expected a column's name, found the end`,
		"é = ":                `position 5: expected a number, true, false or text in single quotes, found the end`,
		`a = "b"`:             `position 5: expected a number, true, false or text in single quotes, found the name "b"`,
		"a = 'b":              `position 5: expected a number, true, false or text in single quotes, found a ' that is never closed`,
		"a = 1and b":          `position 5: expected a number, true, false or text in single quotes, found "1and"`,
		"a = null":            `position 5: expected a value (to find nulls, write "is null"), found "null"`,
		"a @ 1":               `position 3: expected a comparison, "in", "between", "like" or "is", found "@"`,
		"any(a b)":            `position 7: expected ",", found "b"`,
		"any(a, b":            `position 9: expected ")", found the end`,
		"m[k] = 1":            `position 3: expected a number, true, false or text in single quotes, found "k"`,
		"m['k' = 1":           `position 7: expected "]", found "="`,
		"(a = 1":              `position 7: expected ")", found the end`,
		"a = 1 b":             `position 7: expected "and", "or" or the end, found "b"`,
		"a in (1 2)":          `position 9: expected "," or ")", found "2"`,
		"a between 1 or 2":    `position 13: expected "and", found "or"`,
		"a not between 1":     `position 16: expected "and", found the end`,
		"a is 1":              `position 6: expected "null", found "1"`,
		"a = x'f'":            `position 6: expected pairs of hexadecimal digits, found the text "f"`,
		"a = 1e999999999":     `position 5: expected a number whose digits and exponent are at most 1100, found "1e999999999"`,
		"a intersects box(1)": `position 14: expected a box of xmin, ymin, xmax and ymax, found 1 values`,
	} {
		if _, err := expr.Parse(text); err == nil || err.Error() != "filter: "+want {
			t.Errorf("%s:\n got %v\nwant filter: %s", text, err, want)
		}
	}
}

func TestGoValues(t *testing.T) {
	type id uint16
	for want, value := range map[string]any{
		"7":                    id(7),
		"18446744073709551615": uint64(math.MaxUint64),
		"0.1":                  0.1,
		"0.10000000149011612":  float32(0.1),
		"4611686018427387904":  float64(1 << 62),
		"nan":                  math.NaN(),
		"0.125":                big.NewRat(1, 8),
		"-12.34":               scalar.NewDecimal128Scalar(decimal128.FromI64(-1234), &arrow.Decimal128Type{Precision: 5, Scale: 2}),
		"-3":                   scalar.NewInt8Scalar(-3),
		"x'0102'":              [2]byte{1, 2},
		"interval '1h30m0s'":   90 * time.Minute,
		"date '1970-01-02'":    arrow.Date32(1),

		"timestamp '2024-01-31T01:02:03.000000004-05:00'": time.Date(2024, 1, 31, 1, 2, 3, 4, time.FixedZone("", -5*3600)),
	} {
		if got := expr.NewTest(expr.Operand{Column: "x"}, expr.Eq, value).String(); got != "x = "+want {
			t.Errorf("%T: got %s, want x = %s", value, got, want)
		}
	}
	for want, value := range map[string]any{
		"use IsNull": nil, "no unit": arrow.Timestamp(1), "no scale": decimal128.FromI64(1),
		"decimal digits": big.NewRat(1, 3), "[]int cannot be compared": []int{1},
	} {
		_, err := bind(expr.Or(expr.True, expr.Not(expr.NewTest(expr.Operand{Column: "x"}, expr.Eq, value))), treeOf(arrow.PrimitiveTypes.Int64), Limits{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%T: got %v, want %q", value, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	check := func(e expr.Expr, opts Limits) error {
		_, err := bind(e, treeOf(arrow.PrimitiveTypes.Int64), opts)
		return err
	}
	parse := func(text string) error { _, err := expr.Parse(text); return err }
	one := expr.NewTest(expr.Operand{Column: "x"}, expr.Eq, 1)
	chain, nested, doubled := one, one, one
	for i := range 30_000 {
		chain, nested, doubled = expr.Or(chain, expr.NewTest(expr.Operand{Column: "x"}, expr.Eq, 2*i)), expr.Not(expr.And(nested, one)), expr.And(doubled, doubled)
	}
	if err := check(parsed(t, chain.String()), Limits{}); err != nil {
		t.Errorf("a long chain is not deep: %v", err)
	}
	for name, c := range map[string]struct {
		err  error
		want string
	}{
		"parentheses": {parse(strings.Repeat("(", 1<<20)), "Limits.FilterDepth"},
		"nots":        {parse(strings.Repeat("not ", 1<<20)), "Limits.FilterDepth"},
		"built deep":  {check(nested, Limits{Depth: math.MaxInt}), "Limits.FilterDepth"},
		"built wide":  {check(doubled, Limits{Terms: math.MaxInt}), "Limits.FilterTerms"},
		"depth":       {check(parsed(t, "x=1 or x=2 and x=3"), Limits{Depth: 2}), "Limits.FilterDepth"},
		"terms":       {check(parsed(t, "x in (1, 2, 3)"), Limits{Terms: 2}), "Limits.FilterTerms"},
	} {
		if !errors.Is(c.err, fault.ErrLimit) || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", name, c.err, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range spellings {
		f.Add(text)
	}
	for _, c := range meanings {
		for text := range c.passing {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		e, err := expr.Parse(text)
		if err != nil {
			return
		}
		if again := parsed(t, e.String()).String(); again != e.String() {
			t.Fatalf("%q prints as %q, and then as %q", text, e, again)
		}
		for _, c := range meanings {
			if bound, err := bind(e, treeOf(c.dataType), Limits{}); err == nil {
				passingRows(bound, arrayOf(t, c.dataType, c.values).Data())
			}
		}
	})
}
