package sample

import (
	"errors"
	"fmt"
	"slices"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/table"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/column"
	"github.com/auron/auron/sketch/key"
	"github.com/auron/auron/sketch/spill"
)

// longValue is the mean length in bytes above which values are taken for content, and not for keys.
const longValue = 256

// spillFrom is the most bytes of packed chunks that a survey keeps in memory.
var spillFrom = 8 << 20

const unreadable = "cannot be read: "

// survey finds the keys of a plan that was given none, as the footers are read.
type survey struct {
	candidates []*candidate
	known      map[string]bool // the candidates' paths
	// forms are the ways in which files hold the candidates, by layoutIdentity, and met has them in order.
	forms map[uint64]*fileForm
	met   []*fileForm
	spill spill.File
	held  int // bytes of chunks that are not in the spill

	// Once the keys are chosen:
	chosen []*candidate // one for each key
	shared int          // how many of the plan's first columns are those that filter or delete rows
}

// candidate is a column that may be a key.
type candidate struct {
	scanColumn
	reason string // why it is left out, if it is
	chunks chunkList
}

// fileForm is a schema, with the first file that has it.
type fileForm struct {
	file   *table.File
	schema *parquet.Schema
	leaves []*parquet.Leaf // of the candidates known when it was met
}

// newSurvey starts with the columns that are known before any footer is read.
func (s *schema) newSurvey() *survey {
	v := &survey{known: map[string]bool{}, forms: map[uint64]*fileForm{}}
	if s.declared == nil {
		for i, p := range s.table.Partitions {
			v.add(s.partitionColumn(column.Path{p.Name}, i))
		}
		return v
	}
	eachColumn(nil, s.files[0].Fields, func(_ column.Path, n *parquet.Node) {
		f := s.declared[n]
		c := v.add(s.fieldColumn(f))
		if c.reason = f.Refusal; c.reason == "" {
			c.reason = nestedReason(n)
		}
	})
	return v
}

func (v *survey) add(c *scanColumn) *candidate {
	v.known[c.path.String()] = true
	v.candidates = append(v.candidates, &candidate{scanColumn: *c})
	return v.candidates[len(v.candidates)-1]
}

func nestedReason(n *parquet.Node) string {
	switch {
	case n.Shape == parquet.Scalar && !n.Repeated:
		return ""
	case isVariant(n):
		return "is a variant"
	}
	return "is " + shapeName(n)
}

// form returns each candidate's leaf in a file, and takes in the file's new columns.
func (v *survey) form(s *schema, f *table.File, file *parquet.Schema) *fileForm {
	identity := layoutIdentity(f, file)
	if v.forms[identity] != nil {
		return v.forms[identity]
	}
	if s.declared == nil {
		v.discover(s, file)
	}
	form := &fileForm{new(*f), file, make([]*parquet.Leaf, len(v.candidates))}
	for i, c := range v.candidates {
		form.leaves[i] = c.leafIn(s, form)
	}
	v.forms[identity], v.met = form, append(v.met, form)
	return form
}

// discover adds the columns of a file that no candidate stands for.
func (v *survey) discover(s *schema, file *parquet.Schema) {
	taken := map[*parquet.Node]bool{}
	for _, c := range v.candidates {
		node, _, _ := s.finder.find(file, c.path)
		taken[node] = true
	}
	eachColumn(nil, file.Fields, func(path column.Path, n *parquet.Node) {
		if taken[n] || v.known[path.String()] {
			return
		}
		c := v.add(&scanColumn{path: path, partition: -1})
		c.reason = nestedReason(n)
		for _, earlier := range v.met {
			if c.leafIn(s, earlier) != nil {
				c.reason = "differs only in case from another column, and " + earlier.file.Name() + " has just one of them"
			}
		}
	})
}

// leafIn is bind, but leaves the column out where that would fail.
func (c *candidate) leafIn(s *schema, form *fileForm) *parquet.Leaf {
	if c.reason != "" || partitionValue(form.file, c.partition) != nil {
		return nil
	}
	leaf, err := c.bind(s.finder, form.file, form.schema)
	if err != nil {
		c.reason = unreadable + err.Error()
	} else if c.partition < 0 && !c.path.LooksLikeID() { // pandas stores an id that has NULLs as a double
		switch {
		case c.typ.IsFloat():
			c.reason = "is a floating-point number"
		case c.typ.Scale > 0:
			c.reason = "is a decimal with a fraction"
		}
	}
	return leaf
}

