package s3store_test

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/google/go-cmp/cmp"

	"github.com/chevron/chevron/pqarrow/s3store"
	"github.com/chevron/chevron/pqarrow/store"
)

// inProcess hands requests to a handler, so that no address is ever dialled.
type inProcess http.HandlerFunc

func (answer inProcess) Do(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	if r.Body == nil {
		r.Body = http.NoBody
	}
	answer(w, r)
	return w.Result(), r.Context().Err()
}

// signed returns a store that signs its requests. Without an endpoint it addresses them to Amazon.
func signed(endpoint *string, answer inProcess) store.Store {
	return s3store.New(s3.New(s3.Options{
		Region: "us-east-1", BaseEndpoint: endpoint, HTTPClient: answer,
		RequestChecksumCalculation: aws.RequestChecksumCalculationWhenSupported,
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: "tester", SecretAccessKey: "secret"}, nil
		}),
	}), "bucket", &s3store.Options{PartBytes: partBytes})
}

const partBytes = 5 << 20

var elsewhere = aws.String("https://storage.invalid")

func operationOf(r *http.Request) string {
	for _, key := range []string{"list-type", "uploads", "partNumber", "uploadId"} {
		if r.URL.Query().Has(key) {
			return r.Method + " " + key
		}
	}
	return r.Method
}

func agree(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	switch operationOf(r) {
	case "GET":
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader("0123456789"))
	case "GET list-type", "POST uploads", "POST uploadId":
		fmt.Fprint(w, "<Result><UploadId>7</UploadId></Result>")
	}
}

func put(ctx context.Context, s store.Store, size int) error {
	u, err := s.Create(ctx, "key")
	if err != nil {
		return err
	}
	_, _ = u.Write(make([]byte, size)) // Commit repeats its error
	return u.Commit()
}

// uses has a way to make each operation.
var uses = map[string]func(context.Context, store.Store) error{
	"GET":            func(ctx context.Context, s store.Store) error { _, err := s.Open(ctx, "key"); return err },
	"GET list-type":  func(ctx context.Context, s store.Store) error { _, err := s.List(ctx, "t", nil); return err },
	"DELETE":         func(ctx context.Context, s store.Store) error { return s.Remove(ctx, "key") },
	"PUT":            func(ctx context.Context, s store.Store) error { return put(ctx, s, 10) },
	"POST uploads":   func(ctx context.Context, s store.Store) error { return put(ctx, s, partBytes+1) },
	"PUT partNumber": func(ctx context.Context, s store.Store) error { return put(ctx, s, partBytes+1) },
	"POST uploadId":  func(ctx context.Context, s store.Store) error { return put(ctx, s, partBytes+1) },
}

func TestEveryRequestToASilentServerIsRepeatedAndThenGivenUp(t *testing.T) {
	for operation, use := range uses {
		for _, silence := range []time.Duration{time.Minute, time.Hour} {
			synctest.Test(t, func(t *testing.T) {
				began := time.Now()
				err := use(t.Context(), signed(elsewhere, func(w http.ResponseWriter, r *http.Request) {
					if operationOf(r) == operation && time.Since(began) < silence {
						<-r.Context().Done()
					}
					agree(w, r)
				}))
				gaveUp := err != nil && strings.Contains(err.Error(), "attempt 5: the server sent nothing for 30s")
				if silence == time.Hour && !gaveUp || silence == time.Minute && err != nil || time.Since(began) > 3*time.Minute {
					t.Errorf("%s, silent for %v: got %v after %v", operation, silence, err, time.Since(began))
				}
			})
		}
	}
}

func TestASlowUploadIsNoStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		requests := 0
		err := put(t.Context(), signed(elsewhere, func(_ http.ResponseWriter, r *http.Request) {
			requests++
			for n := 1; n > 0; n, _ = r.Body.Read(make([]byte, 1)) {
				time.Sleep(29 * time.Second)
			}
		}), 10)
		if err != nil || requests != 1 {
			t.Errorf("got %v from %d requests", err, requests)
		}
	})
}

