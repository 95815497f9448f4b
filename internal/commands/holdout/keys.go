// Package holdout keeps the rows that measure a net apart from those that it learns from.
package holdout

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/internal/input/data/chrono"
	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
)

// Keys is the time and the group of each row. Either is nil unless the net's train statement names it.
type Keys struct {
	Times, Groups []int64
	Horizon       int // how many times later than a row its targets are
}

// isEmpty reports whether nothing ties the rows together, so that any of them may be held out.
func (k Keys) isEmpty() bool { return k.Times == nil && k.Groups == nil }

// Digest differs between keys that differ.
func (k Keys) Digest() string {
	hash := sha256.New()
	for _, values := range [][]int64{{int64(len(k.Times))}, k.Times, k.Groups} {
		_ = binary.Write(hash, binary.LittleEndian, values) // a hash never fails
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

func (k Keys) pick(rows []int32) Keys {
	return Keys{pick(k.Times, rows), pick(k.Groups, rows), k.Horizon}
}

func pick(values []int64, rows []int32) []int64 {
	if values == nil {
		return nil
	}
	return ints.Pick(values, rows)
}

// Collector gathers Keys while the data are read.
type Collector struct {
	model   *ir.Model
	times   []*chrono.Column
	groups  []int64
	numbers map[string]int64 // of the groups: the first row of each
}

// Collect returns the columns that a train statement names, and the collector that a reader of those will feed.
func Collect(model *ir.Model) (columns []data.Key, c *Collector) {
	training := model.Training
	c = &Collector{model: model, numbers: map[string]int64{}}
	for _, name := range training.Time {
		column := &chrono.Column{Name: name}
		c.times = append(c.times, column)
		columns = append(columns, data.Key{Name: name, Purpose: "the train statement names as the time of each row", Add: column.Add})
	}
	if training.Group != "" {
		columns = append(columns, data.Key{Name: training.Group, Purpose: "the train statement names as the group of each row", Add: c.addGroup})
	}
	return columns, c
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

// Keys returns those of all the rows that have been read, which are so many.
func (c *Collector) Keys(rows int) (keys Keys, err error) {
	keys.Groups = c.groups
	if c.times != nil {
		keys.Times, err = chrono.Ranks(c.times)
	}
	if !c.model.IsOverSeries() {
		return keys, err
	}
	// A forecast is for the future of the series that it knows, so those are not held out whole.
	if c.times == nil {
		keys.Times = placesInGroups(c.groups, rows)
	}
	return Keys{Times: keys.Times, Horizon: c.model.Horizon()}, err
}

// placesInGroups counts back from the last row of each group. Without groups, all rows are of one.
func placesInGroups(groups []int64, rows int) []int64 {
	if groups == nil {
		groups = make([]int64, rows)
	}
	places := make([]int64, rows)
	later := map[int64]int64{}
	for row, group := range slices.Backward(groups) {
		places[row] = -later[group]
		later[group]++
	}
	return places
}
