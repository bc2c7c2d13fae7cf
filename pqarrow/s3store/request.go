package s3store

import (
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/chevron/chevron/internal/fetch"
)

// A call is one operation of the SDK, which must be given the option. It builds its
// input anew each time, as a body can be read only once.
type call func(ctx context.Context, option func(*s3.Options)) error

// request returns an attempt at a call, which follows the bucket to its region.
func (b *bucket) request(do call) fetch.Request {
	return func(ctx context.Context, alive func()) error {
		asked := *b.region.Load()
		err := do(ctx, b.option(asked, alive))
		if region := regionIn(err); region != "" && region != asked {
			b.region.Store(&region)
			err = do(ctx, b.option(region, alive))
		}
		return classify(err)
	}
}

func (b *bucket) option(region string, alive func()) func(*s3.Options) {
	return func(o *s3.Options) {
		o.Region, o.HTTPClient = region, watchedClient{o.HTTPClient, alive}
		// An object's checksum says nothing of a range of it, yet some servers send it.
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		if b.hasEndpoint {
			o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		}
		o.APIOptions = append(o.APIOptions, func(stack *middleware.Stack) error {
			return stack.Finalize.Insert(beforeSigning, "Signing", middleware.Before)
		})
	}
}

// beforeSigning takes Accept-Encoding off a request, and a watchedClient puts it back.
// Google's front end rewrites that header, which would break the signature.
var beforeSigning = middleware.FinalizeMiddlewareFunc("UnsignedAcceptEncoding",
	func(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (middleware.FinalizeOutput, middleware.Metadata, error) {
		in.Request.(*smithyhttp.Request).Header.Del("Accept-Encoding")
		return next.HandleFinalize(ctx, in)
	})

// contentMD5 stands in for the SDK's checksums at an endpoint that may not be Amazon's.
// They come as trailers, which Google refuses, and R2 has no CRC-32 of a whole object.
func (b *bucket) contentMD5(body []byte) *string {
	if !b.hasEndpoint {
		return nil
	}
	sum := md5.Sum(body)
	return aws.String(base64.StdEncoding.EncodeToString(sum[:]))
}

// A watchedClient reports the bytes that move, out of sight inside the SDK.
type watchedClient struct {
	s3.HTTPClient
	alive func()
}

func (c watchedClient) Do(req *http.Request) (*http.Response, error) {
	req.Header.Set("Accept-Encoding", "identity")
	if req.Body != nil && req.Body != http.NoBody {
		req.Body = fetch.Watch(req.Body, c.alive)
	}
	resp, err := c.HTTPClient.Do(req)
	if err == nil {
		c.alive()
		resp.Body = fetch.Watch(resp.Body, c.alive)
	}
	return resp, err
}

// answerIn returns S3's response in an error, or nil. Fetching credentials can end in
// a response too, which says nothing of the bucket.
func answerIn(err error) *smithyhttp.Response {
	answer, ok := errors.AsType[interface {
		s3.ResponseError
		HTTPResponse() *smithyhttp.Response
	}](err)
	if !ok {
		return nil
	}
	return answer.HTTPResponse()
}

// regionIn returns where a refusal says that the bucket is.
func regionIn(err error) string {
	answer := answerIn(err)
	if answer == nil {
		return ""
	}
	return answer.Header.Get("X-Amz-Bucket-Region")
}

// classify makes an error of the SDK's match the errors that a store promises.
func classify(err error) error {
	err = fetch.Discreet(err)
	answer := answerIn(err)
	if answer == nil {
		return err
	}
	switch answer.StatusCode {
	case http.StatusNotFound:
		return fmt.Errorf("%w: %w", fs.ErrNotExist, err)
	case http.StatusForbidden:
		return fmt.Errorf("%w: %w", fs.ErrPermission, err)
	case http.StatusRequestedRangeNotSatisfiable:
		return fetch.ErrRange
	case http.StatusMovedPermanently:
		return fmt.Errorf("the bucket is in another region, which AWS_REGION can name: %w", err)
	}
	return err
}
