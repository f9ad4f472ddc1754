// Package sql runs a query over files, as "mrbatch sql" does, and yields its rows.
//
// The query stays within the Memory of its [mr.Config], however large its input
// and its result. docs/sql.md describes the tables, the types and the language.
package sql

import (
	"context"
	"iter"
	"time"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/sql/catalog"
	"github.com/mrbatch/mrbatch/internal/sql/statement"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
)

// A Query is the text of a query, and what its names stand for.
type Query struct {
	Text string
	// Tables gives names to files, directories or patterns. Each of the Config's
	// Inputs is a table too, named as its file is up to the first dot.
	Tables map[string][]string
	// Params are the values of $NAME: nil, or a bool, int, int64, float64, string or time.Time.
	Params map[string]any
	// Options say how files are read. Their Zone is also that of TIMESTAMPTZ.
	Options table.Options
}

// Rows runs the query and yields its rows, and last an error if it fails. It
// yields the same Row each time, with new contents. Leaving the loop stops the run.
//
// A mistake in the query is an [mr.ConfigError], as is a cfg that names an output.
func (q Query) Rows(ctx context.Context, cfg mr.Config) iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		s, err := q.statement(&cfg)
		if err != nil {
			yield(nil, err)
			return
		}
		ctx, cancel := context.WithCancel(ctx)
		out := newHandover()
		finished := make(chan struct{})
		go func() {
			defer close(finished)
			_, err = mr.Run(ctx, cfg, s.Stage(&cfg, out))
		}()
		defer func() {
			cancel()
			<-finished
		}()
		row := &Row{zone: q.Options.Zone}
		for {
			select {
			case row.batch = <-out.batches:
				row.columns = out.columns
				if !out.lend(row, yield) {
					return
				}
			case <-finished:
				if err != nil {
					yield(nil, err)
				}
				return
			}
		}
	}
}

func (q Query) statement(cfg *mr.Config) (statement.Statement, error) {
	s := statement.Statement{Text: q.Text, Params: map[string]types.Value{}}
	if cfg.Output != "" || cfg.OutputDir != "" {
		return s, control.ConfigErrorf("the rows of a query are yielded, so Output and OutputDir do not apply")
	}
	s.Sources.Options = q.Options
	for name, paths := range q.Tables {
		s.Sources.Add(name, paths...)
	}
	for _, path := range cfg.Inputs {
		s.Sources.Add(catalog.NameOf(path), path)
	}
	for name, param := range q.Params {
		value, ok := valueOf(param)
		if !ok {
			return s, control.ConfigErrorf("the parameter $%s cannot be a %T", name, param)
		}
		s.Params[name] = value
	}
	return s, nil
}

func valueOf(param any) (_ types.Value, ok bool) {
	switch v := param.(type) {
	case nil:
		return types.NullValue(types.Type{}), true
	case bool:
		return types.BoolValue(v), true
	case int:
		return valueOf(int64(v))
	case int64:
		return types.IntValue(types.BigInt.Type(), v), true
	case float64:
		return types.DoubleValue(v), true
	case string:
		return types.TextValue(v), true
	case time.Time:
		return types.IntValue(types.TimestampTZ.Type(), v.UnixMicro()), true
	}
	return types.Value{}, false
}
