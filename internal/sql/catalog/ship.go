package catalog

import (
	"cmp"
	"strings"

	"github.com/mrbatch/mrbatch/internal/format/parquet"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

// A Description is all that the task of a cluster must know to scan a table as the submitting process would.
type Description struct {
	Ref       plan.TableRef
	Key, Name string
	Paths     []string
	Columns   []describedColumn

	JSON, Whole, AllKeys, Starred bool
	DecodingLimit, FooterSize     int64
}

type describedColumn struct {
	Name, Key                        string
	Hidden, InFile, InPath, Surveyed bool
	Shape                            describedShape
	Stated, Stored                   *types.Type
	Demand                           parquet.Demand
}

type describedShape struct {
	Key          string // of a field
	Kind         kind
	Whole, Scale int
	Element      *describedShape
	Fields       []describedShape
}

func (s *shape) described(key string) describedShape {
	d := describedShape{Key: key, Kind: s.kind, Whole: s.whole, Scale: s.scale}
	if s.element != nil {
		d.Element = new(s.element.described(""))
	}
	for _, f := range s.fields {
		d.Fields = append(d.Fields, f.described(f.key))
	}
	return d
}

func (d *describedShape) shape() shape {
	s := shape{kind: d.Kind, whole: d.Whole, scale: d.Scale}
	if d.Element != nil {
		s.element = new(d.Element.shape())
	}
	for _, f := range d.Fields {
		s.fields = append(s.fields, &field{f.Key, f.shape()})
	}
	return s
}

// Describe returns the tables in the order of their ids.
func (c *Catalog) Describe() (list []Description) {
	for _, t := range c.tables {
		d := Description{Ref: t.ref, Key: t.key, Name: t.name, Paths: t.paths, JSON: t.json, Whole: t.whole, AllKeys: t.allKeys, Starred: t.starred}
		d.DecodingLimit, d.FooterSize = t.decodingLimit, t.footerSize
		for _, c := range t.columns {
			d.Columns = append(d.Columns, describedColumn{c.name, c.key, c.hidden, c.inFile, c.inPath, c.surveyed, c.shape.described(""), c.stated, c.stored, c.demand})
		}
		list = append(list, d)
	}
	return list
}

// Restore gives an empty catalog the tables of another, which made p. It reads none of their files.
func (c *Catalog) Restore(list []Description, p *plan.Plan) (err error) {
	for _, d := range list {
		t := &fileTable{
			reading: reading{Options: c.sources.Options}, key: d.Key, name: d.Name, byKey: map[string]*column{}, byName: map[string]*column{},
			json: d.JSON, whole: d.Whole, allKeys: d.AllKeys, starred: d.Starred, decodingLimit: d.DecodingLimit, footerSize: d.FooterSize,
		}
		t.files, err = c.list(d.Paths)
		if err := cmp.Or(err, t.configure(d.Ref)); err != nil {
			return err
		}
		for _, d := range d.Columns {
			col := &column{
				name: d.Name, key: d.Key, hidden: d.Hidden, inFile: d.InFile, inPath: d.InPath, surveyed: d.Surveyed,
				shape: d.Shape.shape(), stated: d.Stated, stored: d.Stored, demand: d.Demand,
			}
			t.columns, t.byKey[d.Key], t.byName[strings.ToLower(d.Name)] = append(t.columns, col), col, col
		}
		c.tables = append(c.tables, t)
	}
	return c.reserveForParquet(p)
}

// Pack returns m as bytes. Its Table is quoted text, which has no NUL.
func (m *Misfit) Pack() []byte { return []byte(m.Table + "\x00" + m.Advice + "\x00" + m.problem) }

// UnpackMisfit undoes [Misfit.Pack].
func UnpackMisfit(data []byte) error {
	table, rest, _ := strings.Cut(string(data), "\x00")
	advice, problem, _ := strings.Cut(rest, "\x00")
	return &Misfit{Table: table, problem: problem, Advice: advice}
}
