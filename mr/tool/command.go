package tool

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/mr"
)

// A Command is a job, an action that is not a job, or a group of commands.
// Exactly one of Define, DefineAction and Commands is set.
type Command struct {
	Name     string
	Args     string // the arguments in the usage line; a job's default is "[INPUT...]"
	Summary  string // one line, for the list of commands
	Help     string // what the command does, in lines of up to 80 characters
	Examples string // command lines and # comments, with which the help opens

	// Define declares a job's own flags and returns the function that builds
	// its stages once they are parsed. A name or letter declared here hides the
	// shared flag of that name or letter, -h included. Every command's Define is
	// called at each start, so it should do nothing else.
	Define func(flags *pflag.FlagSet) Build

	// DefineAction is Define for a command that runs no stages. Of the shared
	// flags it gets only -q.
	DefineAction func(flags *pflag.FlagSet) Action

	// Commands are the members of a group. The next argument names one.
	Commands []Command

	// FlagAliases gives flags more long names: {"parallel": "workers"}.
	FlagAliases map[string]string

	// Rewrite, if set, translates the arguments that follow the command's name
	// before they are parsed, for a command that has another program's syntax.
	Rewrite func(args []string) ([]string, error)

	// Finish, if set, is called once after a job's Build has been, with how the
	// run went, and returns the error to report. It is the place to clean up, to
	// warn of what the counters show, or to choose the status with an [ExitError].
	Finish func(stats mr.Stats, err error) error
}

// Build makes a job's stages. cfg holds the shared flags, with args as its
// Inputs, and Build may adjust it. The stages must follow from the command line
// alone, because every task on a cluster builds them again.
type Build func(cfg *mr.Config, args []string) ([]mr.Stage, error)

// An Action is the work of a command that is not a job. It should return soon
// after ctx is cancelled, which a signal does.
type Action func(ctx context.Context, env *Env, args []string) error

// Env is what an [Action] has of its process.
type Env struct {
	Stdin io.Reader
	// Stdout is not buffered. If its reader goes away, the command ends quietly.
	Stdout io.Writer
	// Progress shows, on a terminal, how many bytes of a task are done. total is
	// negative if unknown. It is cheap enough to call for every buffer copied.
	Progress func(task string, done, total int64)
}

// An ExitError chooses the exit status, from anywhere in an error's chain.
type ExitError struct {
	Status int
	Err    error // nil prints nothing
}

func (e *ExitError) Error() string {
	if e.Err == nil {
		return fmt.Sprintf("exit status %d", e.Status)
	}
	return e.Err.Error()
}

func (e *ExitError) Unwrap() error { return e.Err }

// Usagef returns an error for a command line that is wrong, which exits with status 2.
func Usagef(format string, args ...any) error {
	return &ExitError{Status: statusUsage, Err: fmt.Errorf(format, args...)}
}
