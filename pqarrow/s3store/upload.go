package s3store

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"golang.org/x/sync/errgroup"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/store"
)

const (
	partsInFlight = 3
	mostParts     = 10_000
	abortTimeout  = 30 * time.Second
)

// An upload is one PutObject if it fits in a part, and otherwise a multipart upload.
type upload struct {
	*bucket
	ctx     context.Context
	key     string
	pending []byte // the part being filled
	ended   bool
	failed  error

	id       *string // nil until a part is full
	checksum types.ChecksumAlgorithm
	parts    []*types.CompletedPart // each is filled in by its sender
	senders  *errgroup.Group
	sending  context.Context // ends with the first failure of a sender
	stop     context.CancelFunc
}

func (b *bucket) Create(ctx context.Context, key string) (store.Upload, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if isFolder(key) {
		return nil, b.place("create", key, fs.ErrInvalid)
	}
	u := &upload{bucket: b, ctx: ctx, key: key}
	ctx, u.stop = context.WithCancel(ctx)
	u.senders, u.sending = errgroup.WithContext(ctx)
	u.senders.SetLimit(partsInFlight)
	return u, nil
}

func (u *upload) Write(p []byte) (n int, err error) {
	if u.ended {
		return 0, u.place("write", u.key, fs.ErrClosed)
	}
	for u.failed == nil && n < len(p) {
		size := u.partBytes // R2 takes parts of one size only
		if len(u.pending) == size {
			u.failed = u.place("write", u.key, u.sendPart())
			u.pending = make([]byte, 0, size)
			continue
		}
		take := min(len(p)-n, size-len(u.pending))
		u.pending = append(u.pending, p[n:n+take]...)
		n += take
	}
	return n, u.failed
}

func (u *upload) begin() error {
	// S3 takes the parts' checksums only if it is told of them here.
	if !u.hasEndpoint && u.client.Options().RequestChecksumCalculation != aws.RequestChecksumCalculationWhenRequired {
		u.checksum = types.ChecksumAlgorithmCrc32
	}
	return u.policy.Change(u.ctx, u.request(func(ctx context.Context, option func(*s3.Options)) error {
		in := &s3.CreateMultipartUploadInput{Bucket: &u.name, Key: &u.key, ChecksumAlgorithm: u.checksum}
		out, err := u.client.CreateMultipartUpload(ctx, in, option)
		if err == nil {
			u.id = out.UploadId
		}
		return err
	}))
}

// sendPart hands the pending bytes to a sender, and waits if all of them are busy.
func (u *upload) sendPart() error {
	if u.sending.Err() != nil {
		return context.Cause(u.sending)
	}
	if len(u.parts) == mostParts {
		return fault.Limit("the file is larger than %d parts of %d bytes, the size that %v sets", mostParts, u.partBytes, fault.Option("Options.PartBytes"))
	}
	if u.id == nil {
		if err := u.begin(); err != nil {
			return err
		}
	}
	part := &types.CompletedPart{PartNumber: aws.Int32(int32(len(u.parts) + 1))}
	u.parts = append(u.parts, part)
	body := u.pending
	u.senders.Go(func() error {
		sum := u.contentMD5(body)
		return u.policy.Do(u.sending, u.request(func(ctx context.Context, option func(*s3.Options)) error {
			out, err := u.client.UploadPart(ctx, &s3.UploadPartInput{
				Bucket: &u.name, Key: &u.key, UploadId: u.id, PartNumber: part.PartNumber,
				Body: bytes.NewReader(body), ChecksumAlgorithm: u.checksum, ContentMD5: sum,
			}, option)
			if err == nil {
				part.ETag = out.ETag
				if u.checksum != "" {
					part.ChecksumCRC32 = out.ChecksumCRC32
				}
			}
			return err
		}))
	})
	return nil
}

func (u *upload) Commit() error {
	if u.ended {
		return u.place("commit", u.key, fs.ErrClosed)
	}
	if u.failed == nil {
		u.failed = u.place("commit", u.key, u.finish())
	}
	if u.failed == nil {
		u.id = nil // nothing is left to abort
	}
	return errors.Join(u.failed, u.Abort())
}

func (u *upload) finish() error {
	if u.id == nil {
		sum := u.contentMD5(u.pending)
		return u.policy.Change(u.ctx, u.request(func(ctx context.Context, option func(*s3.Options)) error {
			in := &s3.PutObjectInput{Bucket: &u.name, Key: &u.key, Body: bytes.NewReader(u.pending), ContentMD5: sum}
			_, err := u.client.PutObject(ctx, in, option)
			return err
		}))
	}
	if err := u.sendPart(); err != nil {
		return err
	}
	if err := u.senders.Wait(); err != nil {
		return err
	}
	var all types.CompletedMultipartUpload
	for _, part := range u.parts {
		all.Parts = append(all.Parts, *part)
	}
	return u.policy.Change(u.ctx, u.request(func(ctx context.Context, option func(*s3.Options)) error {
		in := &s3.CompleteMultipartUploadInput{Bucket: &u.name, Key: &u.key, UploadId: u.id, MultipartUpload: &all}
		_, err := u.client.CompleteMultipartUpload(ctx, in, option)
		return err
	}))
}

func (u *upload) Abort() error {
	if u.ended {
		return nil
	}
	u.ended, u.pending = true, nil
	// A part that lands after the abort would be stored, and charged for.
	u.stop()
	_ = u.senders.Wait() // their failures no longer matter
	if u.id == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(u.ctx), abortTimeout)
	defer cancel()
	err := u.policy.Do(ctx, u.request(func(ctx context.Context, option func(*s3.Options)) error {
		_, err := u.client.AbortMultipartUpload(ctx, &s3.AbortMultipartUploadInput{Bucket: &u.name, Key: &u.key, UploadId: u.id}, option)
		return err
	}))
	if errors.Is(err, fs.ErrNotExist) {
		return nil // a request whose answer was lost has ended it
	}
	return u.place("abort", u.key, err)
}
