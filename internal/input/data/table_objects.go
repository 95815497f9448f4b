package data

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// member is a value that comes with its name. The elements of a list, at any depth, are numbered in order.
type member struct {
	name    string
	element int // or notListed
	cell    string
}

const notListed = -1

// objectReader is a kind of file whose rows name their own values.
type objectReader interface {
	// next returns a row, and its place in the file; or io.EOF.
	next() (members []member, line int, err error)
}

// mostMembersAhead bounds the rows from which the columns are learnt.
const mostMembersAhead = 1 << 19

// objects lays such rows out as a table. What a row lacks is blank.
type objects struct {
	objectReader
	names   []string
	columns map[member]int // by name and element
}

// newObjectTable is newTable for such a file.
func newObjectTable(r objectReader, find func(lines []string) (layout, error)) (*Table, error) {
	o := &objects{objectReader: r, columns: map[member]int{}}
	first, err := o.survey()
	if err != nil {
		return nil, err
	}
	header := make([]string, len(o.names))
	for i, name := range o.names {
		header[i] = `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
	t := &Table{reader: lookahead{recordReader: o, queue: first}}
	t.layout, err = find([]string{strings.Join(header, ",")})
	return t, err
}

// survey learns the columns from the first rows, and returns those.
func (o *objects) survey() (first []record, err error) {
	var rows [][]member
	for count := 0; count < mostMembersAhead && len(rows)*len(o.names) < mostCellsAhead; {
		members, line, err := o.objectReader.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		for _, m := range members {
			o.addColumn(m)
		}
		rows = append(rows, members)
		first = append(first, record{line: line})
		count += len(members) + 1
	}
	if len(o.names) == 0 {
		return nil, errors.New("the file has no rows with values")
	}
	for i, members := range rows {
		first[i] = o.layOut(members, first[i].line)
	}
	return first, nil
}

func (o *objects) addColumn(m member) {
	m.cell = ""
	if _, isKnown := o.columns[m]; isKnown {
		return
	}
	o.columns[m] = len(o.names)
	if m.element != notListed {
		m.name += "[" + strconv.Itoa(m.element) + "]"
	}
	o.names = append(o.names, m.name)
}

func (o *objects) next() (record, error) {
	members, line, err := o.objectReader.next()
	return o.layOut(members, line), err
}

func (o *objects) layOut(members []member, line int) record {
	r := record{cells: make([]string, len(o.names)), lines: slices.Repeat([]int{line}, len(o.names)), line: line}
	for _, m := range members {
		if column, isKnown := o.columns[member{name: m.name, element: m.element}]; isKnown {
			r.cells[column] = m.cell
		} else if column, isKnown := o.columns[member{name: m.name}]; isKnown && m.element > 0 {
			r.cells[column] = fmt.Sprintf("a list of %d, longer than those above", m.element+1) // an error only if the net reads it
		}
	}
	return r
}
