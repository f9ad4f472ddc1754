package main

import (
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/mrbatch/mrbatch/bench/internal/contest"
)

// A report gathers results, and writes them where its flags say.
type report struct {
	results     contest.Results
	path, chart string
}

func (r *report) flags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&r.path, "results", "", "JSON `FILE` that keeps the results; the table and chart show its earlier ones too")
	cmd.Flags().StringVar(&r.chart, "chart", "", "write the ratios to `FILE` as an SVG chart")
}

func (r *report) load() (err error) {
	if r.path != "" {
		r.results, err = contest.Load(r.path)
	}
	return err
}

// add saves at once, so that an interrupted run keeps what it has measured.
func (r *report) add(result contest.Result) error {
	if r.results = r.results.With(result); r.path == "" {
		return nil
	}
	return r.results.Save(r.path)
}

func (r *report) write(stdout io.Writer) error {
	if len(r.results) == 0 {
		return errors.New("there are no results")
	}
	r.results.WriteTable(stdout)
	r.results.WriteLeads(stdout)
	if r.chart == "" {
		return nil
	}
	return os.WriteFile(r.chart, r.results.Chart(), 0o666)
}

func reportCommand() *cobra.Command {
	var r report
	cmd := &cobra.Command{Use: "report", Short: "Print the table and draw the chart of saved results", Args: cobra.NoArgs}
	r.flags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := r.load(); err != nil {
			return err
		}
		return r.write(cmd.OutOrStdout())
	}
	return cmd
}
