package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/pqarrow"
)

// nested times all columns of the events that pass a test of their lists or maps. pyarrow has no such filters.
func (s *suite) nested() error {
	path, err := s.file("events")
	if err != nil {
		return err
	}
	key, value, err := firstTag(path)
	c := s.compare("nested")
	defer c.print()
	for _, f := range []struct{ name, ours, sql string }{
		{"any", "any(items, count > 17 and price > 99)", "len(list_filter(items, lambda x: x.count > 17 and x.price > 99)) > 0"},
		{"lookup", fmt.Sprintf("tags['%s'] = '%s'", key, value), ""},
		{"has_key", fmt.Sprintf("'%s' in tags", key), ""},
	} {
		filter, parseErr := pqarrow.ParseFilter(f.ours)
		if err = errors.Join(err, parseErr); err != nil {
			break
		}
		err = s.addCase(c, f.name, func(engine string) (timing, error) {
			switch engine {
			case chevron:
				return s.measure(chevronRead(path, pqarrow.ReadOptions{Filter: filter, Dictionaries: pqarrow.Declared}))
			case arrowGo, "pyarrow":
				return timing{}, nil
			}
			return s.measurePeer("where", engine, path, test{f.name, key, value}, cmp.Or(f.sql, f.ours))
		})
	}
	return err
}

// firstTag returns an entry that the file has, whatever its seed.
func firstTag(path string) (key, value string, _ error) {
	table, err := pqarrow.ReadFile(context.Background(), path, &pqarrow.ReadOptions{Columns: []string{"tags"}, Limit: 100, Dictionaries: pqarrow.Declared})
	if err != nil {
		return "", "", err
	}
	tags := table.Column(0).Data().Chunk(0).(*array.Map)
	return tags.Keys().ValueStr(0), tags.Items().ValueStr(0), nil
}
