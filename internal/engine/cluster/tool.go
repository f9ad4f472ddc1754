package cluster

import (
	"context"
	"io"
	"os"
)

// TaskMemory is the environment variable that marks a process as a task, and holds its cap in bytes.
const TaskMemory = "MRBATCH_TASK_MEMORY"

// InTask reports whether this process is a task on a cluster, which has none of the user's files.
func InTask() bool { return os.Getenv(TaskMemory) != "" }

// A Console is what package tool lends to the runner of a cluster.
type Console struct {
	// Say prints a line that is not a warning.
	Say func(message string)
	// Stdout is the process's, whatever a job has put in its place.
	Stdout io.Writer
	// Verbose is -v, and Memory is -S or 0.
	Verbose bool
	Memory  int64
}

type consoleKey struct{}

// WithConsole returns a context that carries console.
func WithConsole(ctx context.Context, console Console) context.Context {
	return context.WithValue(ctx, consoleKey{}, console)
}

// ConsoleOf returns the console that package tool put into the context.
func ConsoleOf(ctx context.Context) Console { return ctx.Value(consoleKey{}).(Console) }
