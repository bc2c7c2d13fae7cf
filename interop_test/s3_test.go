package interop

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chevron/chevron/interop_test/internal/peer"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/s3store"
	"github.com/chevron/chevron/pqarrow/store"
)

// An s3Server is rclone on loopback, behind a proxy that notes the requests.
type s3Server struct {
	dir string // of the bucket
	// intercept, if set, stands between a request and rclone.
	intercept func(w http.ResponseWriter, r *http.Request, forward http.Handler)

	mu       sync.Mutex
	requests []string
	refused  string // requests that hold this text get a 403
}

// startS3 serves a bucket that starts with some files, and points the AWS SDK at
// it and at nothing else.
func startS3(t *testing.T, files map[string][]byte) *s3Server {
	t.Helper()
	return serveBucket(t, files, "--auth-key", "tester,secret")
}

// serveBucket is startS3 with flags for rclone. Without any, the bucket is public.
func serveBucket(t *testing.T, files map[string][]byte, flags ...string) *s3Server {
	t.Helper()
	s := &s3Server{dir: scratch(t, "bucket")}
	check(t, os.Mkdir(s.dir, 0o777))
	for name, data := range files {
		path := filepath.Join(s.dir, name)
		check(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666)))
	}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
			check(t, os.Unsetenv(name))
		}
	}
	forward := httputil.NewSingleHostReverseProxy(startRclone(t, filepath.Dir(s.dir), flags))
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.intercept != nil {
			s.intercept(w, r, forward)
			return
		}
		if s.admit(r.Method + " " + r.RequestURI) {
			forward.ServeHTTP(w, r)
			return
		}
		_, _ = io.Copy(io.Discard, r.Body)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": proxy.URL, "AWS_ACCESS_KEY_ID": "tester", "AWS_SECRET_ACCESS_KEY": "secret",
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
	return s
}

func startRclone(t *testing.T, root string, flags []string) *url.URL {
	t.Helper()
	program, err := peer.Spark.Program("rclone")
	if err != nil {
		missing(t, err)
	}
	process := exec.CommandContext(t.Context(), program, append([]string{
		"serve", "s3", root, "--addr", "127.0.0.1:0", "--config", "", "--cache-dir", t.TempDir(),
	}, flags...)...)
	log, err := process.StderrPipe()
	check(t, err)
	check(t, process.Start())
	t.Cleanup(func() { _ = process.Wait() }) // the end of the test kills it
	var said string
	for lines := bufio.NewScanner(log); lines.Scan(); said += lines.Text() + "\n" {
		if address := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(lines.Text()); address != "" {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return &url.URL{Scheme: "http", Host: address}
		}
	}
	t.Fatalf("rclone did not start:\n%s", said)
	return nil
}

func (s *s3Server) admit(request string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	return s.refused == "" || !strings.Contains(request, s.refused)
}

// expect checks how many requests so far match a pattern.
func (s *s3Server) expect(t *testing.T, want int, pattern string) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if got := len(regexp.MustCompile(pattern).FindAllString(strings.Join(s.requests, "\n"), -1)); got != want {
		t.Errorf("%d requests match %s, want %d: %q", got, pattern, want, s.requests)
	}
}

func locateBucket(t *testing.T) store.Store {
	t.Helper()
	bucket, _, err := s3store.Locate(t.Context(), "s3://bucket", &s3store.Options{PartBytes: 5 << 20})
	check(t, err)
	return bucket
}

func upload(t *testing.T, s store.Store, key string, data []byte) error {
	t.Helper()
	u, err := s.Create(t.Context(), key)
	check(t, err)
	_, _ = u.Write(data) // Commit repeats its error
	return u.Commit()
}

