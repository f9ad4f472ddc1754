// Package catalog makes tables of files, and scans them for a query.
//
// A table's columns are the union of its files', and their types come from a
// sample. A scan checks each value that it converts against its type. If one
// does not fit, the run fails with a [Misfit]; when it is started again, the
// columns in use get their types from a survey of all their values. Parquet
// files state their types, and are sampled only for the order of joins.
package catalog

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/mr/table"
)

const stdinPath = "-"

// Sources say what tables there are besides paths, and how files are read.
type Sources struct {
	Named   map[string][]string // paths, by names in lower case
	Options table.Options
	// Surveyed has the tables in which an earlier attempt found a misfit, by [Misfit.Table].
	Surveyed map[string]bool
}

// Add adds paths to the table of that name.
func (s *Sources) Add(name string, paths ...string) {
	if s.Named == nil {
		s.Named = map[string][]string{}
	}
	name = strings.ToLower(name)
	s.Named[name] = append(s.Named[name], paths...)
}

// Catalog is the tables of one attempt at a query.
type Catalog struct {
	sources  Sources
	setup    *schedule.Setup
	tables   []*fileTable
	listings map[string]*input.Listing
	scanned  map[*input.Listing]bool
	phantom  bool
	// Piped says that some input cannot be read by another attempt.
	Piped bool
}

// New returns a catalog that finds and samples files during a run's setup.
func New(setup *schedule.Setup, sources Sources) *Catalog {
	return &Catalog{sources: sources, setup: setup, listings: map[string]*input.Listing{}, scanned: map[*input.Listing]bool{}}
}

// NameOf returns the name of the table that a path stands for.
func NameOf(file string) string {
	if file == stdinPath {
		return "stdin"
	}
	name, _, _ := strings.Cut(strings.TrimLeft(path.Base(filepath.ToSlash(file)), "."), ".")
	return name
}

func functions() []string {
	return []string{"read_csv", "read_json", "read_parquet", "read_log", "read_lines"}
}

// Names implements [plan.Catalog].
func (c *Catalog) Names() (tables, tableFunctions []string) {
	return append(slices.Sorted(maps.Keys(c.sources.Named)), "stdin"), functions()
}

// Table implements [plan.Catalog].
func (c *Catalog) Table(ref plan.TableRef) (*plan.Table, error) {
	key := fmt.Sprintf("%#v", ref)
	id := slices.IndexFunc(c.tables, func(t *fileTable) bool { return t.key == key })
	if id < 0 {
		t, err := c.open(ref)
		if err != nil {
			return nil, err
		}
		t.key, id = key, len(c.tables)
		c.tables = append(c.tables, t)
	}
	return c.tables[id].describe(id, c.phantom), nil
}

func (c *Catalog) open(ref plan.TableRef) (*fileTable, error) {
	t := &fileTable{ref: ref, name: ref.Name, reading: reading{Options: c.sources.Options}}
	if err := t.configure(ref); err != nil {
		return nil, err
	}
	var err error
	if t.paths, err = c.paths(ref, t); err != nil {
		return nil, err
	}
	if t.files, err = c.list(t.paths); err != nil {
		return nil, err
	}
	if err := c.setup.Sample(t.files, func(q *input.Queue) error { return t.sample(q, int(c.setup.MaxRecord())) }); err != nil {
		return nil, err
	}
	if err := t.checkStated(); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(t.columns, func(c *column) bool { return !c.hidden }) && !t.open() {
		c.setup.Warn(t.name + " is empty, so its only column is c1; the option columns can name others")
		t.add("c1")
	}
	return t, nil
}

// paths finds what a reference names, and names t.
func (c *Catalog) paths(ref plan.TableRef, t *fileTable) (paths []string, err error) {
	patterns, named := c.sources.Named[strings.ToLower(ref.Name)]
	switch {
	case named:
	case strings.EqualFold(ref.Name, "stdin"):
		patterns = []string{stdinPath}
	case ref.Func == "":
		patterns, t.name = []string{ref.Name}, NameOf(ref.Name)
	default:
		if patterns, err = c.pathArguments(ref); err != nil {
			return nil, err
		}
		t.name = NameOf(patterns[0])
	}
	for _, pattern := range patterns {
		found, err := c.setup.Glob(pattern)
		switch {
		case err != nil:
			return nil, err
		case len(found) > 0:
		case strings.ContainsAny(pattern, "*?["):
			return nil, fmt.Errorf("no file matches %s", pattern)
		case !named && ref.Func == "" && !strings.ContainsAny(pattern, "./"):
			return nil, plan.ErrNoTable
		default:
			found = []string{pattern} // whose listing says what is wrong
		}
		paths = append(paths, found...)
	}
	return paths, nil
}

func (c *Catalog) pathArguments(ref plan.TableRef) (paths []string, err error) {
	if len(ref.Args) == 1 {
		paths, err = texts(ref.Args[0])
	}
	if err != nil || len(paths) == 0 {
		return nil, control.ConfigErrorf("%s takes a path, or a list of paths, and then options as NAME = VALUE", ref.Func)
	}
	if named := c.sources.Named[strings.ToLower(paths[0])]; len(paths) == 1 && named != nil {
		return named, nil
	}
	for i, p := range paths {
		if p == "stdin" || p == "/dev/stdin" {
			paths[i] = stdinPath
		}
	}
	return paths, nil
}

// texts returns a VARCHAR, or the elements of a list of them.
func texts(v types.Value) (list []string, err error) {
	switch {
	case v.Null:
	case v.Type.Kind == types.Varchar:
		return []string{v.Str}, nil
	case v.Type.Kind == types.List && v.Type.Elem().Kind == types.Varchar:
		for _, e := range v.Elements() {
			list = append(list, e.Str)
		}
		return list, nil
	}
	return nil, errors.New("give text, or a list of texts")
}

// list lists paths once, however many tables read them.
func (c *Catalog) list(paths []string) (*input.Listing, error) {
	key := strings.Join(paths, "\x00")
	if files := c.listings[key]; files != nil {
		return files, c.setup.Spool(files)
	}
	for other := range c.listings {
		if slices.Contains(paths, stdinPath) && slices.Contains(strings.Split(other, "\x00"), stdinPath) {
			return nil, control.ConfigErrorf("standard input cannot be part of two lists of files; save it in a file")
		}
	}
	files, err := c.setup.List(paths)
	if err != nil {
		return nil, err
	}
	c.listings[key], c.Piped = files, c.Piped || files.HasPipe()
	return files, nil
}
