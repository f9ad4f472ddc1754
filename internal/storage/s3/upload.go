package s3

import (
	"context"
	"crypto/md5"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// S3's limits. Only an upload's last part may be smaller than the least.
const (
	leastPart   = 5 << 20
	largestPart = 5 << 30
	mostParts   = 10_000
)

// partSize is that of the part after so many bytes. The size of an output is not known beforehand,
// so parts grow with it: they are equal for the first GiB, and the last one ends past 44 TiB.
func (o Options) partSize(written int64) int64 {
	if o.PartSize != 0 {
		return o.PartSize
	}
	return min(max(written/128, 8<<20), largestPart)
}

// An upload is all that S3 needs to make an object of its parts.
type upload struct {
	Path
	ID    string   // empty until it has begun
	ETags []string // of its parts
}

func (c *Client) begin(ctx context.Context, p Path, like *sdk.HeadObjectOutput) (id string, err error) {
	out, err := call(ctx, c, p.Bucket, (*sdk.Client).CreateMultipartUpload, func() *sdk.CreateMultipartUploadInput {
		input := &sdk.CreateMultipartUploadInput{Bucket: &p.Bucket, Key: &p.Key}
		if like != nil {
			input.ContentType, input.ContentEncoding, input.Metadata = like.ContentType, like.ContentEncoding, like.Metadata
		}
		return input
	})
	if err != nil {
		return "", err
	} else if aws.ToString(out.UploadId) == "" {
		return "", errors.New("the answer names no upload; is the endpoint an S3 store?")
	}
	return *out.UploadId, nil
}

// sendPart sends the start of a file, with a checksum that the store verifies.
func (c *Client) sendPart(ctx context.Context, p Path, id string, number int, file io.ReaderAt, size int64) (etag string, err error) {
	sum := md5.New()
	if _, err := io.Copy(sum, io.NewSectionReader(file, 0, size)); err != nil {
		return "", fmt.Errorf("a part cannot be read back from its temporary file: %w", err)
	}
	out, err := call(ctx, c, p.Bucket, (*sdk.Client).UploadPart, func() *sdk.UploadPartInput {
		return &sdk.UploadPartInput{
			Bucket: &p.Bucket, Key: &p.Key, UploadId: &id, PartNumber: new(int32(number)),
			Body: io.NewSectionReader(file, 0, size), ContentLength: &size, ContentMD5: new(base64.StdEncoding.EncodeToString(sum.Sum(nil))),
		}
	})
	if err != nil {
		return "", err
	}
	return aws.ToString(out.ETag), nil
}

// complete makes the object appear.
func (c *Client) complete(ctx context.Context, u upload) error {
	if len(u.ETags) == 0 { // an upload cannot be empty
		c.abort(ctx, u)
		return c.putEmpty(ctx, u.Path)
	}
	parts := make([]types.CompletedPart, len(u.ETags))
	for i := range parts {
		parts[i] = types.CompletedPart{PartNumber: new(int32(i + 1)), ETag: &u.ETags[i]}
	}
	_, err := call(ctx, c, u.Bucket, (*sdk.Client).CompleteMultipartUpload, func() *sdk.CompleteMultipartUploadInput {
		return &sdk.CompleteMultipartUploadInput{Bucket: &u.Bucket, Key: &u.Key, UploadId: &u.ID, MultipartUpload: &types.CompletedMultipartUpload{Parts: parts}}
	})
	if statusOf(err) == http.StatusNotFound {
		// An earlier attempt may have succeeded, and only its answer been lost.
		if object, headErr := c.head(ctx, u.Path); headErr == nil && strings.Trim(object.etag, `"`) == u.etag() {
			return nil
		}
	}
	return err
}

// etag is that of the completed object, unless the store encrypts it with a key of the user's.
func (u upload) etag() string {
	sum := md5.New()
	for _, part := range u.ETags {
		_, _ = io.Copy(sum, hex.NewDecoder(strings.NewReader(strings.Trim(part, `"`)))) // if it is no checksum, nothing will match
	}
	return fmt.Sprintf("%x-%d", sum.Sum(nil), len(u.ETags))
}

// abort frees the parts. If it fails they stay invisible, and only a rule of the bucket removes them.
func (c *Client) abort(ctx context.Context, u upload) {
	if u.ID != "" {
		_, _ = call(ctx, c, u.Bucket, (*sdk.Client).AbortMultipartUpload, func() *sdk.AbortMultipartUploadInput {
			return &sdk.AbortMultipartUploadInput{Bucket: &u.Bucket, Key: &u.Key, UploadId: &u.ID}
		})
	}
}

func (c *Client) putEmpty(ctx context.Context, p Path) error {
	sum := md5.Sum(nil)
	_, err := call(ctx, c, p.Bucket, (*sdk.Client).PutObject, func() *sdk.PutObjectInput {
		return &sdk.PutObjectInput{Bucket: &p.Bucket, Key: &p.Key, Body: strings.NewReader(""), ContentMD5: new(base64.StdEncoding.EncodeToString(sum[:]))}
	})
	return err
}
