package s3store

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/chevron/chevron/pqarrow/store"
)

func (b *bucket) List(ctx context.Context, folder string, _ func(string) bool) ([]store.Entry, error) {
	if !isFolder(folder) {
		folder += "/"
	}
	return b.ListPrefix(ctx, folder)
}

func (b *bucket) ListPrefix(ctx context.Context, prefix string) ([]store.Entry, error) {
	var found []store.Entry
	in := s3.ListObjectsV2Input{Prefix: &prefix}
	// The SDK's paginator ends quietly, or never, when a page's token is missing or repeated.
	for {
		page, err := b.listPage(ctx, in)
		if err == nil {
			found, err = appendFiles(found, page)
		}
		if err != nil {
			return nil, b.place("list", prefix, err)
		}
		if !aws.ToBool(page.IsTruncated) {
			return found, nil
		}
		next := aws.ToString(page.NextContinuationToken)
		if next == "" || next == aws.ToString(in.ContinuationToken) {
			return nil, b.place("list", prefix, errors.New("the server cut the listing short and gave no way to go on"))
		}
		in.ContinuationToken = &next
	}
}

// listPage asks for escaped keys, since XML cannot hold most control characters.
func (b *bucket) listPage(ctx context.Context, in s3.ListObjectsV2Input) (page *s3.ListObjectsV2Output, err error) {
	in.Bucket, in.EncodingType = &b.name, types.EncodingTypeUrl
	err = b.policy.Do(ctx, b.request(func(ctx context.Context, option func(*s3.Options)) (err error) {
		page, err = b.client.ListObjectsV2(ctx, &in, option)
		return err
	}))
	return page, err
}

func appendFiles(found []store.Entry, page *s3.ListObjectsV2Output) (_ []store.Entry, err error) {
	for _, o := range page.Contents {
		key := aws.ToString(o.Key)
		if page.EncodingType == types.EncodingTypeUrl { // not every server escapes
			if key, err = url.QueryUnescape(key); err != nil {
				return nil, fmt.Errorf("the key %q: %w", *o.Key, err)
			}
		}
		if !isFolder(key) {
			found = append(found, store.Entry{Name: key, Size: aws.ToInt64(o.Size)})
		}
	}
	return found, nil
}

// hasKeysBelow reports whether a listing shows key to be a folder.
func (b *bucket) hasKeysBelow(ctx context.Context, key string) bool {
	page, err := b.listPage(ctx, s3.ListObjectsV2Input{Prefix: aws.String(key + "/"), MaxKeys: aws.Int32(1)})
	return err == nil && (len(page.Contents) > 0 || aws.ToBool(page.IsTruncated))
}