// addGroup keeps the candidates' chunks of a row group. A column that is not supported is no error.
func (v *survey) addGroup(g *rowGroup, footer *parquet.Footer, form *fileForm) error {
	for i, leaf := range form.leaves {
		c := v.candidates[i]
		if leaf == nil || c.reason != "" {
			continue
		}
		switch chunk, err := readChunk(footer, g.index, leaf); {
		case errors.Is(err, parquet.ErrUnsupported):
			c.reason = unreadable + g.file.Name() + ": " + err.Error()
		case err != nil:
			return chunkFailure(g, c.spelled, err)
		default:
			v.held += c.chunks.add(g.number, chunk)
		}
	}
	if v.held <= spillFrom {
		return nil
	}
	for _, c := range v.candidates {
		if err := c.chunks.moveTo(&v.spill); err != nil {
			return err
		}
	}
	v.held = 0
	return nil
}

// settle leaves a column out for what all of the footers together show.
func (c *candidate) settle(hasRows bool) {
	switch l := &c.chunks; {
	case c.reason != "", c.partition >= 0, c.field != nil && c.field.Default != nil:
	case c.typ.Kind == key.Void, l.present == 0 && hasRows:
		c.reason = "holds only NULLs"
	case c.typ.IsBytes() && l.meanBytes() > longValue:
		c.reason = fmt.Sprintf("has values of over %d bytes on average", longValue)
	}
}

// chooseKeys makes a key of each candidate that is left. Their chunks stay packed until a part needs them.
func (p *Plan) chooseKeys() error {
	v := p.survey
	v.shared, v.forms, v.met = len(p.columns), nil, nil
	for _, c := range v.candidates {
		if c.settle(p.groupsMet > 0); c.reason != "" {
			c.chunks = chunkList{}
		} else {
			v.chosen = append(v.chosen, c)
		}
	}
	return p.takeChosen()
}

func (p *Plan) takeChosen() error {
	v := p.survey
	p.keys, p.keyColumns, p.columns = nil, nil, slices.Clip(p.columns[:v.shared])
	for _, c := range v.chosen {
		p.keys, p.keyColumns = append(p.keys, []column.Path{c.path}), append(p.keyColumns, []int{len(p.columns)})
		p.columns = append(p.columns, &c.scanColumn)
	}
	switch {
	case len(v.candidates) == 0:
		return fmt.Errorf("%s: the table has no columns", p.table.Path)
	case len(v.chosen) == 0:
		first := v.candidates[0]
		return fmt.Errorf("%s: no column is a plausible key, so name one: %s %s", p.table.Path, first.path, first.reason)
	}
	return nil
}

// leaveOut drops the keys that could not be read. If that is all of them, the fault is the table's.
func (p *Plan) leaveOut(refusals map[int]error) error {
	v := p.survey
	if len(refusals) == len(v.chosen) {
		return refusals[0]
	}
	for k, err := range refusals {
		v.chosen[k].reason = unreadable + err.Error()
	}
	v.chosen = slices.DeleteFunc(v.chosen, func(c *candidate) bool { return c.reason != "" })
	return p.takeChosen()
}

// IsSurvey reports whether the plan chose its keys.
func (p *Plan) IsSurvey() bool { return p.survey != nil }

// Survey names the columns that the plan left out when it chose its keys. It is nil if the keys were given.
func (p *Plan) Survey() *sketch.Survey {
	if p.survey == nil {
		return nil
	}
	s := new(sketch.Survey)
	for _, c := range p.survey.candidates {
		if c.reason != "" {
			s.LeftOut = append(s.LeftOut, sketch.LeftOut{Column: c.path.String(), Reason: c.reason})
		}
	}
	return s
}

// unpack gives a part of a surveyed plan the columns and chunks of some keys, and no others.
func (v *survey) unpack(part *Plan, keys []int) error {
	shared, all := v.shared, part.groups
	part.survey, part.columns, part.groups = nil, part.columns[:shared:shared], new(groupList)
	readers := make([]func(*rowGroup) (chunk, error), len(keys))
	for i, k := range keys {
		c := v.chosen[k]
		part.columns, part.keyColumns[i] = append(part.columns, &c.scanColumn), []int{shared + i}
		readers[i] = c.chunks.reader(&v.spill, &c.scanColumn)
	}
	return all.Each(func(without *rowGroup) (err error) {
		g := *without
		g.chunks = make([]chunk, shared+len(keys))
		copy(g.chunks, without.chunks)
		for i, read := range readers {
			if g.chunks[shared+i], err = read(&g); err != nil {
				return err
			}
		}
		part.widenStats(&g, shared)
		part.groups.add(g)
		return nil
	})
}