func TestACancelledCommitWaitsAWhileForItsAnswer(t *testing.T) {
	for delay, want := range map[time.Duration]error{time.Second: nil, time.Minute: context.Canceled} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			began := time.Now()
			err := put(ctx, signed(elsewhere, func(_ http.ResponseWriter, r *http.Request) {
				cancel()
				select {
				case <-time.After(delay):
				case <-r.Context().Done():
				}
			}), 10)
			if !errors.Is(err, want) || time.Since(began) > 5*time.Second {
				t.Errorf("with an answer after %v, got %v after %v", delay, err, time.Since(began))
			}
		})
	}
}

func TestRequestsSuitGoogleAndR2(t *testing.T) {
	var mu sync.Mutex
	var parts []int
	s := signed(elsewhere, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sum, headers := md5.Sum(body), strings.ToLower(fmt.Sprint(r.Header))
		switch signature := r.Header.Get("Authorization"); {
		case signature == "" || strings.Contains(signature, "accept-encoding") || r.Header.Get("Accept-Encoding") != "identity",
			strings.Contains(headers, "checksum") || strings.Contains(headers, "aws-chunked"),
			r.Method == http.MethodPut && r.Header.Get("Content-MD5") != base64.StdEncoding.EncodeToString(sum[:]):
			t.Errorf("%s has the headers %v", operationOf(r), r.Header)
		}
		if operationOf(r) == "PUT partNumber" {
			mu.Lock()
			defer mu.Unlock()
			parts = append(parts, len(body))
		}
		agree(w, r)
	})
	for _, operation := range []string{"GET", "GET list-type", "DELETE", "PUT"} {
		if err := uses[operation](t.Context(), s); err != nil {
			t.Error(err)
		}
	}
	err := put(t.Context(), s, 2*partBytes+1)
	if slices.Sort(parts); err != nil || !slices.Equal(parts, []int{1, partBytes, partBytes}) {
		t.Errorf("got %v and the parts %v", err, parts)
	}
}

func TestAmazonStillGetsItsChecksums(t *testing.T) {
	var sent []byte
	err := put(t.Context(), signed(nil, func(_ http.ResponseWriter, r *http.Request) { sent, _ = io.ReadAll(r.Body) }), 10)
	if err != nil || !bytes.Contains(sent, []byte("x-amz-checksum-crc32")) {
		t.Errorf("got %v from sending %q", err, sent)
	}
}

func TestABucketIsFollowedToItsRegion(t *testing.T) {
	for operation, use := range uses {
		for _, status := range []int{http.StatusMovedPermanently, http.StatusBadRequest} {
			astray := 0
			s := signed(nil, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Host == "bucket.s3.eu-north-1.amazonaws.com" && strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/") {
					agree(w, r)
					return
				}
				astray++
				w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
				http.Error(w, "<Error><Code>PermanentRedirect</Code></Error>", status)
			})
			if err := errors.Join(use(t.Context(), s), s.Remove(t.Context(), "key")); err != nil || astray != 1 {
				t.Errorf("%s: got %v, and %d requests went astray", operation, err, astray)
			}
		}
	}
}

func TestKeysWithControlCharactersAreListed(t *testing.T) {
	got, err := signed(elsewhere, func(w http.ResponseWriter, r *http.Request) {
		key := "t/a\x01\r b+%"
		if r.URL.Query().Get("encoding-type") == "url" {
			key = "t/a%01%0D+b%2B%25"
		}
		fmt.Fprintf(w, "<ListBucketResult><EncodingType>url</EncodingType><Contents><Key>%s</Key></Contents></ListBucketResult>", key)
	}).List(t.Context(), "t", nil)
	if diff := cmp.Diff([]store.Entry{{Name: "t/a\x01\r b+%"}}, got); err != nil || diff != "" {
		t.Errorf("got %v and (-want +got):\n%s", err, diff)
	}
}

func TestAFolderThatAloneMayBeReadIsNoRefusal(t *testing.T) {
	s := signed(elsewhere, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Query().Get("prefix") {
		case "t/":
			fmt.Fprint(w, "<ListBucketResult><Contents><Key>t/a</Key></Contents></ListBucketResult>")
		case "empty/":
			agree(w, r)
		default:
			w.WriteHeader(http.StatusForbidden)
		}
	})
	for key, want := range map[string]error{"t": fs.ErrNotExist, "empty": fs.ErrPermission, "other": fs.ErrPermission} {
		if _, err := s.Open(t.Context(), key); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", key, err, want)
		}
	}
}
