package tool

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/mrbatch/mrbatch/internal/engine/files"
	"github.com/mrbatch/mrbatch/internal/sys/disk"
	"github.com/mrbatch/mrbatch/mr"
)

// A runFile describes a run, and is written after it, however it ended.
type runFile struct {
	flag, path string
	// openings are the ways in which a file of its kind starts.
	openings []string
	write    func(io.Writer) error
	remote   *remoteFile // or nil
}

// claimFiles makes the run's outputs known, and refuses before the work one that
// would replace data or another output.
func claimFiles(set *files.Set, reports []runFile, cfg mr.Config) error {
	if err := checkNoKeys(); err != nil {
		return err
	}
	if err := set.ClaimResults(cfg.Output, cfg.OutputDir, cfg.Rejects, cfg.Stdout); err != nil {
		return err
	}
	for _, f := range reports {
		claim := files.Output{Role: f.flag, Kind: files.Report, Path: f.path}
		if stream := f.stream(); stream != nil {
			claim.Kind, claim.Path = files.Stream, ""
			claim.Info, _ = stream.Stat()
		}
		if err := set.Claim(claim); err != nil {
			return err
		}
	}
	if len(reports) == 0 {
		return nil
	}
	// Reports are written even if the run ends before it has listed its input.
	inputs := cfg.Inputs
	if len(inputs) == 0 {
		inputs = []string{"-"}
	}
	for _, name := range inputs {
		info, err := os.Stat(name)
		if name == "-" {
			name = "standard input"
			info, err = os.Stdin.Stat()
		}
		if err != nil && remoteFileAt(name, cfg) == nil {
			continue
		}
		if _, _, err := set.Check(files.Input{Name: name, Info: info}); err != nil {
			return err
		}
	}
	for _, f := range reports {
		if err := f.checkKind(); err != nil {
			return err
		}
	}
	return nil
}

// openingSize is how much of a file shows its kind.
const openingSize = 512

// checkKind lets a file be replaced only if it is blank, or an earlier one of its kind.
func (f runFile) checkKind() error {
	if f.remote != nil {
		return f.checkOpening(f.remote.start(openingSize))
	}
	info, err := os.Stat(f.path)
	if f.stream() != nil || f.appends() || err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil //nolint:nilerr // writing it will say what is wrong
	}
	file, err := os.Open(f.path)
	if err != nil {
		return f.explain(err)
	}
	defer file.Close()
	return f.checkOpening(file)
}

func (f runFile) checkOpening(file io.Reader) error {
	start := make([]byte, openingSize)
	n, _ := io.ReadFull(file, start)
	blank := n < len(start) && len(bytes.TrimSpace(start[:n])) == 0
	if !blank && !slices.ContainsFunc(f.openings, func(opening string) bool { return bytes.HasPrefix(start[:n], []byte(opening)) }) {
		return Usagef("%s would replace %s, which it did not write; give the flag a FILE of its own, or remove that one", f.flag, f.path)
	}
	return nil
}

// checkWritable changes nothing.
func (f runFile) checkWritable() error {
	if f.remote != nil {
		return f.explain(f.remote.replace(nil))
	}
	info, _ := os.Stat(f.path)
	if f.stream() != nil || info != nil && info.Mode()&fs.ModeNamedPipe != 0 { // whose reader would take a close for the end
		return nil
	}
	file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return f.explain(err)
	}
	defer file.Close()
	if info == nil {
		// A new file needs a block of the disk. It goes again, or it could be read as input.
		target, _, _ := disk.Resolve(f.path)
		defer os.Remove(target)
		_, err = io.WriteString(file, f.openings[0])
	} else {
		_, err = file.Write(nil) // which a device that is always full refuses
	}
	return f.explain(cmp.Or(err, file.Close()))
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
	case f.write == nil: // a profile, whose library opens it
	case f.path == "-" || isOpenAs(os.Stdout, info):
		return os.Stdout
	case isOpenAs(os.Stderr, info):
		return os.Stderr
	}
	return nil
}

func (f runFile) save() error {
	if f.remote != nil {
		return f.explain(f.remote.replace(f.write))
	}
	if stream := f.stream(); stream != nil {
		return f.explain(f.write(stream))
	}
	file, err := f.create()
	if err != nil {
		return f.explain(err)
	}
	return f.explain(cmp.Or(f.write(file), file.Close()))
}

// appends reports whether f names an open descriptor, whose file is added to and not replaced.
func (f runFile) appends() bool { return f.write != nil && disk.IsInherited(f.path) }

func (f runFile) create() (io.WriteCloser, error) {
	if f.appends() {
		target, _, _ := disk.Resolve(f.path)
		return disk.Append(context.Background(), target)
	}
	return os.Create(f.path)
}

func (f runFile) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s (%s): %w", f.path, f.flag, disk.Cause(err))
}
