// Package traffic totals the bytes sent and received, by site or by phone.
package traffic

import (
	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/jobs/internal/words"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// Command returns the traffic job.
func Command() tool.Command {
	return tool.Command{
		Name:    "traffic",
		Summary: "Total the bytes up and down for each site or phone",
		Examples: `mrbatch traffic flows.txt
mrbatch traffic --by phone --format csv flows.txt
# The ten busiest sites:
mrbatch traffic flows.txt | mrbatch sort -k4,4nr | head`,
		Help: `Reads lines of "phone url up down", separated by tabs or spaces, and writes
"site, up, down, total". The site is the URL's host in lower case, without user
or port. The URL's scheme may be missing.`,
		Define: define,
	}
}

func define(flags *pflag.FlagSet) tool.Build {
	by := flags.String("by", "site", "total by this `FIELD`: site or phone")
	return func(*mr.Config, []string) ([]mr.Stage, error) {
		if *by != "site" && *by != "phone" {
			return nil, tool.Usagef("--by takes site or phone, not %q", *by)
		}
		job := mr.Job[[]byte, volume]{
			Name: "traffic", Key: codec.Bytes, Value: volumeCodec,
			Map: mapper(*by == "site"), Combine: combine, Reduce: reduce,
			Columns: []string{*by, "up", "down", "total"},
		}
		return []mr.Stage{job.Stage()}, nil
	}
}

func mapper(bySite bool) func(*mr.Input, *mr.Emitter[[]byte, volume]) error {
	return func(in *mr.Input, out *mr.Emitter[[]byte, volume]) error {
		var lowered []byte
		var fields [4][]byte
		for line := range in.Records() {
			count := cutFields(line, &fields)
			if count == 0 {
				continue
			}
			in.CountRecords(1)
			if count != len(fields) {
				in.Reject(line, "not the four fields phone, url, up and down, separated by tabs or spaces")
				continue
			}
			up, upOK := parseBytes(fields[2])
			down, downOK := parseBytes(fields[3])
			key := fields[0]
			if bySite {
				lowered = words.AppendLower(lowered[:0], host(fields[1]))
				key = lowered
			}
			switch {
			case !upOK || !downOK:
				in.Reject(line, "up and down must be whole numbers of bytes")
			case len(key) == 0:
				in.Reject(line, "the URL has no host")
			default:
				out.Emit(key, volume{sum{low: up}, sum{low: down}})
			}
		}
		return nil
	}
}

func reduce(groups *mr.Groups[[]byte, volume], out *mr.Output) error {
	digits := make([]byte, 0, 40)
	for key, parts := range groups.All() {
		var total volume
		for part := range parts.All() {
			total = combine(total, part)
		}
		out.Text(key)
		for _, n := range [...]sum{total.up, total.down, total.up.plus(total.down)} {
			out.Number(n.append(digits))
		}
		out.End()
	}
	return nil
}
