package tool

import (
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/mrbatch/mrbatch/mr/tool/internal/terminal"
)

// actionGrace is how long an action has to clean up after a signal. One that is
// blocked on stdin or stdout cannot see its context.
const actionGrace = 900 * time.Millisecond

// defineAction makes cmd run an action.
func (p *process) defineAction(cmd *cobra.Command, command Command) {
	action := command.DefineAction(cmd.Flags())
	var quiet bool
	addSection(cmd, "", quietFlag(&quiet))

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !quiet && interactive() {
			p.showProgress()
		}
		env := &Env{
			Stdin: os.Stdin, Stdout: p.stdout,
			Progress: func(task string, done, total int64) {
				p.screen.Progress(terminal.Step{Phase: task, Done: done, Total: total})
			},
		}
		ctx := cmd.Context()
		result := make(chan error, 1)
		go func() { result <- guard(func() error { return action(ctx, env, args) }) }()
		select {
		case err := <-result:
			return err
		case <-ctx.Done():
		}
		select {
		case err := <-result:
			return err
		case <-time.After(actionGrace):
			return ctx.Err()
		}
	}
}
