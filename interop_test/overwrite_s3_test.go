package interop

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/pqarrow/dataset"
)

func TestS3OverwriteWhoseAnswersAreLostLeavesOnlyTheOldRows(t *testing.T) {
	server := startS3(t, map[string][]byte{"trips/n=5/old.parquet": []byte("old")})
	t.Setenv("AWS_MAX_ATTEMPTS", "1")
	server.intercept = func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		if r.Method != http.MethodPut {
			forward.ServeHTTP(w, r)
			return
		}
		forward.ServeHTTP(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	}
	rows := awkwardPartitions(t)
	w, err := dataset.NewWriter(t.Context(), "trips", rows.Schema(), &dataset.WriteOptions{Store: locateBucket(t), PartitionBy: partitionKeys, Existing: dataset.ReplaceAll})
	check(t, err)
	check(t, w.WriteAll(array.NewTableReader(rows, 0)))
	if err := w.Close(); err == nil || strings.Contains(err.Error(), "are left") {
		t.Errorf("got %v", err)
	}
	if left, err := locateBucket(t).List(t.Context(), "", nil); err != nil || len(left) != 1 || left[0].Name != "trips/n=5/old.parquet" {
		t.Errorf("got %v and %v", left, err)
	}
}

func TestCommandReadsAPublicFolderOfAClosedBucket(t *testing.T) {
	sample, err := os.ReadFile(filepath.Join("..", "testdata", "sample.parquet"))
	check(t, err)
	server := serveBucket(t, map[string][]byte{"t/one.parquet": sample})
	server.intercept = func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		if r.Header.Get("Authorization") != "" || !strings.HasPrefix(r.URL.Path, "/bucket/t/") && !strings.HasPrefix(r.URL.Query().Get("prefix"), "t/") {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		forward.ServeHTTP(w, r)
	}
	for _, path := range []string{"s3://bucket/t", "s3://bucket/t/o*.parquet"} {
		if got, err := runChevron(t, "agg", path, "count(*)", "--anonymous", "--format", "csv"); err != nil || string(got) != "count(*)\n8\n" {
			t.Errorf("%s: got %q and %v", path, got, err)
		}
	}
	if _, err := runChevron(t, "agg", "s3://bucket/t", "count(*)"); err == nil {
		t.Error("the server took a signed request")
	}
}
