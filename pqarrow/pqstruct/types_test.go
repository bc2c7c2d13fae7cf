package pqstruct_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"math/big"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/float16"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/pqstruct"
)

// stores holds rows to the JSON that arrow-go makes of their batch, and reads them back
// from a file.
func stores[T any](t *testing.T, want string, rows ...T) {
	t.Helper()
	writesAs(t, want, rows...)
	got, err := pqstruct.ReadFile[T](t.Context(), written(t, rows, nil), nil, pqstruct.Strict())
	check(t, err)
	same(t, rows, got)
}

func writesAs[T any](t *testing.T, want string, rows ...T) {
	t.Helper()
	batch, err := pqstruct.ToBatch(rows)
	check(t, err)
	defer batch.Release()
	got, err := json.Marshal(batch)
	check(t, err)
	same(t, want, string(got))
}

type (
	Audit struct {
		By   string
		Tags []string
	}
	base struct{ ID, Version int }
)

func TestEmbeddedStructsAreFlattened(t *testing.T) {
	type row struct {
		base
		*Audit
		time.Time
		Version string // hides base's
	}
	epoch := time.Unix(0, 0).UTC()
	stores(t, `[{"By":"me","ID":1,"Tags":["a"],"Time":"1970-01-01T00:00:00Z","Version":"v"},{"By":null,"ID":2,"Tags":null,"Time":"1970-01-01T00:00:00Z","Version":""}]`,
		row{base{ID: 1}, &Audit{"me", []string{"a"}}, epoch, "v"}, row{base: base{ID: 2}, Time: epoch})
}

func TestExactDecimals(t *testing.T) {
	type row struct {
		Bytes [2]byte        `parquet:",decimal(1:4)"`
		Int   uint8          `parquet:",decimal(2:3)"`
		Num   decimal128.Num `parquet:",decimal(2:38)"`
		Text  string         `parquet:",decimal(2:5)"`
	}
	stores(t, `[{"Bytes":"-0.2","Int":"2.55","Num":"184467440737095516.16","Text":"-0.05"}]`, row{[2]byte{0xff, 0xfe}, 255, decimal128.New(1, 0), "-0.05"})
	type spelled struct {
		V string `parquet:",decimal(2:5)"`
	}
	writesAs(t, `[{"V":"1.5"},{"V":"120"},{"V":"0.25"},{"V":"0"}]`, spelled{"+01.500"}, spelled{"1.2E2"}, spelled{".25"}, spelled{"-0e999"})
	for _, text := range []string{"", ".", "1.234", "1e", "1_0", "--1", "1e999", strings.Repeat("9", 1e6)} {
		fails(t, errorOf(pqstruct.ToBatch([]spelled{{text}})), "is not a number with at most 2 decimal places")
	}
	fails(t, errorOf(pqstruct.ToBatch([]spelled{{"999.99"}, {"1000"}})), "row 1, field V: 1000.00 does not fit in decimal(5, 2)")
}

func TestTimesAreRoundedDownToTheirUnit(t *testing.T) {
	type row struct {
		Date   time.Time `parquet:",date"`
		Millis time.Time `parquet:",timestamp"`
	}
	tokyo := time.Date(2024, 3, 1, 0, 30, 0, 0, time.FixedZone("", 9*3600))
	writesAs(t, `[{"Date":"2024-03-01","Millis":"1969-12-31T23:59:59.999Z"}]`, row{tokyo, time.Unix(0, -1)})
	stores(t, `[{"Date":"0001-01-01","Millis":"0001-01-01T00:00:00Z"}]`, row{})
}

func TestOtherTypes(t *testing.T) {
	type row struct {
		Address netip.Addr
		Big     *big.Int
		Date    arrow.Date32
		Half    float16.Num
		Raw     json.RawMessage
		When    sql.NullTime `parquet:",date"`
	}
	stores(t, `[{"Address":"::1","Big":"-5","Date":"1970-01-02","Half":1.5,"Raw":"[]","When":"0001-01-01"},{"Address":"","Big":null,"Date":"1970-01-01","Half":0,"Raw":null,"When":null}]`,
		row{netip.IPv6Loopback(), big.NewInt(-5), 1, float16.New(1.5), json.RawMessage("[]"), sql.NullTime{Valid: true}}, row{})
	stores(t, `[{"V":[{"key":-1,"value":"a"},{"key":2,"value":"b"},{"key":3,"value":"c"}]}]`, one[map[int]string]{map[int]string{3: "c", -1: "a", 2: "b"}})
	stores(t, `[{"V":1},{"V":2}]`, &one[int]{1}, &one[int]{2})
}

type grade struct{ letter byte }

