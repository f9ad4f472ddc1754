package catalog

import (
	"cmp"
	"fmt"
	"iter"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/format/cells"
	"github.com/mrbatch/mrbatch/internal/format/parquet"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/storage"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
)

// maxColumns bounds a table, whose JSON records could bring new names without end.
const maxColumns = 1 << 14

// A fileTable is the files of one reference, and what is known of their columns.
type fileTable struct {
	reading
	ref       plan.TableRef
	key, name string
	paths     []string
	files     *input.Listing

	columns []*column
	byKey   map[string]*column
	byName  map[string]*column // in lower case
	json    bool               // some file is
	whole   bool               // every value has been seen
	allKeys bool               // every JSON name has been seen
	starred bool               // the query takes whatever columns there are
	figures
	decodingLimit int64 // the engine's default for Parquet, or 0 if no file is
	footerSize    int64 // the most that one of those files' takes in memory
}

type column struct {
	name, key string // as the query and as the files spell it
	hidden    bool
	inFile    bool // some file has it
	inPath    bool // it is filename, or a folder's key
	shape     shape
	stated    *types.Type
	stored    *types.Type // that holds its values in the Parquet files
	surveyed  bool
	demand    parquet.Demand
	statistics
}

func (t *fileTable) find(name string) *column {
	return cmp.Or(t.byKey[name], t.byName[strings.ToLower(name)])
}

// add adds a column, under another name if one differs from it only in case.
func (t *fileTable) add(key string) *column {
	if t.byKey == nil {
		t.byKey, t.byName = map[string]*column{}, map[string]*column{}
	}
	key = strings.Clone(key)
	c := &column{name: freeName(cmp.Or(key, "c"+strconv.Itoa(len(t.columns)+1)), func(name string) bool { return t.byName[name] != nil }), key: key}
	t.columns, t.byKey[key], t.byName[strings.ToLower(c.name)] = append(t.columns, c), c, c
	return c
}

// freeName adds a number to a name if that is taken, in lower case.
func freeName(name string, taken func(string) bool) string {
	free := name
	for n := 1; taken(strings.ToLower(free)); n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	return free
}

func (t *fileTable) typeOf(c *column) types.Type {
	switch {
	case c.stated != nil:
		return *c.stated
	case t.allText:
		return types.Varchar.Type()
	case c.stored != nil && c.shape.kind == unknown:
		return *c.stored
	case c.stored != nil:
		return unionType(*c.stored, c.shape.sqlType())
	}
	return c.shape.sqlType()
}

// open reports whether a record may have a name that is not yet a column.
func (t *fileTable) open() bool { return t.json && !t.allKeys && !t.onlyStated }

