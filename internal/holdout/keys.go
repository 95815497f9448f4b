// Package holdout keeps the rows that measure a net apart from those that it learns from.
package holdout

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/netc/netc/internal/chrono"
	"github.com/netc/netc/internal/data"
	"github.com/netc/netc/ir"
)

// Keys is the time and the group of each row. Either is nil unless the net's train statement names it.
type Keys struct{ Times, Groups []int64 }

// IsEmpty reports whether nothing ties the rows together, so that any of them may be held out.
func (k Keys) IsEmpty() bool { return k.Times == nil && k.Groups == nil }

// Digest differs between keys that differ.
func (k Keys) Digest() string {
	hash := sha256.New()
	for _, values := range [][]int64{{int64(len(k.Times))}, k.Times, k.Groups} {
		_ = binary.Write(hash, binary.LittleEndian, values) // a hash never fails
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

func (k Keys) pick(rows []int32) Keys { return Keys{pick(k.Times, rows), pick(k.Groups, rows)} }

func pick(values []int64, rows []int32) []int64 {
	if values == nil {
		return nil
	}
	picked := make([]int64, len(rows))
	for i, row := range rows {
		picked[i] = values[row]
	}
	return picked
}

// Collector gathers Keys while the data are read. The zero Collector gathers none.
type Collector struct {
	times   []*chrono.Column
	groups  []int64
	numbers map[string]int64 // of the groups: the first row of each
}

// Ask adds the columns that a train statement names, if there is one, to what is needed of each row.
func (c *Collector) Ask(need *data.Need, training *ir.Training) {
	if training == nil {
		return
	}
	for _, name := range training.Time {
		column := &chrono.Column{Name: name}
		c.times = append(c.times, column)
		need.Keys = append(need.Keys, data.Key{Name: name, Purpose: "the time", Add: column.Add})
	}
	if training.Group != "" {
		c.numbers = map[string]int64{}
		need.Keys = append(need.Keys, data.Key{Name: training.Group, Purpose: "the group", Add: c.addGroup})
	}
}

// addGroup compares cells as classes are compared. A row that has none is a group of its own.
func (c *Collector) addGroup(cell string) error {
	name := data.Fold(cell)
	number, isKnown := c.numbers[name]
	if !isKnown || data.IsMissing(cell) {
		number = int64(len(c.groups))
		c.numbers[strings.Clone(name)] = number
	}
	c.groups = append(c.groups, number)
	return nil
}

// Keys returns those of all the rows that have been read.
func (c *Collector) Keys() (Keys, error) {
	if c.times == nil {
		return Keys{Groups: c.groups}, nil
	}
	times, err := chrono.Ranks(c.times)
	return Keys{times, c.groups}, err
}
