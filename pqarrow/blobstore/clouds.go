package blobstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"cloud.google.com/go/storage"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"gocloud.dev/blob"
	"gocloud.dev/blob/azureblob"
	"gocloud.dev/blob/gcsblob"
	"gocloud.dev/gcerrors"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"

	"github.com/chevron/chevron/internal/fetch"
	"github.com/chevron/chevron/pqarrow/store"
)

// Locate returns the store of "gs://bucket/key" or "azblob://container/key", and the key,
// which is taken as it stands, without unescaping.
//
// Google's credentials are the application's defaults, and none with STORAGE_EMULATOR_HOST.
// Azure's are AZURE_STORAGE_CONNECTION_STRING, or else those of AZURE_STORAGE_ACCOUNT:
// AZURE_STORAGE_KEY, AZURE_STORAGE_SAS_TOKEN, or the SDK's default credential.
func Locate(ctx context.Context, url string, opts *Options) (store.Store, string, error) {
	scheme, rest, _ := strings.Cut(url, "://")
	name, key, _ := strings.Cut(rest, "/")
	open := map[string]func(context.Context, string, bool) (*blob.Bucket, error){"gs": openGoogle, "azblob": openAzure}[scheme]
	if open == nil || name == "" || strings.ContainsAny(name, ":@?#") {
		return nil, "", errors.New("not a URL of the form gs://bucket/key or azblob://container/key")
	}
	origin := scheme + "://" + name + "/"
	b, err := open(context.WithoutCancel(ctx), name, opts != nil && opts.Anonymous) // tokens are renewed under the context
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", origin, fetch.Discreet(err))
	}
	return newBucket(b, origin, opts), key, nil
}

// sdkAttempts is how often an SDK tries a request that fails outright.
const sdkAttempts = 5

// openGoogle does without the driver's own search for credentials, which warns on standard output.
func openGoogle(ctx context.Context, name string, anonymous bool) (*blob.Bucket, error) {
	options := []option.ClientOption{storage.WithJSONReads()}
	if anonymous {
		options = append(options, option.WithoutAuthentication())
	}
	client, err := storage.NewClient(ctx, options...)
	if err != nil {
		return nil, err
	}
	client.SetRetry(storage.WithPolicy(storage.RetryAlways), storage.WithMaxAttempts(sdkAttempts))
	return gcsblob.OpenBucket(ctx, nil, name, &gcsblob.Options{Client: client})
}

func openAzure(ctx context.Context, name string, anonymous bool) (*blob.Bucket, error) {
	client, err := azureClient(name, anonymous)
	if err != nil {
		return nil, err
	}
	return azureblob.OpenBucket(ctx, client, nil)
}

func azureClient(name string, anonymous bool) (*container.Client, error) {
	options := &container.ClientOptions{}
	options.PerCallPolicies, options.Retry.MaxRetries = []policy.Policy{plainKeys{}}, sdkAttempts-1
	if connection := os.Getenv("AZURE_STORAGE_CONNECTION_STRING"); connection != "" && !anonymous {
		return container.NewClientFromConnectionString(connection, name, options)
	}
	account := azureblob.NewDefaultServiceURLOptions()
	if account.AccountName == "" {
		return nil, errors.New("set AZURE_STORAGE_ACCOUNT or AZURE_STORAGE_CONNECTION_STRING")
	}
	service, err := azureblob.NewServiceURL(account)
	if err != nil {
		return nil, err
	}
	address, err := url.JoinPath(string(service), name)
	switch key := os.Getenv("AZURE_STORAGE_KEY"); {
	case err != nil:
		return nil, err
	case anonymous || key == "" && account.SASToken != "":
		return container.NewClientWithNoCredential(address, options)
	case key != "":
		shared, err := azblob.NewSharedKeyCredential(account.AccountName, key)
		if err != nil {
			return nil, err
		}
		return container.NewClientWithSharedKeyCredential(address, shared, options)
	}
	found, err := azidentity.NewDefaultAzureCredential(nil)
	if err != nil {
		return nil, err
	}
	return container.NewClient(address, found, options)
}

// plainKeys undoes the driver's escapes in a request, before it is signed. Hive partitions
// are full of %, and must have the names that Spark gives them.
type plainKeys struct{}

var driverEscape = regexp.MustCompile(`__0x(22|23|25|3f)__`)

func (plainKeys) Do(r *policy.Request) (*http.Response, error) {
	u := r.Raw().URL
	path := driverEscape.ReplaceAllStringFunc(u.EscapedPath(), func(escape string) string { return "%" + strings.ToUpper(escape[4:6]) })
	u.Path, _ = url.PathUnescape(path) // it was valid before
	u.RawPath, u.RawQuery = path, driverEscape.ReplaceAllString(u.RawQuery, "%$1")
	return r.Next()
}

// versionOf prefers what changes with every write to the time, which counts whole seconds.
func versionOf(r *blob.Reader) string {
	var google *storage.Reader
	var azure azblob.DownloadStreamResponse
	switch {
	case r.As(&google):
		return strconv.FormatInt(google.Attrs.Generation, 10)
	case r.As(&azure) && azure.ETag != nil:
		return string(*azure.ETag)
	}
	return r.ModTime().UTC().Format(time.RFC3339Nano)
}

// classify gives an error its kind. It goes by the status where there is one, as the
// drivers call a refusal or an unknown host "not found".
func classify(err error) error {
	var status int
	var reason string
	if google, ok := errors.AsType[*googleapi.Error](err); ok {
		status, reason = google.Code, google.Message
	} else if azure, ok := errors.AsType[*azcore.ResponseError](err); ok {
		status, reason = azure.StatusCode, azure.ErrorCode
	} else if _, unreachable := errors.AsType[*url.Error](err); !unreachable {
		status = map[gcerrors.ErrorCode]int{gcerrors.NotFound: http.StatusNotFound, gcerrors.PermissionDenied: http.StatusForbidden}[gcerrors.Code(err)]
	}
	if status == 0 {
		return err
	}
	// The SDKs' own messages are pages long.
	brief := fmt.Sprint(status, " ", cmp.Or(reason, http.StatusText(status)))
	switch status {
	case http.StatusNotFound:
		return fmt.Errorf("%s: %w", brief, fs.ErrNotExist)
	case http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Errorf("%s: %w", brief, fs.ErrPermission)
	case http.StatusRequestedRangeNotSatisfiable:
		return fetch.ErrRange
	}
	return errors.New(brief)
}
