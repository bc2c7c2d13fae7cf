// Package s3store reads and writes files in Amazon S3 and in stores that speak its
// protocol. It is the only package that links the AWS SDK, and knows nothing of Arrow.
//
// Start at [Locate], or at [New] if you have a client.
package s3store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/chevron/chevron/internal/fetch"
	"github.com/chevron/chevron/pqarrow/store"
)

// Options tune a store. Nil and the zero value are good defaults.
type Options struct {
	// TailBytes is how much of a file's end is fetched on opening and then served
	// from memory. A footer that fits takes no other request. The default is 256 KiB.
	TailBytes int

	// WholeBytes is the largest file that is downloaded into memory when a server
	// ignores ranges. The default is 256 MiB.
	WholeBytes int64

	// Attempts is how often a request is tried when it stalls or its response breaks
	// off. A read's count starts again whenever bytes arrive. The default is 5.
	// Requests that fail outright are the client's to retry.
	Attempts int

	// Stall is how long a server may neither send nor take a byte before an attempt
	// has failed. The default is 30 s.
	Stall time.Duration

	// PartBytes is the size of each of an upload's parts but the last. A file has at
	// most 10,000 parts. The default is 8 MiB, which allows files of 78 GiB, and less
	// than S3's least, 5 MiB, is taken as that.
	PartBytes int

	// Anonymous makes [Locate] look for no credentials and sign no request, which is
	// how a public bucket is read.
	Anonymous bool
}

// Locate returns the store of the bucket in "s3://bucket/key", and the key, which
// is taken as it stands, without unescaping. Credentials, region and endpoint come
// from where the SDK looks for them. Without a region it is us-east-1, and with an
// endpoint the bucket goes in the path.
func Locate(ctx context.Context, url string, opts *Options) (store.Store, string, error) {
	rest, ok := strings.CutPrefix(url, "s3://")
	name, key, _ := strings.Cut(rest, "/")
	if !ok || name == "" || strings.ContainsAny(name, ":@?") {
		return nil, "", errors.New("not a URL of the form s3://bucket/key")
	}
	// The SDK keeps ten idle connections to a host, fewer than a scan uses.
	connections := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		t.MaxIdleConns, t.MaxIdleConnsPerHost = 256, 128
	})
	settings := []func(*config.LoadOptions) error{config.WithHTTPClient(connections), config.WithDefaultRegion("us-east-1")}
	if opts != nil && opts.Anonymous {
		settings = append(settings, config.WithCredentialsProvider(aws.AnonymousCredentials{}))
	}
	cfg, err := config.LoadDefaultConfig(ctx, settings...)
	if err != nil {
		return nil, "", fmt.Errorf("load the AWS configuration: %w", fetch.Discreet(err))
	}
	client := s3.NewFromConfig(cfg, func(o *s3.Options) { o.UsePathStyle = o.BaseEndpoint != nil })
	return New(client, name, opts), key, nil
}

// New returns the store of a bucket, in which names are keys. It is safe for
// concurrent use and a [store.PrefixLister], and the objects that it opens are
// [store.RemoteObject]s. A bucket outside the client's region is followed there.
func New(client *s3.Client, name string, opts *Options) store.Store {
	o, settings := cmp.Or(opts, &Options{}), client.Options()
	b := &bucket{
		client: client, name: name, hasEndpoint: settings.BaseEndpoint != nil,
		policy:    fetch.Policy{TailBytes: o.TailBytes, WholeBytes: o.WholeBytes, Attempts: o.Attempts, Stall: o.Stall},
		partBytes: max(cmp.Or(o.PartBytes, 8<<20), 5<<20),
	}
	b.region.Store(&settings.Region)
	return b
}

type bucket struct {
	client      *s3.Client
	name        string
	hasEndpoint bool
	policy      fetch.Policy
	partBytes   int
	region      atomic.Pointer[string]
}

func isFolder(key string) bool { return key == "" || strings.HasSuffix(key, "/") }

func (b *bucket) Open(ctx context.Context, key string) (store.Object, error) {
	if isFolder(key) {
		return nil, b.place("open", key, fs.ErrNotExist)
	}
	o, err := fetch.Open(ctx, b.getter(key), b.policy)
	// Someone who may read only below "t/" is refused "t", not told that it is missing.
	if errors.Is(err, fs.ErrPermission) && b.hasKeysBelow(ctx, key) {
		err = fmt.Errorf("it is a folder: %w", fs.ErrNotExist)
	}
	if err != nil {
		return nil, b.place("open", key, err)
	}
	return o, nil
}

func (b *bucket) Reopen(key string, size int64, version string) (store.Object, error) {
	o, err := fetch.Reopen(b.getter(key), b.policy, size, version)
	if err != nil {
		return nil, b.place("open", key, err)
	}
	return o, nil
}

func (b *bucket) getter(key string) fetch.Getter {
	return func(ctx context.Context, byteRange string) (*fetch.Response, error) {
		return b.get(ctx, key, byteRange)
	}
}

func (b *bucket) get(ctx context.Context, key, byteRange string) (*fetch.Response, error) {
	var out *s3.GetObjectOutput
	err := b.request(func(ctx context.Context, option func(*s3.Options)) (err error) {
		out, err = b.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: &key, Range: &byteRange}, option)
		return err
	})(ctx, func() {}) // the object watches the body
	if err != nil {
		return nil, err
	}
	r := &fetch.Response{Body: out.Body, ContentRange: aws.ToString(out.ContentRange), Length: -1, Version: aws.ToString(out.ETag)}
	if out.ContentLength != nil {
		r.Length = *out.ContentLength
	}
	if out.LastModified != nil {
		r.Version = fetch.VersionOf(r.Version, out.LastModified.Format(time.RFC3339))
	}
	return r, nil
}

func (b *bucket) Remove(ctx context.Context, key string) error {
	return b.place("remove", key, b.policy.Do(ctx, b.request(func(ctx context.Context, option func(*s3.Options)) error {
		_, err := b.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.name, Key: &key}, option)
		return err
	})))
}

func (b *bucket) place(op, key string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: "s3://" + b.name + "/" + key, Err: err}
}
