package interop

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/interop_test/internal/peer"
	"github.com/chevron/chevron/pqarrow"
)

// journaledVariable makes the test below the process that is killed, and names its file.
const journaledVariable = "CHEVRON_TEST_JOURNALED"

// writeAndAcknowledge prints how many rows are safe at the start and after each flush.
func writeAndAcknowledge(t *testing.T, path string) {
	schema := arrow.NewSchema([]arrow.Field{{Name: "id", Type: arrow.PrimitiveTypes.Int64}, {Name: "text", Type: arrow.BinaryTypes.String}}, nil)
	file, err := os.Create(path)
	check(t, err)
	w, err := pqarrow.NewWriter(t.Context(), file, schema, &pqarrow.WriteOptions{
		Journal: true, RowGroupRows: 700, PageRows: 200, Columns: map[string]pqarrow.ColumnOptions{"text": {Bloom: pqarrow.On}},
	})
	check(t, err)
	b, rows := array.NewRecordBuilder(memory.DefaultAllocator, schema), int64(0)
	for range 6 {
		fmt.Println(rows)
		for range 1000 {
			b.Field(0).(*array.Int64Builder).Append(rows)
			b.Field(1).(*array.StringBuilder).Append(fmt.Sprint("row ", rows))
			rows++
		}
		check(t, w.Write(b.NewRecordBatch()))
		check(t, w.Flush())
	}
	fmt.Println(rows)
	check(t, w.Close())
}

// killWriter kills a writer some time after so many of its acknowledgements, and returns its last.
func killWriter(t *testing.T, path string, after int, delay time.Duration) (acknowledged int64) {
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), journaledVariable+"="+path)
	out, err := child.StdoutPipe()
	check(t, err)
	check(t, child.Start())
	for lines := bufio.NewScanner(out); lines.Scan(); after-- {
		if rows, err := strconv.ParseInt(lines.Text(), 10, 64); err == nil {
			acknowledged = rows
		}
		if after == 0 {
			time.Sleep(delay)
			_ = child.Process.Kill() // it may have finished
		}
	}
	if err := child.Wait(); child.ProcessState.ExitCode() > 0 {
		t.Fatal(err)
	}
	return acknowledged
}

func TestRowsThatAKilledWriterAcknowledgedAreRecovered(t *testing.T) {
	if path := os.Getenv(journaledVariable); path != "" {
		writeAndAcknowledge(t, path)
		return
	}
	python(t, peer.Engines)
	random, unclosed := rand.New(rand.NewPCG(1, 2)), 0
	for range 40 {
		path, out := scratch(t, "killed.parquet"), scratch(t, "rescued.parquet")
		acknowledged := killWriter(t, path, random.IntN(7), time.Duration(random.IntN(3000))*time.Microsecond)
		if file, err := pqarrow.Open(t.Context(), path, nil); err != nil {
			unclosed++
		} else {
			check(t, file.Close())
		}
		found, err := pqarrow.Recover(t.Context(), path, out, nil)
		check(t, err)
		check(t, found.Damage)
		if rows := ask[int64](t, peer.Engines, "recovered.counts_up", out); rows != found.Rows || rows < acknowledged {
			t.Errorf("%d rows were acknowledged, Recover reports %d, and pyarrow reads %d", acknowledged, found.Rows, rows)
		}
	}
	if unclosed == 0 {
		t.Error("every writer finished before it was killed")
	}
}
