// Package s3 is mrbatch's way to Amazon S3 and compatible stores, shared by s3:// paths
// and the fs command. AWS's library finds the credentials, signs and retries.
//
// A [Client] makes single requests. A [Session] moves data, and keeps it in nameless
// temporary files, so that its memory does not depend on the size of objects or parts:
//
//   - Reads go through a cache of blocks. Ranges are fetched ahead of the readers, on
//     several connections, and all from the version of the object that was opened.
//   - Writes are multipart uploads. S3 cannot rename, but an upload stays invisible
//     until it is completed, so an output is committed by completing its uploads.
package s3

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"
)

const (
	defaultAttempts = 10
	defaultRegion   = "us-east-1"
	connectWithin   = 10 * time.Second
	// longestSilence is how long a connection may move no byte before it counts as broken.
	longestSilence = time.Minute
)

// Client is safe for concurrent use. It reads AWS's settings at its first request, and its
// options must not change after that. The zero value is ready.
type Client struct {
	Options

	once      sync.Once
	err       error
	api       *sdk.Client
	transport *http.Transport
	keys      keys
	regions   sync.Map // of the buckets that are not in the configured one
}

func (c *Client) connect() error {
	c.once.Do(func() { c.err = c.configure() })
	return c.err
}

func (c *Client) configure() error {
	options := []func(*config.LoadOptions) error{config.WithLogger(logging.Nop{})}
	if c.Anonymous {
		options = append(options, config.WithCredentialsProvider(aws.AnonymousCredentials{}))
	}
	cfg, err := config.LoadDefaultConfig(context.Background(), options...)
	if err != nil {
		return fmt.Errorf("AWS's settings cannot be used: %w", err)
	}
	c.transport = newTransport(cfg)
	c.api = sdk.NewFromConfig(cfg, func(o *sdk.Options) {
		o.Region = cmp.Or(o.Region, defaultRegion)
		o.UsePathStyle = o.BaseEndpoint != nil
		o.HTTPClient = &http.Client{
			Transport:     c.transport,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}
		o.Retryer = retry.NewStandard(func(o *retry.StandardOptions) {
			// A batch job would rather wait than fail, so its retries have no shared quota.
			o.MaxAttempts, o.RateLimiter = defaultAttempts, ratelimit.None
			o.Retryables = slices.Insert(o.Retryables, 0, retry.IsErrorRetryable(retry.IsErrorRetryableFunc(worthRetrying)))
			o.Backoff = retry.BackoffDelayerFunc(func(attempt int, _ error) (time.Duration, error) { return backoff(attempt), nil })
		})
		// Many compatible stores refuse the newer checksums. Parts carry Content-MD5 instead.
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		if !c.Anonymous {
			c.keys.provider, o.Credentials = o.Credentials, &c.keys
		}
	})
	if strings.Contains(aws.ToString(c.api.Options().BaseEndpoint), "@") {
		return errors.New("the endpoint's URL must not hold keys; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	return nil
}

// worthRetrying corrects the library, which takes an untrusted certificate for a broken
// connection, and an answer that breaks off for a malformed one.
func worthRetrying(err error) aws.Ternary {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return aws.FalseTernary
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		return aws.TrueTernary
	}
	return aws.UnknownTernary
}

// backoff doubles from 50 ms to 6.4 s, less up to half by chance.
func backoff(attempt int) time.Duration {
	most := 25 * time.Millisecond << min(attempt, 8)
	return most - rand.N(most/2)
}

func newTransport(cfg aws.Config) *http.Transport {
	builder, ok := cfg.HTTPClient.(*awshttp.BuildableClient) // which holds AWS_CA_BUNDLE
	if !ok {
		builder = awshttp.NewBuildableClient()
	}
	transport := builder.GetTransport()
	transport.MaxIdleConns = connections() + partsAtOnce
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	// HTTP/2 would put all requests on one connection, and buffer megabytes for each.
	transport.Protocols = new(http.Protocols)
	transport.Protocols.SetHTTP1(true)
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := (&net.Dialer{Timeout: connectWithin}).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return watchedConn{conn}, nil
	}
	return transport
}

// watchedConn fails after a silence in both directions: the wait for an answer starts
// before a long request has been sent.
type watchedConn struct{ net.Conn }

func (c watchedConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(longestSilence)) // fails only if the read will
	return c.Conn.Read(p)
}

func (c watchedConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(longestSilence))
	return c.Conn.Write(p)
}

// Close ends the idle connections.
func (c *Client) Close() {
	c.once.Do(func() { c.err = net.ErrClosed })
	if c.transport != nil {
		c.transport.CloseIdleConnections()
	}
}

// An operation is a method of the library's client.
type operation[In, Out any] func(*sdk.Client, context.Context, In, ...func(*sdk.Options)) (Out, error)

// call sends a request about a bucket, and again if the answer names another region for it.
func call[In, Out any](ctx context.Context, c *Client, bucket string, send operation[In, Out], input func() In) (out Out, err error) {
	if err := c.connect(); err != nil {
		return out, err
	}
	for moved := false; ; moved = true {
		var region string
		out, err = send(c.api, ctx, input(), func(o *sdk.Options) {
			if known, ok := c.regions.Load(bucket); ok {
				o.Region = known.(string)
			}
			region = o.Region
		})
		named := regionNamedBy(err)
		if moved || named == "" || named == region {
			return out, c.explain(ctx, bucket, err)
		}
		c.regions.Store(bucket, named)
	}
}

func regionNamedBy(err error) string {
	if answer, ok := errors.AsType[*awshttp.ResponseError](err); ok && answer.Response != nil && answer.Response.Response != nil {
		return answer.Response.Header.Get("X-Amz-Bucket-Region")
	}
	return ""
}