// describe tells the binder of the table. A phantom is one more column, which stands for those not yet seen.
func (t *fileTable) describe(id int, phantom bool) *plan.Table {
	// The columns of paths come last, though a survey may have found others after them.
	place := func(c *column) int {
		if c.inPath && !c.inFile {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(t.columns, func(a, b *column) int { return place(a) - place(b) })
	described := &plan.Table{ID: id, Name: t.name, Rows: t.rows(), Bytes: t.bytes + t.storedBytes, Columnar: t.storedBytes > t.bytes, Once: t.files.HasPipe()}
	for _, c := range t.columns {
		column := plan.TableColumn{Name: c.name, Type: t.typeOf(c), Hidden: c.hidden || t.onlyStated && c.stated == nil && !c.inPath}
		if c.stated == nil && c.shape.kind == textual {
			column.WhyText = c.shape.example
		}
		c.estimate(&column, &t.figures)
		described.Columns = append(described.Columns, column)
	}
	if phantom && t.open() {
		described.Columns = append(described.Columns, plan.TableColumn{Name: "\x00", Type: types.Varchar.Type()})
	}
	return described
}

// cellSource is the framing of a file in package table, which keeps these methods out of its API.
type cellSource interface {
	mr.Framing
	CellLayout() cells.Layout
	PickCells(head []byte, picks []cells.Pick, where []table.Condition) (mr.Framing, error)
	CellBatches(in *mr.Input, b *cells.Batch) iter.Seq[*cells.Batch]
	SampleCells(text []byte, b *cells.Batch) iter.Seq[*cells.Batch]
}

// A file is one file's framing, and the columns that are read from it.
type file struct {
	cellSource
	layout cells.Layout
	names  []string // of its columns, with no two alike
	places []int    // of each wanted column among a batch's, or -1
}

// learn tells a file's format and columns.
func (t *fileTable) learn(f input.File, head []byte) (*file, error) {
	if t.lines {
		lines := lineSource{mr.Lines}
		return &file{cellSource: lines, layout: lines.CellLayout(), names: []string{"line"}}, nil
	}
	frame := func(header table.HeaderRule) (cellSource, error) {
		bare := &table.Table{Options: t.Options, Lenient: t.padded}
		bare.Header, bare.Where = header, nil
		framing, err := bare.Frame(mr.File(f), head)
		if err != nil {
			return nil, err
		}
		return framing.(cellSource), nil
	}
	source, err := frame(cmp.Or(t.Header, table.LikelyHeader))
	if err == nil && source.CellLayout().MayHaveHeader {
		source, err = frame(table.WithHeader)
	}
	if err != nil {
		return nil, err
	}
	learnt := &file{cellSource: source, layout: source.CellLayout()}
	if learnt.layout.JSON {
		return learnt, nil
	}
	if width := learnt.layout.Width; t.onlyStated && width > 0 && width != len(t.stated) {
		return nil, fmt.Errorf("%s: it has %d columns, but the option columns names %d", f.Name, width, len(t.stated))
	}
	taken := map[string]bool{}
	for i := range learnt.layout.Width {
		name := "c" + strconv.Itoa(i+1)
		if t.onlyStated {
			name = t.stated[i].Name
		} else if i < len(learnt.layout.Names) {
			name = cmp.Or(learnt.layout.Names[i], name)
		}
		name = freeName(name, func(name string) bool { return taken[name] })
		learnt.names, taken[strings.ToLower(name)] = append(learnt.names, name), true
	}
	learnt.names = append(learnt.names, learnt.layout.Others...)
	return learnt, nil
}

// pick chooses those of the wanted columns that the file has.
func (t *fileTable) pick(f *file, head []byte, wanted []*column) error {
	positions := map[*column]int{}
	for i, name := range slices.Backward(f.names) {
		positions[t.find(name)] = i
	}
	var picks []cells.Pick
	for _, c := range wanted {
		place := -1
		if position, has := positions[c]; has {
			place, picks = len(picks), append(picks, cells.Pick{Position: position, Name: f.names[position]})
		} else if f.layout.JSON && (c.inFile || !c.inPath) {
			place, picks = len(picks), append(picks, cells.Pick{Name: c.key})
		}
		f.places = append(f.places, place)
	}
	framing, err := f.PickCells(head, picks, t.Where)
	if err == nil {
		f.cellSource = framing.(cellSource)
	}
	return err
}

// frame returns the FrameFunc that reads these columns.
func (t *fileTable) frame(wanted []*column) input.FrameFunc {
	return func(f input.File, head []byte) (input.Framing, error) {
		if f.Parquet != nil {
			return t.frameParquet(f)
		}
		learnt, err := t.learn(f, head)
		if err != nil {
			return nil, err
		}
		return learnt, t.pick(learnt, head, wanted)
	}
}

const filenameColumn = "filename"

// folders yields the keys and values of the key=value folders of a path, from the outermost.
func (t *fileTable) folders(path string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		if t.noFolders || !strings.Contains(path, "=") {
			return
		}
		parts := strings.Split(filepath.ToSlash(path), "/")
		for _, part := range parts[:len(parts)-1] {
			key, value, ok := strings.Cut(part, "=")
			switch value {
			case storage.NullFolder:
				value = ""
			case "":
				value = cells.Empty()
			}
			if ok && key != "" && !yield(unescape(key), unescape(value)) {
				return
			}
		}
	}
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// pathCell returns the cell that a file's path gives a column.
func (t *fileTable) pathCell(c *column, path string) (cell string) {
	if c.inPath && c.key == filenameColumn && !c.inFile {
		cell = path
	}
	for key, value := range t.folders(path) {
		if t.find(key) == c {
			cell = value
		}
	}
	return cell
}

// pathValue returns the value of a column in a file that lacks it.
func (t *fileTable) pathValue(c *column, converter *converter, path string) (types.Value, error) {
	cell := t.pathCell(c, path)
	converter.cellReader = plainReader()
	value, ok := converter.value(cell)
	if !ok {
		return value, fmt.Errorf("its folder's %s, %q, is not a %s", c.name, cell, converter.to)
	}
	return value, nil
}

// addPathColumns adds the columns that the folders and the names of the files give.
func (t *fileTable) addPathColumns() {
	for i := range t.files.Len() {
		for key, value := range t.folders(t.files.File(i).Name) {
			c := t.find(key)
			if c == nil {
				c = t.add(key)
			}
			c.inPath = true
			c.shape.see(plainReader().read(value))
		}
	}
	if t.find(filenameColumn) == nil {
		c := t.add(filenameColumn)
		c.inPath, c.hidden, c.shape.kind = true, !t.showFilename, textual
	}
}
