// Command iceberg reads and appends to Iceberg tables. iceberg-go keeps the table's log,
// and Chevron reads and writes its Parquet.
//
//	iceberg CATALOG.db NAMESPACE.TABLE scan [FILTER]    the rows, as an Arrow stream
//	iceberg CATALOG.db NAMESPACE.TABLE append FILE      adds the rows of a Parquet file
//	iceberg CATALOG.db NAMESPACE.TABLE delete FILTER    has iceberg-go delete rows
//	iceberg CATALOG.db NAMESPACE.TABLE time [FILTER]    times a scan beside iceberg-go's
//
// The catalog is a SQLite file, as pyiceberg's SqlCatalog named "default" keeps. A filter is
// the JSON of Iceberg's REST protocol, such as {"type": "lt", "term": "id", "value": 10}.
//
// Start at scan.go and append.go.
package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"iter"
	"log"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/iceberg-go"
	sqlcatalog "github.com/apache/iceberg-go/catalog/sql"
	"github.com/apache/iceberg-go/table"
	_ "modernc.org/sqlite"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 4 || len(os.Args) > 5 {
		log.Fatal("usage: iceberg CATALOG.db NAMESPACE.TABLE scan|append|delete|time [FILTER|FILE]")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2], os.Args[3], strings.Join(os.Args[4:], "")); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, catalogFile, name, command, argument string) error {
	db, err := sql.Open("sqlite", catalogFile)
	if err != nil {
		return err
	}
	defer db.Close()
	catalog, err := sqlcatalog.NewCatalog("default", db, sqlcatalog.SQLite, iceberg.Properties{})
	if err != nil {
		return err
	}
	t, err := catalog.LoadTable(ctx, strings.Split(name, "."))
	if err != nil {
		return err
	}
	if command == "append" {
		return appendFile(ctx, t, argument)
	}
	var filter iceberg.BooleanExpression = iceberg.AlwaysTrue{}
	if argument != "" {
		if filter, err = iceberg.ParseExpr([]byte(argument), t.Schema()); err != nil {
			return err
		}
	}
	switch {
	case command == "scan":
		return writeStream(ctx, os.Stdout, t, filter)
	case command == "time":
		return timeScans(ctx, t, filter)
	case command == "delete" && argument != "":
		_, err := t.Delete(ctx, filter, nil)
		return err
	}
	return errors.New("the commands are scan, append FILE, delete FILTER and time")
}

func writeStream(ctx context.Context, out io.Writer, t *table.Table, filter iceberg.BooleanExpression) error {
	schema, batches, err := scan(ctx, t, filter)
	if err != nil {
		return err
	}
	w := ipc.NewWriter(out, ipc.WithSchema(schema))
	for batch, err := range batches {
		if err == nil {
			err = w.Write(batch)
		}
		if err != nil {
			return err
		}
	}
	return w.Close()
}

// timeScans prints the median of some scans by each reader, planning included.
func timeScans(ctx context.Context, t *table.Table, filter iceberg.BooleanExpression) error {
	const runs = 7
	readers := []struct {
		name  string
		scan  func() (*arrow.Schema, iter.Seq2[arrow.RecordBatch, error], error)
		owned bool // whether its batches are the caller's to release
	}{
		{"Chevron", func() (*arrow.Schema, iter.Seq2[arrow.RecordBatch, error], error) { return scan(ctx, t, filter) }, false},
		{"iceberg-go", func() (*arrow.Schema, iter.Seq2[arrow.RecordBatch, error], error) {
			return t.Scan(table.WithRowFilter(filter)).ToArrowRecords(ctx)
		}, true},
	}
	for _, reader := range readers {
		var times []time.Duration
		var rows int64
		for range runs {
			start := time.Now()
			_, batches, err := reader.scan()
			if err != nil {
				return err
			}
			rows = 0
			for batch, err := range batches {
				if err != nil {
					return err
				}
				if rows += batch.NumRows(); reader.owned {
					batch.Release()
				}
			}
			times = append(times, time.Since(start))
		}
		slices.Sort(times)
		fmt.Printf("%s: %d rows in %v\n", reader.name, rows, times[runs/2].Round(100*time.Microsecond))
	}
	return nil
}
