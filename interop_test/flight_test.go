package interop

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/chevron/chevron/interop_test/internal/peer"
)

// A flightServer is a process of `chevron serve` on loopback.
type flightServer struct {
	pid      int
	location string
	// stop ends the process, and returns what it logged.
	stop func() string
}

func startFlightServer(t *testing.T, dir string, flags ...string) flightServer {
	t.Helper()
	command, err := buildCommand()
	check(t, err)
	process := exec.Command(command, append([]string{"serve", dir, "--addr", "127.0.0.1:0"}, flags...)...)
	stderr, err := process.StderrPipe()
	check(t, err)
	check(t, process.Start())
	lines, rest := bufio.NewReader(stderr), make(chan string, 1)
	first, _ := lines.ReadString('\n')
	go func() {
		var log strings.Builder
		_, _ = lines.WriteTo(&log) // Wait reports what matters
		rest <- log.String()
	}()
	server := flightServer{process.Process.Pid, regexp.MustCompile(`grpc(\+tls)?://\S+`).FindString(first), sync.OnceValue(func() string {
		_ = process.Process.Signal(os.Interrupt) // likewise
		log := <-rest
		if err := process.Wait(); err != nil {
			t.Errorf("chevron serve: %v\n%s%s", err, first, log)
		}
		return log
	})}
	t.Cleanup(func() { server.stop() })
	if server.location == "" {
		t.Fatal("chevron serve did not start")
	}
	return server
}

func TestPyarrowsFlightClientGetsAndPutsEveryType(t *testing.T) {
	want, source := pyarrow.everyType(t)
	dir := filepath.Dir(source)
	server := startFlightServer(t, dir, "--writable", "--dictionaries", "declared")
	stream := strings.TrimSuffix(source, ".parquet") + ".arrows"
	receipt := ask[string](t, peer.Spark, "flight_client.put", server.location, "put/every.parquet", stream)
	if rows := fmt.Sprintf(`"rows":%d,`, want.NumRows()); !strings.Contains(receipt, rows) {
		t.Errorf("got the receipt %s, want one with %s", receipt, rows)
	}
	sameValues(t, want, pyarrow.read(t, filepath.Join(dir, "put", "every.parquet")))

	for _, name := range []string{"source.parquet", "put"} {
		out := scratch(t, "got.arrows")
		tell(t, peer.Spark, "flight_client.fetch", server.location, name, out)
		sameValues(t, want, readIPC(t, out))
	}
	listed := ask[map[string]int64](t, peer.Spark, "flight_client.listing", server.location)
	if diff := cmp.Diff(map[string]int64{"put": want.NumRows(), "source.parquet": want.NumRows()}, listed); diff != "" {
		t.Errorf("flights (-want +got):\n%s", diff)
	}
	for descriptor, want := range map[string]string{
		"nothing": "ArrowKeyError",
		"../up":   "ArrowInvalid",
		`{"path": "put", "columns": ["` + strings.Repeat("é", 20_000) + `"]}`: "ArrowInvalid",
	} {
		if got := ask[string](t, peer.Spark, "flight_client.refusal", server.location, descriptor); got != want {
			t.Errorf("%.40s: got %s, want %s", descriptor, got, want)
		}
	}
}

func TestPyarrowsFlightClientTakesLargeDataInSmallMessages(t *testing.T) {
	stem := scratch(t, "large")
	tell(t, peer.Spark, "flight_client.save_large", stem)
	whole, selected, out := readIPC(t, stem+".arrows"), scratch(t, "selected.arrows"), scratch(t, "got.arrows")
	tell(t, peer.Spark, "flight_client.select", stem+".parquet", selected)
	for _, compression := range []string{"none", "lz4", "zstd"} {
		server := startFlightServer(t, filepath.Dir(stem), "--compression", compression)
		tell(t, peer.Spark, "flight_client.fetch", server.location, "large.parquet", out)
		got := readIPC(t, out)
		if sameValues(t, whole, got); got.Column(1).DataType().Name() != "dictionary" {
			t.Errorf("got %s, want a dictionary", got.Column(1).DataType())
		}
		tell(t, peer.Spark, "flight_client.fetch", server.location, `{"path": "large.parquet", "columns": ["b", "a"], "where": "a > '490'"}`, out)
		sameValues(t, readIPC(t, selected), readIPC(t, out))
	}
}

func TestPyarrowsFlightClientLogsInAppendsAndQueriesOverS3(t *testing.T) {
	bucket := startS3(t, nil)
	t.Setenv("CHEVRON_TOKEN", "sesame")
	server := startFlightServer(t, "s3://bucket/served", "--writable")
	got := ask[map[string]string](t, peer.Spark, "flight_client.tour", server.location, "sesame", filepath.Join(bucket.dir, "served"))
	if diff := cmp.Diff(map[string]string{
		"wrong password": "FlightUnauthenticatedError",
		"stored":         "{'year': [2023, 2024], 'id_count': [100, 100]}",
		"grouped":        "{'city': ['Lima', 'Oslo'], 'id_max': [99, 98]}",
		"window":         "{'id': [22, 24], 'row': [11, 12]}",
		"aggregates":     "{'year': [2023, 2024], 'count(*)': [20, 20], 'max(id)': [18, 19]}",
	}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
