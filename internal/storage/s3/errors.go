package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/smithy-go"
)

var (
	errReplaced = errors.New("the object was replaced or deleted while it was being read")
	errIsDir    = errors.New("it is a directory")
)

// A requestError is a failed request, in words that hold no secret.
type requestError struct {
	text   string
	code   string // S3's name for it, if there was an answer
	status int
}

func (e *requestError) Error() string { return e.text }

func (e *requestError) Is(target error) bool {
	return target == fs.ErrPermission && e.status == http.StatusForbidden
}

func statusOf(err error) int {
	if failed, ok := errors.AsType[*requestError](err); ok {
		return failed.status
	}
	return 0
}

// explain turns an error of the library into one for the user.
func (c *Client) explain(ctx context.Context, bucket string, err error) error {
	if err == nil {
		return nil
	} else if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	e := &requestError{text: err.Error()}
	if answer, ok := errors.AsType[*awshttp.ResponseError](err); ok {
		e.status = answer.HTTPStatusCode()
	}
	if noKeys, ok := errors.AsType[keysError](err); ok {
		e.text = noKeys.Error()
	} else if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		e.code = refusal.ErrorCode()
		e.text = fmt.Sprintf("S3 answered %d %s", e.status, e.code)
		if message := refusal.ErrorMessage(); message != "" && message != http.StatusText(e.status) {
			e.text += ": " + strings.TrimSuffix(message, ".")
		}
	} else if broken, ok := errors.AsType[*url.Error](err); ok {
		e.text = "no answer from S3: " + broken.Err.Error()
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		e.text = "S3's answer broke off"
	}
	switch {
	case e.code == "NoSuchKey" || e.code == "NotFound":
		return fs.ErrNotExist
	case e.code == "NoSuchBucket":
		e.text = "there is no bucket " + bucket
	case e.status == http.StatusForbidden && c.Anonymous:
		e.text += " (the request was not signed)"
	}
	if gaveUp, ok := errors.AsType[*retry.MaxAttemptsError](err); ok && gaveUp.Attempt > 1 {
		e.text += fmt.Sprintf(" (tried %d times)", gaveUp.Attempt)
	}
	e.text = c.keys.hide(e.text)
	return e
}

// keys passes credentials on, and remembers them, since a store may quote them in an error.
type keys struct {
	provider aws.CredentialsProvider
	last     atomic.Pointer[aws.Credentials]
}

// A keysError does not wrap its cause, which would have the request tried again.
type keysError string

func (e keysError) Error() string { return string(e) }

func (k *keys) Retrieve(ctx context.Context) (aws.Credentials, error) {
	found, err := k.provider.Retrieve(ctx)
	if _, ok := errors.AsType[*processcreds.ProviderError](err); ok {
		// The library's message repeats what the program printed.
		return found, keysError("the profile's credential_process failed, or printed no valid credentials")
	} else if err != nil {
		return found, keysError(fmt.Sprintf("no AWS credentials; set AWS_PROFILE, or give --no-sign-request for a public bucket (%v)", err))
	}
	k.last.Store(&found)
	return found, nil
}

func (k *keys) hide(text string) string {
	const shortest = 8 // a shorter key is a placeholder, and may be any word
	last := cmp.Or(k.last.Load(), &aws.Credentials{})
	for _, secret := range []string{last.SessionToken, last.SecretAccessKey, last.AccessKeyID} {
		if len(secret) >= shortest {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return text
}