func randomBytes(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func TestS3StoresAndReadsObjectsOfEverySize(t *testing.T) {
	server := startS3(t, nil)
	bucket := locateBucket(t)
	for _, size := range []int{0, 10, 5 << 20, 10<<20 + 1} {
		key, want := fmt.Sprint("a b+%é?/", size), randomBytes(size)
		check(t, upload(t, bucket, key, want))
		stored, err := os.ReadFile(filepath.Join(server.dir, key))
		check(t, err)
		o, err := bucket.Open(t.Context(), key)
		check(t, err)
		fetched, err := io.ReadAll(bufio.NewReaderSize(io.NewSectionReader(o, 0, o.Size()), 4<<20))
		if check(t, errors.Join(err, o.Close())); !bytes.Equal(stored, want) || !bytes.Equal(fetched, want) {
			t.Errorf("of %d bytes, %d are stored and %d fetched, or they differ", size, len(stored), len(fetched))
		}
	}
	server.expect(t, 3, `PUT .*partNumber`)
}

func TestS3UploadsThatFailLeaveNothing(t *testing.T) {
	server := startS3(t, nil)
	server.refused = "partNumber=2"
	if err := upload(t, locateBucket(t), "key", randomBytes(5<<20+1)); !errors.Is(err, fs.ErrPermission) || strings.Contains(err.Error(), "abort") {
		t.Errorf("got %v", err)
	}
	server.expect(t, 1, `DELETE .*uploadId`)
	if left, err := os.ReadDir(server.dir); err != nil || len(left) > 0 {
		t.Errorf("got %v and %v", left, err)
	}
}

func TestS3ListsPageByPage(t *testing.T) {
	files, want := map[string][]byte{"data2/beside": nil}, []store.Entry{}
	for i := range 1010 {
		name := fmt.Sprintf("data/k=%d/%04d", i/600, i)
		files[name], want = make([]byte, i%3), append(want, store.Entry{Name: name, Size: int64(i % 3)})
	}
	server := startS3(t, files)
	got, err := locateBucket(t).List(t.Context(), "data", nil)
	slices.SortFunc(got, func(a, b store.Entry) int { return strings.Compare(a.Name, b.Name) })
	if check(t, err); !slices.Equal(want, got) {
		t.Errorf("listed %d files that are not the %d there", len(got), len(want))
	}
	server.expect(t, 1, `continuation-token`)
}

func TestS3ErrorsHaveTheirKinds(t *testing.T) {
	server := startS3(t, map[string][]byte{"key": randomBytes(1 << 20)})
	bucket := locateBucket(t)
	if _, err := bucket.Open(t.Context(), "missing"); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "s3://bucket/missing") {
		t.Errorf("a missing key gave %v", err)
	}
	o, err := bucket.Open(t.Context(), "key")
	check(t, err)
	defer o.Close()
	server.expect(t, 1, `GET /bucket/key`)
	check(t, upload(t, bucket, "key", make([]byte, 1<<20)))
	if _, err := o.ReadAt(make([]byte, 1), 0); !errors.Is(err, store.ErrChanged) {
		t.Errorf("a replaced object gave %v", err)
	}
	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong")
	if _, err := locateBucket(t).Open(t.Context(), "key"); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("a wrong secret gave %v", err)
	}
}

func TestS3HoldsAPartitionedDataset(t *testing.T) {
	server := startS3(t, map[string][]byte{"trips/n=5/old.parquet": []byte("old"), "trips/_SUCCESS": nil})
	bucket, folder, err := s3store.Locate(t.Context(), "s3://bucket/trips", nil)
	check(t, err)
	want, out := awkwardPartitions(t), scratch(t, "read.arrows")
	writePartitions(t, want, folder, &dataset.WriteOptions{Store: bucket, PartitionBy: partitionKeys, Existing: dataset.ReplaceAll})

	one := readPartitions(t, folder, &dataset.Options{Store: bucket}, &pqarrow.ReadOptions{Filter: pqarrow.Col("place").Eq("a/b")})
	// One small file is read, and rclone refuses a suffix that is longer than its object.
	if server.expect(t, 2, `GET .*\.parquet`); one.NumRows() != 2 {
		t.Errorf("got %d rows, want 2", one.NumRows())
	}
	sameRowsInAnyOrder(t, want, readPartitions(t, folder+"/**/*.parquet", &dataset.Options{Store: bucket}, nil))
	tell(t, pyarrow.env, "hive.pyarrow_read", filepath.Join(server.dir, folder), out)
	sameRowsInAnyOrder(t, want, readIPC(t, out))
}
