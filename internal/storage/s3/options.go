package s3

import (
	"errors"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"
)

// Options are as package mr/s3 describes them to users.
type Options struct {
	Anonymous bool
	PartSize  int64
}

// DefineFlags lets a command line set the options.
func (o *Options) DefineFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&o.Anonymous, "no-sign-request", o.Anonymous, "reach S3 without credentials, as for a public bucket")
	flags.Var((*partSizeValue)(&o.PartSize), "s3-part-size", "size of each part of an upload (default: from 8MiB, growing)")
}

var errPartSize = errors.New("a part has from 5MiB to 5GiB")

type partSizeValue int64

func (v *partSizeValue) Type() string   { return "SIZE" }
func (v *partSizeValue) String() string { return strconv.FormatInt(int64(*v), 10) }

func (v *partSizeValue) Set(text string) error {
	size, err := humanize.ParseBytes(text)
	if err != nil || size < leastPart || size > largestPart {
		return errPartSize
	}
	*v = partSizeValue(size)
	return nil
}
