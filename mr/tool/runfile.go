package tool

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/mrbatch/mrbatch/internal/sys/disk"
	"github.com/mrbatch/mrbatch/mr"
)

// A runFile describes a run, and is written after it, however it ended.
type runFile struct {
	flag, path string
	write      func(io.Writer) error
}

// checkRunFiles refuses, before the work, a file that cannot be written or would replace another.
func checkRunFiles(files []runFile, cfg mr.Config) error {
	taken := []string{cfg.Output, cfg.Rejects}
	for _, file := range files {
		info, err := os.Stat(file.path)
		if file.stream() != nil || err == nil && !info.Mode().IsRegular() && !info.IsDir() {
			continue
		}
		same := func(path string) bool { return disk.SameFile(file.path, path) }
		if slices.ContainsFunc(taken, same) || slices.ContainsFunc(cfg.Inputs, same) || isOpenAs(os.Stdin, info) {
			return Usagef("%s %s would replace an input or another output", file.flag, file.path)
		}
		taken = append(taken, file.path)

		f, err := os.OpenFile(file.path, os.O_WRONLY|os.O_CREATE, 0o666)
		if err != nil {
			return file.explain(err)
		}
		f.Close()
		if info == nil {
			os.Remove(file.path) // or it could be read as input
		}
	}
	return nil
}

func isOpenAs(file *os.File, info os.FileInfo) bool {
	open, err := file.Stat()
	return err == nil && os.SameFile(open, info)
}

// stream returns stdout or stderr if that is what f names, under whatever name.
// Opening it again would cut off what the run wrote there.
func (f runFile) stream() *os.File {
	info, _ := os.Stat(f.path)
	switch {
	case f.path == "-" || isOpenAs(os.Stdout, info):
		return os.Stdout
	case isOpenAs(os.Stderr, info):
		return os.Stderr
	}
	return nil
}

func (f runFile) save() error {
	if stream := f.stream(); stream != nil {
		return f.explain(f.write(stream))
	}
	file, err := os.Create(f.path)
	if err != nil {
		return f.explain(err)
	}
	return f.explain(cmp.Or(f.write(file), file.Close()))
}

func (f runFile) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s (%s): %w", f.path, f.flag, disk.Cause(err))
}
