// Package shell is "mrbatch fs": commands that list, copy, move and remove files on HDFS and S3.
package shell

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/internal/storage/dfs"
	"github.com/mrbatch/mrbatch/internal/storage/s3"
	"github.com/mrbatch/mrbatch/internal/sys/host"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// Command returns the group of commands.
func Command() tool.Command {
	return tool.Command{
		Name:    "fs",
		Summary: "List, copy, move and remove files on HDFS and S3",
		Help: `A path is s3://BUCKET/KEY, hdfs://HOST:PORT/PATH, or a plain path on the cluster
that HADOOP_CONF_DIR describes; a relative one starts in /user/NAME. A quoted
pattern with * ? or [a-z] stands for the paths that match. HADOOP_USER_NAME sets
the user on HDFS, and AWS_PROFILE or AWS's other variables on S3.`,
		Examples: `mrbatch fs put access.log hdfs://namenode:8020/logs/
mrbatch fs ls /logs s3://bucket/logs/
mrbatch fs cat '/reports/today/part-*'`,
		Commands: []tool.Command{
			{Name: "ls", Args: "[PATH...]", Summary: "List files and directories", DefineAction: defineList,
				Examples: "mrbatch fs ls -R /logs"},
			{Name: "cat", Args: "PATH...", Summary: "Write files to stdout as they are", DefineAction: defineCat,
				Examples: "mrbatch fs cat '/reports/today/part-*'"},
			{Name: "put", Args: "LOCAL... PATH", Summary: "Copy files and directories to HDFS or S3", DefineAction: definePut,
				Help:     "Each copy appears whole or not at all. A LOCAL of - is stdin.",
				Examples: "mrbatch fs put access.log error.log /logs"},
			{Name: "get", Args: "PATH... LOCAL", Summary: "Copy files and directories from HDFS or S3", DefineAction: defineGet,
				Help:     "Each copy appears whole or not at all.",
				Examples: "mrbatch fs get /reports/today ."},
			{Name: "mkdir", Args: "PATH...", Summary: "Make directories", DefineAction: defineMkdir,
				Examples: "mrbatch fs mkdir -p /logs/2024/03"},
			{Name: "mv", Args: "PATH... TARGET", Summary: "Move or rename, never over something else", DefineAction: defineMove,
				Examples: "mrbatch fs mv '/logs/*.gz' /archive"},
			{Name: "rm", Args: "PATH...", Summary: "Remove files and directories", DefineAction: defineRemove,
				Help:     "Where the cluster keeps a trash, they move to /user/NAME/.Trash.",
				Examples: "mrbatch fs rm -r /reports/today"},
		},
	}
}

// A session is one run of a command.
type session struct {
	*tool.Env
	ctx  context.Context
	hdfs dfs.Client
	s3   *s3.Session
}

// action makes a command of run, which needs at least minArgs arguments.
func action(flags *pflag.FlagSet, minArgs int, run func(s *session, args []string) error) tool.Action {
	store := &s3.Client{}
	store.DefineFlags(flags)
	return func(ctx context.Context, env *tool.Env, args []string) error {
		if len(args) < minArgs {
			return tool.Usagef("%s", [...]string{1: "a path is needed", 2: "a source and a target are needed"}[minArgs])
		}
		s := &session{Env: env, ctx: ctx, s3: store.NewSession(host.TempDir())}
		defer s.hdfs.Close()
		defer store.Close()
		defer s.s3.Close()
		return run(s, args)
	}
}

func (s *session) resolve(arg string) (place, error) {
	if strings.HasPrefix(arg, s3.Scheme) {
		path, err := s3.Parse(arg)
		return s3Place{path, s.ctx, s.s3}, err
	}
	path, err := s.hdfs.Resolve(arg)
	return hdfsPlace{path}, err
}

// expand returns the existing paths that the arguments name or match.
func (s *session) expand(args ...string) ([]place, error) {
	var paths []place
	for _, arg := range args {
		pattern, err := s.resolve(arg)
		if err != nil {
			return nil, err
		}
		matches, err := pattern.glob()
		if err != nil {
			return nil, err
		}
		paths = append(paths, matches...)
	}
	return paths, nil
}

// each visits, in name order, the entries of dir and, if deep, all below them.
func (s *session) each(dir place, deep bool, visit func(place, fs.FileInfo) error) error {
	for entry, err := range dir.Entries() {
		if err != nil {
			return err
		}
		path := dir.join(entry.Name())
		err = visit(path, entry)
		if err == nil && deep && entry.IsDir() {
			err = s.each(path, deep, visit)
		}
		if err != nil {
			return err
		}
	}
	return s.ctx.Err()
}

