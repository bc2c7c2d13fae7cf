package interop

import (
	"bufio"
	"encoding/base64"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/chevron/chevron/interop_test/internal/peer"
)

// An interceptor stands between a request and the server.
type interceptor func(w http.ResponseWriter, r *http.Request, forward http.Handler)

// A cloud is an emulator on loopback with one bucket. Its SDK is pointed at it, through
// a proxy, and at nothing else.
type cloud struct {
	url       string // of the bucket
	intercept atomic.Pointer[interceptor]
}

func (c *cloud) serve(w http.ResponseWriter, r *http.Request, forward http.Handler) {
	if intercept := c.intercept.Load(); intercept != nil {
		(*intercept)(w, r, forward)
	} else {
		forward.ServeHTTP(w, r)
	}
}

func (c *cloud) during(t *testing.T, intercept interceptor) {
	c.intercept.Store(&intercept)
	t.Cleanup(func() { c.intercept.Store(nil) })
}

var clouds = map[string]func(*testing.T) *cloud{"S3": startAmazon, "GCS": startGoogle, "Azure": startAzure}

func startAmazon(t *testing.T) *cloud {
	c := &cloud{url: "s3://bucket/"}
	startS3(t, nil).intercept = c.serve
	return c
}

func startGoogle(t *testing.T) *cloud {
	c, port, data := &cloud{url: "gs://bucket/"}, freePort(t), t.TempDir()
	check(t, os.Mkdir(filepath.Join(data, "bucket"), 0o777))
	proxy := c.proxy(t, port)
	startEmulator(t, "server started", "fake-gcs-server", "-scheme", "http", "-host", "127.0.0.1", "-port", port, "-backend", "memory", "-data", data, "-external-url", proxy)
	t.Setenv("STORAGE_EMULATOR_HOST", strings.TrimPrefix(proxy, "http://"))
	return c
}

func startAzure(t *testing.T) *cloud {
	c, port, key := &cloud{url: "azblob://bucket/"}, freePort(t), base64.StdEncoding.EncodeToString([]byte("secret"))
	t.Setenv("AZURITE_ACCOUNTS", "tester:"+key)
	startEmulator(t, "successfully listens", "azurite-blob", "--blobHost", "127.0.0.1", "--blobPort", port, "--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck", "--silent")
	connection := "AccountName=tester;AccountKey=" + key + ";BlobEndpoint=" + c.proxy(t, port) + "/tester"
	t.Setenv("AZURE_STORAGE_CONNECTION_STRING", connection)
	client, err := container.NewClientFromConnectionString(connection, "bucket", nil)
	check(t, err)
	_, err = client.Create(t.Context(), nil)
	check(t, err)
	return c
}

func (c *cloud) proxy(t *testing.T, port string) (address string) {
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "127.0.0.1:" + port})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { c.serve(w, r, forward) }))
	t.Cleanup(server.Close)
	return server.URL
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	_, port, err := net.SplitHostPort(listener.Addr().String())
	check(t, err)
	return port
}

// startEmulator returns once the program has said that it is ready.
func startEmulator(t *testing.T, ready, name string, args ...string) {
	program, err := peer.Lake.Program(name)
	if err != nil {
		missing(t, err)
	}
	process := exec.CommandContext(t.Context(), program, args...)
	process.Env = append(os.Environ(), "PATH="+filepath.Dir(program)+string(os.PathListSeparator)+os.Getenv("PATH"))
	log, err := process.StdoutPipe()
	check(t, err)
	process.Stderr = process.Stdout
	check(t, process.Start())
	t.Cleanup(func() { _ = process.Wait() }) // the end of the test kills it
	var said string
	for lines := bufio.NewScanner(log); lines.Scan(); said += lines.Text() + "\n" {
		if strings.Contains(lines.Text(), ready) {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return
		}
	}
	t.Fatalf("%s did not start:\n%s", name, said)
}
