// Package logstats counts the requests in access logs by time and outcome.
//
// Neighbouring lines mostly fall in the same bucket, so the mapper counts in
// place and emits only when the bucket changes.
package logstats

import (
	"time"
	"unicode"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// Command returns the logstats job.
func Command() tool.Command {
	return tool.Command{
		Name:    "logstats",
		Summary: "Count a web server's successful and failed requests by the hour",
		Examples: `mrbatch logstats access.log access.log.2.gz
mrbatch logstats --per day --tz Asia/Shanghai --format csv access.log
mrbatch logstats --log-format '$time_iso8601 $status $request_uri' custom.log
# Only 200 and redirects are successes:
mrbatch logstats --success 200,300-399 access.log
# Failed, successful and undefined requests, in a part file each:
mrbatch logstats --split-outcomes -O outcomes access.log`,
		Help: `Reads access logs, and writes "hour, success, failed, undefined" in time
order, without empty hours. The formats of common servers, proxies and load
balancers are detected; give any other as --log-format or --pattern.

A line with a time and no readable status is undefined. A line without a time
is a bad record.`,
		Define: define,
	}
}

func define(flags *pflag.FlagSet) tool.Build {
	per := flags.String("per", "hour", "count by this `UNIT`: minute, hour, day, week, month, quarter, year, or a length such as 5m")
	success := flags.String("success", "100-399", "the `STATUSES` that are successes, as in 200,300-399")
	split := flags.Bool("split-outcomes", false, "with -O, write the failed to part 0, successes to part 1, the undefined to part 2")
	var options table.Options
	options.Flags(flags, "tz", "log-format", "pattern", "log-year")

	return func(cfg *mr.Config, _ []string) ([]mr.Stage, error) {
		options.Format = table.Log
		c := &counter{log: &table.Table{Options: options, Columns: []string{"time:" + *per, "status"}, Lenient: true}}
		name, unit := table.ParseColumn(c.log.Columns[timeColumn])
		if name != "time" || !unit.IsTime() || *per == "time" {
			return nil, tool.Usagef("--per takes minute, hour, day, week, month, quarter, year, or a length such as 30s, 5m or 6h, not %q", *per)
		}
		c.unit = unit
		if unicode.IsDigit(rune((*per)[0])) {
			*per = name // a length is no name for a column
		}
		var err error
		if c.outcomes, err = parseSuccesses(*success); err != nil {
			return nil, tool.Usagef("--success: %w", err)
		}
		if !*split {
			return []mr.Stage{c.together(*per)}, nil
		}
		if cfg.OutputDir == "" || cfg.Reducers > 1 && cfg.Reducers != outcomeCount {
			return nil, tool.Usagef("--split-outcomes writes %d part files: give -O DIR, and no --reducers", outcomeCount)
		}
		cfg.Reducers = outcomeCount
		return []mr.Stage{c.apart(*per)}, nil
	}
}

const (
	timeColumn = iota
	statusColumn
)

// A tally is the requests of one bucket, by outcome.
type tally [outcomeCount]int64

var tallyCodec = codec.StructValue(
	codec.ValueField(codec.Varint, func(t *tally) *int64 { return &t[failed] }),
	codec.ValueField(codec.Varint, func(t *tally) *int64 { return &t[succeeded] }),
	codec.ValueField(codec.Varint, func(t *tally) *int64 { return &t[undefined] }),
)

func add(a, b tally) tally {
	for outcome, n := range b {
		a[outcome] += n
	}
	return a
}

type counter struct {
	log      *table.Table
	unit     table.Type
	outcomes *outcomes
}

// count calls emit for each stretch of lines in one bucket.
func (c *counter) count(in *mr.Input, emit func(bucket int64, counts tally)) {
	var bucket int64
	var counts, none tally
	for row := range table.Rows(in) {
		at, ok := row.Time(timeColumn)
		if !ok {
			row.Reject(row.Problem(timeColumn, table.Time))
			continue
		}
		if at.Unix() != bucket {
			if counts != none {
				emit(bucket, counts)
			}
			bucket, counts = at.Unix(), none
		}
		counts[c.outcomes.of(row.Text(statusColumn))]++
	}
	if counts != none {
		emit(bucket, counts)
	}
}

func (c *counter) appendBucket(dst []byte, bucket int64) []byte {
	return c.unit.AppendTime(dst, time.Unix(bucket, 0), c.log.Zone)
}

// together writes one row for each bucket.
func (c *counter) together(unit string) mr.Stage {
	job := mr.Job[int64, tally]{
		Name: "logstats", Key: codec.Int64, Value: tallyCodec, Frame: c.log.Frame, Combine: add,
		Columns: []string{unit, "success", "failed", "undefined"},
		Map: func(in *mr.Input, out *mr.Emitter[int64, tally]) error {
			c.count(in, out.Emit)
			return nil
		},
		Reduce: func(groups *mr.Groups[int64, tally], out *mr.Output) error {
			var label []byte
			for bucket, tallies := range groups.All() {
				var total tally
				for part := range tallies.All() {
					total = add(total, part)
				}
				label = c.appendBucket(label[:0], bucket)
				out.Untyped(label).Int(total[succeeded]).Int(total[failed]).Int(total[undefined]).End()
			}
			return nil
		},
	}
	return job.Stage()
}

// apart writes each outcome's buckets to a part of its own.
func (c *counter) apart(unit string) mr.Stage {
	type key = codec.Pair[int64, int64] // bucket and outcome
	job := mr.Job[key, int64]{
		Name: "logstats", Key: codec.PairKey(codec.Int64, codec.Int64), Value: codec.Varint, Frame: c.log.Frame,
		Columns: []string{unit, "count"},
		Map: func(in *mr.Input, out *mr.Emitter[key, int64]) error {
			c.count(in, func(bucket int64, counts tally) {
				for outcome, n := range counts {
					if n > 0 {
						out.Emit(key{First: bucket, Second: int64(outcome)}, n)
					}
				}
			})
			return nil
		},
		Combine:   func(a, b int64) int64 { return a + b },
		Partition: func(k key, _ int64, _ int) int { return int(k.Second) },
		Reduce: func(groups *mr.Groups[key, int64], out *mr.Output) error {
			var label []byte
			for k, counts := range groups.All() {
				var total int64
				for n := range counts.All() {
					total += n
				}
				label = c.appendBucket(label[:0], k.First)
				out.Untyped(label).Int(total).End()
			}
			return nil
		},
	}
	return job.Stage()
}
