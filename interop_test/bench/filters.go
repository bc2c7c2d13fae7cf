package main

import (
	"fmt"
	"strings"

	"github.com/chevron/chevron/pqarrow"
)

// A test is an operation and its operands: two tests, or a column and values.
// bench_peers.py gives it to each engine in that engine's own terms.
type test []any

var filters = []struct {
	name, file string
	test       test
}{
	{"hour", "trips", test{"between", "pickup", "2024-01-15 08:00:00", "2024-01-15 09:00:00"}},
	{"needle", "orders", test{"between", "part", 123_456, 123_456}},
	{"percent", "orders", test{"between", "supplier", 1, 100}},
	{"half", "orders", test{"between", "supplier", 1, 5000}},
	{"like", "logs", test{"contains", "message", "größe"}},
	{"like_documents", "documents", test{"contains", "text", "東京"}},
	{"in", "orders", append(test{"in", "part"}, multiples(197, 1000)...)},
	{"and", "orders", test{"and", test{"between", "part", 1, 100_000}, test{"=", "mode", "AIR"}}},
	{"or", "orders", test{"or", test{"between", "supplier", 1, 50}, test{"between", "part", 1, 1000}}},
	{"two_texts", "logs", test{"and", test{"contains", "message", "ea"}, test{"=", "level", "error"}}},
	{"route", "flights", test{"and", test{"=", "origin", "SFO"}, test{"between", "delay", 60, 10_000}}},
	{"present", "sparse", test{"present", "a01"}},
	{"nested", "events", test{"in", "id", 5, 250_007, 400_011}},
	{"small_files", "small_files", test{"between", "supplier", 1, 100}},
}

func multiples(of, n int) (values []any) {
	for i := range n {
		values = append(values, (i+1)*of)
	}
	return values
}

// sql spells a test for Chevron and DuckDB.
func (t test) sql() string {
	var values []string
	for _, value := range t[2:] {
		if text, ok := value.(string); ok {
			value = "'" + text + "'"
		}
		values = append(values, fmt.Sprint(value))
	}
	switch t[0] {
	case "and", "or":
		return fmt.Sprintf("(%s) %s (%s)", t[1].(test).sql(), t[0], t[2].(test).sql())
	case "between":
		return fmt.Sprintf("%s between %s and %s", t[1], values[0], values[1])
	case "contains":
		return fmt.Sprintf("%s like '%%%s%%'", t[1], t[2])
	case "present":
		return fmt.Sprintf("%s is not null", t[1])
	}
	return fmt.Sprintf("%s in (%s)", t[1], strings.Join(values, ", "))
}

// filter times all columns of the rows that pass. arrow-go has no filters.
func (s *suite) filter() error {
	c := s.compare("filter")
	defer c.print()
	for _, f := range filters {
		filter, err := pqarrow.ParseFilter(f.test.sql())
		if err != nil {
			return err
		}
		if !s.filters.has(f.name) {
			continue
		}
		err = s.eachFile([]string{f.file}, func(_, path string) error {
			return s.addCase(c, f.name, func(engine string) (timing, error) {
				switch engine {
				case chevron:
					return s.measure(chevronRead(path, pqarrow.ReadOptions{Filter: filter, Dictionaries: pqarrow.Declared}))
				case arrowGo:
					return timing{}, nil
				}
				return s.measurePeer("where", engine, path, f.test, f.test.sql())
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}