func defineList(flags *pflag.FlagSet) tool.Action {
	deep := flags.BoolP("recursive", "R", false, "list what is in subdirectories too")
	return action(flags, 0, func(s *session, args []string) error {
		if len(args) == 0 {
			args = []string{"."}
		}
		paths, err := s.expand(args...)
		if err != nil {
			return err
		}
		out := bufio.NewWriter(s.Stdout)
		show := func(path place, info fs.FileInfo) error {
			name, owner, group := path.String(), "-", "-"
			if owned, ok := info.(*hdfs.FileInfo); ok {
				owner, group = owned.Owner(), owned.OwnerGroup()
			}
			modified := info.ModTime().UTC().Format(time.RFC3339)
			if info.ModTime().IsZero() { // as for a folder on S3
				modified = fmt.Sprintf("%-*s", len(modified), "-")
			}
			if strings.ContainsFunc(name, func(r rune) bool { return !strconv.IsGraphic(r) }) {
				name = strconv.QuoteToGraphic(name) // a name must not forge a line, or command the terminal
			}
			_, err := fmt.Fprintf(out, "%s %-8s %-10s %12d %s %s\n", info.Mode()&(fs.ModeDir|fs.ModePerm),
				owner, group, info.Size(), modified, name)
			return err
		}
		for _, path := range paths {
			var info fs.FileInfo
			switch info, err = path.Stat(); {
			case err != nil:
			case info.IsDir():
				err = s.each(path, *deep, show)
			default:
				err = show(path, info)
			}
			if err != nil {
				break
			}
		}
		return cmp.Or(out.Flush(), err)
	})
}

func defineMkdir(flags *pflag.FlagSet) tool.Action {
	parents := flags.BoolP("parents", "p", false, "make missing parents too, and accept a directory that exists")
	return action(flags, 1, func(s *session, args []string) error {
		for _, arg := range args {
			path, err := s.resolve(arg)
			if err == nil {
				err = path.mkdir(*parents)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func defineMove(flags *pflag.FlagSet) tool.Action {
	return action(flags, 2, func(s *session, args []string) error {
		sources, err := s.expand(args[:len(args)-1]...)
		if err != nil {
			return err
		}
		placeOf, err := s.remoteTarget(args[len(args)-1], len(sources))
		if err != nil {
			return err
		}
		for _, source := range sources {
			target := placeOf(source.Base())
			if _, err := target.Stat(); err == nil {
				return fmt.Errorf("%s exists; remove it first", target)
			} else if !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			if err := source.moveTo(target); err != nil {
				return err
			}
		}
		return nil
	})
}

// remoteTarget returns where a source of a given name goes: into arg if that is a directory, else to arg.
func (s *session) remoteTarget(arg string, sources int) (func(name string) place, error) {
	target, err := s.resolve(arg)
	if err != nil {
		return nil, err
	}
	if target.holdsAnyName() {
		return target.join, nil
	}
	info, err := target.Stat()
	into, err := goesInto(arg, sources, info, err)
	if into {
		return target.join, nil
	}
	return func(string) place { return target }, err
}

// goesInto reports whether a target, which a Stat has described, is a directory that takes the sources.
func goesInto(target string, sources int, info fs.FileInfo, err error) (bool, error) {
	switch {
	case err == nil && info.IsDir():
		return true, nil
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return false, err
	case sources > 1 || strings.HasSuffix(target, "/"):
		return false, fmt.Errorf("%s is not a directory", target)
	}
	return false, nil
}

func defineRemove(flags *pflag.FlagSet) tool.Action {
	deep := flags.BoolP("recursive", "r", false, "remove directories, with all that they hold")
	force := flags.BoolP("force", "f", false, "accept a path that does not exist")
	skipTrash := flags.Bool("skip-trash", false, "delete at once, even if the cluster keeps a trash")
	return action(flags, 1, func(s *session, args []string) error {
		for _, arg := range args {
			paths, err := s.expand(arg)
			if err != nil && (!*force || !errors.Is(err, fs.ErrNotExist)) {
				return err
			}
			for _, path := range paths {
				switch info, err := path.Stat(); {
				case err != nil:
					return err
				case path.isRoot():
					return fmt.Errorf("%s is the root, which cannot be removed", path)
				case info.IsDir() && !*deep:
					return fmt.Errorf("%s is a directory; -r removes it with all that it holds", path)
				}
				if err := path.remove(*skipTrash); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