func TestARegisteredTypeSeesItsErrorsAndNulls(t *testing.T) {
	errGrade := errors.New("no such grade")
	pqstruct.Register(func(g grade) (*int8, error) {
		if g.letter == '?' {
			return nil, nil
		}
		if g.letter > 'F' {
			return nil, errGrade
		}
		return new(int8(g.letter - 'A')), nil
	}, func(n *int8) (grade, error) {
		if n == nil {
			return grade{'?'}, nil
		}
		if *n > 5 {
			return grade{}, errGrade
		}
		return grade{'A' + byte(*n)}, nil
	})
	type row struct {
		V []grade `parquet:",list"`
	}
	stores(t, `[{"V":[1,null]}]`, row{[]grade{{'B'}, {'?'}}})
	err := errorOf(pqstruct.ToBatch([]row{{[]grade{{'A'}}}, {[]grade{{'Z'}}}}))
	fails(t, err, "row 1, field V[]: no such grade")
	same(t, true, errors.Is(err, errGrade))
	refuses[one[grade]](t, numbers.Int64, `[1, 9]`, "row 1, field V: no such grade")
}

func TestAValueThatCannotBeStoredNamesItsRow(t *testing.T) {
	type row struct {
		Small  int `parquet:",int(8)"`
		Names  map[string][]string
		Points []*base
		Time   *time.Time
		UUID   string `parquet:",uuid,optional"`
	}
	for message, bad := range map[string]row{
		"field Small: 128 does not fit in int8":           {Small: 128},
		"field Names[][]: the string is not UTF-8":        {Names: map[string][]string{"a": {"ok"}, "b": {"\xc3", "\xa9"}}},
		"field Points[]: the value is nil":                {Points: []*base{{}, nil}},
		"field Time: the zero time is outside":            {Time: &time.Time{}},
		"field Time: 2263-01-01 00:00:00 +0000 UTC does ": {Time: new(time.Date(2263, 1, 1, 0, 0, 0, 0, time.UTC))},
		`field UUID: "x" is not a UUID`:                   {UUID: "x"},
	} {
		rows, folder := make([]row, 3000), t.TempDir()
		rows[2500], rows[2499].Names = bad, map[string][]string{"c": {"d"}}
		fails(t, pqstruct.WriteFile(t.Context(), filepath.Join(folder, "f"), rows, nil), "row 2500, "+message)
		left, err := os.ReadDir(folder)
		check(t, err)
		same(t, 0, len(left))
	}
	fails(t, errorOf(pqstruct.ToBatch([]*base{{}, nil})), "row 1: the row is a nil pointer")
}

// unsupported uses a path that would fail in another way, were it touched.
func unsupported[T any](t *testing.T, message string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "absent", "f")
	for _, err := range []error{errorOf(pqstruct.ReadFile[T](t.Context(), path, nil)), pqstruct.WriteFile[T](t.Context(), path, nil, nil)} {
		fails(t, err, message)
		same(t, true, errors.Is(err, pqarrow.ErrUnsupported))
	}
}

type (
	tree  struct{ Children []tree }
	chain struct{ *chain }
	nest  map[string]nest
)

func TestTypesAreRefusedBeforeAnyIO(t *testing.T) {
	unsupported[tree](t, "field Children[]: pqstruct_test.tree holds itself")
	unsupported[chain](t, "holds itself")
	unsupported[one[nest]](t, "holds itself")
	unsupported[one[chan int]](t, "field V: Parquet has no type for chan int")
	unsupported[one[[]func()]](t, "field V[]: Parquet has no type for func()")
	unsupported[one[any]](t, "no type for interface {}")
	unsupported[one[complex64]](t, "no type for complex64")
	unsupported[one[struct{}]](t, "holds nothing")
	unsupported[one[strings.Reader]](t, "no exported field")
	unsupported[one[map[*int]int]](t, "keys of a map cannot be optional")
	unsupported[one[decimal128.Num]](t, "needs a tag")
	unsupported[int](t, "a row must be a struct")
	unsupported[time.Time](t, "a row must be a struct")
}

func TestTagsAreNeverIgnored(t *testing.T) {
	unsupported[struct {
		V int `parquet:",sorted"`
	}](t, `field V: tag parquet:",sorted": "sorted" is not an option`)
	unsupported[struct {
		V float64 `parquet:",decimal(2:9)"`
	}](t, "the tag decimal does not suit float64")
	unsupported[struct {
		V float64 `parquet:",delta"`
	}](t, "the tag delta does not suit float64")
	unsupported[struct {
		V int64 `parquet:",time(millisecond)"`
	}](t, "the tag time does not suit int64")
	unsupported[struct {
		V base `parquet:",date"`
	}](t, "the tag date does not suit")
	unsupported[struct {
		V string `parquet:",list"`
	}](t, "list and parquet-element do not suit string")
	unsupported[struct {
		V []int `parquet-value:",optional"`
	}](t, "parquet-value do not suit []int")
	unsupported[struct {
		base `parquet:"base"`
	}](t, "give the field a name")
	unsupported[struct {
		V int
		_ int `parquet:"w"`
	}](t, "is not exported")
	unsupported[struct {
		V int
		W int `parquet:"V"`
	}](t, `field W: field V has the column "V" too`)
}
