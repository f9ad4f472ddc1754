package plan

import (
	"bytes"
	"encoding/gob"
	"slices"
)

// encoded is a plan as gob takes it. Gob would copy what a pointer leads to for
// each node that has it, so tables and shared subplans go by their numbers.
type encoded struct {
	Plan   Plan
	Tables []Table
	// Links has, for each Scan and Read as they are walked, the index of its table or source.
	Links []int
}

func registerNodes() {
	for _, n := range []Node{
		&Scan{}, &Values{}, &Range{}, &Read{}, &Filter{}, &Project{}, &Unnest{}, &Aggregate{}, &Window{}, &Join{}, &Sort{}, &Limit{}, &UnionAll{},
	} {
		gob.Register(n)
	}
}

func (p *Plan) walk(visit func(Node)) {
	for _, root := range p.Roots() {
		Walk(*root, visit)
	}
}

// link gives each Scan its table, and each Read its source.
func (p *Plan) link(tables []*Table, links []int) {
	p.walk(func(n Node) {
		switch n := n.(type) {
		case *Scan:
			n.Table, links = tables[links[0]], links[1:]
		case *Read:
			n.Source, links = p.Shared[links[0]], links[1:]
		}
	})
}

// Encode returns the plan as bytes, which only this build of the program can
// read. It leaves out the tables' samples. Nothing else may use p meanwhile.
func (p *Plan) Encode() ([]byte, error) {
	registerNodes()
	e := encoded{Plan: *p}
	var tables []*Table
	p.walk(func(n Node) {
		switch n := n.(type) {
		case *Scan:
			if !slices.Contains(tables, n.Table) {
				tables = append(tables, n.Table)
			}
			e.Links, n.Table = append(e.Links, slices.Index(tables, n.Table)), nil
		case *Read:
			e.Links, n.Source = append(e.Links, slices.Index(p.Shared, n.Source)), nil
		}
	})
	defer p.link(tables, e.Links)
	for _, t := range tables {
		bare := *t
		bare.Columns = slices.Clone(t.Columns)
		for i := range bare.Columns {
			bare.Columns[i].Sample = nil
		}
		e.Tables = append(e.Tables, bare)
	}
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(e)
	return data.Bytes(), err
}

// Decode undoes [Plan.Encode].
func Decode(data []byte) (*Plan, error) {
	registerNodes()
	var e encoded
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&e); err != nil {
		return nil, err
	}
	var tables []*Table
	for i := range e.Tables {
		tables = append(tables, &e.Tables[i])
	}
	e.Plan.link(tables, e.Links)
	return &e.Plan, e.Plan.Check()
}
