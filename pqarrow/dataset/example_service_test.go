package dataset_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
)

// A message is what a queue delivers, again and again until it is acknowledged or rejected.
type message struct {
	Rows   arrow.RecordBatch
	Ack    func() error
	Reject func(why error)
}

func ingest(ctx context.Context, folder string, schema *arrow.Schema, queue <-chan message) error {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, os.Interrupt)
	defer stop()
	w, err := dataset.NewWriter(ctx, folder, schema, &dataset.WriteOptions{
		PartitionBy:  []string{"city"},
		Existing:     dataset.Append,
		KeepFinished: true,
		FileAge:      time.Minute,
	})
	if err != nil {
		return err
	}
	for {
		select {
		case <-ctx.Done():
			return w.Close() // finishes the open files, and acknowledges their rows
		case m := <-queue:
			err := w.WriteAndAck(m.Rows, m.Ack)
			m.Rows.Release()
			if bad, ok := errors.AsType[*pqarrow.BatchError](err); ok {
				m.Reject(bad)
			} else if err != nil {
				return w.Close() // repeats a failure, and is nil after a signal
			}
		}
	}
}

// A service outlives a bad batch, and acknowledges all the others when it is told to stop.
func Example_service() {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "city", Type: arrow.BinaryTypes.String},
		{Name: "fare", Type: arrow.PrimitiveTypes.Float64},
	}, nil)
	folder := must(os.MkdirTemp("", "trips"))
	defer removeSample(folder)
	ctx, shutDown := context.WithCancel(context.Background())
	defer shutDown()

	queue := make(chan message, 3)
	for i, rows := range []string{
		`[{"city": "Oslo", "fare": 31}, {"city": "Lima", "fare": 12.5}]`,
		`[{"city": "Oslo", "fare": 8}]`,
		`[{"city": "Oslo", "fare": 40}, {"city": null, "fare": 9}]`,
	} {
		batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
		queue <- message{
			Rows:   must(batch, err),
			Ack:    func() error { fmt.Println("acknowledged", i); return nil },
			Reject: func(why error) { fmt.Println("rejected", i, "-", why); shutDown() },
		}
	}
	if err := ingest(ctx, folder, schema, queue); err != nil {
		log.Fatal(err)
	}
	// Output:
	// rejected 2 - the batch is refused: row 1, column "city": the value is null, and the field is not nullable
	// acknowledged 0
	// acknowledged 1
}
