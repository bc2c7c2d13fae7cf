package main

import (
	"context"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/chevron/chevron/pqarrow/blobstore"
	"github.com/chevron/chevron/pqarrow/httpstore"
	"github.com/chevron/chevron/pqarrow/s3store"
	"github.com/chevron/chevron/pqarrow/store"
)

// standardStream is the path of standard input or output.
const standardStream = "-"

// A location is a name in a store.
type location struct {
	store store.Store
	// origin comes before key in messages. It is empty for a local file, and never
	// holds a URL's password or query.
	origin, key string
}

func (l location) String() string { return l.origin + l.key }
func (l location) isLocal() bool  { return l.store == store.Dir("") }
func (l location) isHTTP() bool   { return strings.HasPrefix(l.origin, "http") }

// locationOf finds a place to write to, which takes credentials whatever the flags say.
func locationOf(ctx context.Context, path string) (location, error) {
	return new(openFlags).locate(ctx, path)
}

// locate finds a place to read from.
func (f *openFlags) locate(ctx context.Context, path string) (l location, err error) {
	scheme, rest, isURL := strings.Cut(path, "://")
	bucket, _, _ := strings.Cut(rest, "/")
	switch scheme = strings.ToLower(scheme); {
	case path == "":
		err = usagef("a path is empty")
	case !isURL || strings.ContainsAny(scheme, `/\`):
		l = location{store: store.Dir(""), key: path}
	case scheme == "gs" || scheme == "azblob":
		l.origin = scheme + "://" + bucket + "/"
		l.store, l.key, err = blobstore.Locate(ctx, scheme+"://"+rest, &blobstore.Options{Anonymous: f.anonymous})
	case scheme == "s3":
		l.origin = "s3://" + bucket + "/"
		l.store, l.key, err = s3store.Locate(ctx, "s3://"+rest, &s3store.Options{Anonymous: f.anonymous})
	case scheme == "http" || scheme == "https":
		l.store, l.key, err = httpstore.Locate(path, nil)
		if err == nil {
			parsed, _ := url.Parse(path) // as Locate did
			l.origin = scheme + "://" + parsed.Host + "/"
		}
	default:
		err = usagef("%s:// is not supported: a URL starts with http://, https://, s3://, gs:// or azblob://", scheme)
	}
	return l, err
}

// stat returns nil for what is missing or not local.
func (l location) stat() os.FileInfo {
	if !l.isLocal() {
		return nil
	}
	info, _ := os.Stat(l.key)
	return info
}

// A fileFormat is how a file stores rows. Zero is none that is known.
type fileFormat uint8

const (
	parquetFile fileFormat = iota + 1
	arrowFile
	arrowStream
)

var extensions = map[string]fileFormat{
	".parquet": parquetFile, ".parq": parquetFile, ".pq": parquetFile,
	".arrow": arrowFile, ".feather": arrowFile, ".ipc": arrowFile,
	".arrows": arrowStream,
}

func (l location) extension() string {
	return path.Ext(strings.TrimSuffix(strings.ToLower(l.key), ".encrypted"))
}

// format goes by the extension.
func (l location) format() fileFormat { return extensions[l.extension()] }
