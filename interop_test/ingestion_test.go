//go:build unix

package interop

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
)

// serviceVariable makes the test's process the service. It holds the first offset that
// was not acknowledged, a space, and the folder.
const serviceVariable = "CHEVRON_TEST_SERVICE"

const shards = 3

func TestAServiceThatIsKilledHasEachAcknowledgedRowOnce(t *testing.T) {
	if first, folder, ok := strings.Cut(os.Getenv(serviceVariable), " "); ok {
		offset, err := strconv.ParseInt(first, 10, 64)
		check(t, err)
		consume(t, folder, offset)
		return
	}
	python(t, pyarrow.env)
	folder, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	var acked int64
	const kills = 30
	for run := range kills + 1 {
		service := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		service.Env = append(os.Environ(), fmt.Sprint(serviceVariable, "=", acked, " ", folder))
		out, err := service.StdoutPipe()
		check(t, errors.Join(err, service.Start()))
		ending := syscall.SIGKILL
		if run == kills {
			ending = syscall.SIGTERM
		}
		var said string
		for lines, before := bufio.NewScanner(out), acked; lines.Scan(); {
			first := acked == before
			if _, err := fmt.Sscanf(lines.Text(), "acknowledged %d", &acked); err != nil {
				said += lines.Text() + "\n"
			} else if first {
				time.AfterFunc(time.Duration(random.Int64N(int64(15*time.Millisecond))), func() { _ = service.Process.Signal(ending) })
			}
		}
		if err := service.Wait(); service.ProcessState.Exited() != (run == kills) || run == kills && err != nil {
			t.Fatalf("run %d ended with %v:\n%s", run, err, said)
		}
		got := ask[struct{ Rows, Distinct, Below int64 }](t, pyarrow.env, "ingestion.count_offsets", folder, acked)
		if got.Rows != got.Distinct || got.Below != acked {
			t.Fatalf("after run %d, with %d rows acknowledged, pyarrow finds %+v", run, acked, got)
		}
		if run == kills && !strings.Contains(said, fmt.Sprintln("accepted", acked)) {
			t.Errorf("after SIGTERM, %d rows are acknowledged:\n%s", acked, said)
		}
	}
}

// consume writes a queue's rows from an offset on, until it gets a signal. It acknowledges
// them by Roll and by callback, and skips those that an earlier run finished but did not.
func consume(t *testing.T, folder string, offset int64) {
	ctx, stop := signal.NotifyContext(t.Context(), syscall.SIGTERM)
	defer stop()
	stored := nextOffsets(t, folder)
	b := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema([]arrow.Field{
		{Name: "offset", Type: arrow.PrimitiveTypes.Int64}, {Name: "shard", Type: arrow.PrimitiveTypes.Int64},
	}, nil))
	w, err := dataset.NewWriter(ctx, folder, b.Schema(), &dataset.WriteOptions{
		PartitionBy: []string{"shard"}, Existing: dataset.Append, KeepFinished: true, FileRows: 1000,
	})
	check(t, err)
	random := rand.New(rand.NewPCG(uint64(offset), 0))
	for {
		end := offset + 1 + random.Int64N(50)
		for row := offset; row < end; row++ {
			if shard := row % 5 % shards; row >= stored[shard] {
				b.Field(0).(*array.Int64Builder).Append(row)
				b.Field(1).(*array.Int64Builder).Append(shard)
			}
		}
		acknowledge := func() error {
			_, err := fmt.Println("acknowledged", end)
			return err
		}
		if err := w.WriteAndAck(b.NewRecordBatch(), acknowledge); errors.Is(err, context.Canceled) {
			break
		} else if check(t, err); random.IntN(100) == 0 {
			check(t, w.Roll())
			check(t, acknowledge())
		}
		offset = end
	}
	check(t, w.Close())
	fmt.Println("accepted", offset)
}

// nextOffsets returns, for each shard, the offset after the last that it holds.
func nextOffsets(t *testing.T, folder string) map[int64]int64 {
	next, ctx := map[int64]int64{}, t.Context()
	d, err := dataset.Open(ctx, folder, nil)
	if errors.Is(err, fs.ErrNotExist) {
		return next
	}
	check(t, err)
	defer d.Close()
	last, err := d.AggregateBy(ctx, nil, []string{"shard"}, pqarrow.Aggregate{Func: pqarrow.Max, Column: "offset"})
	check(t, err)
	defer last.Release()
	for i := range int(last.NumRows()) {
		next[last.Column(0).(*array.Int64).Value(i)] = last.Column(1).(*array.Int64).Value(i) + 1
	}
	return next
}
