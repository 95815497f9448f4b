package quantize

import (
	"math"
	"slices"

	"github.com/netc/netc/runtime/safetensors"
)

// This file trades time and size against noise. A cost is a share of the narrowest model's time or size.

// worthDoubling is the outputs' relative error whose removal would be worth a cost of 1.
const worthDoubling = 0.08

// maxPrice is the most that removing all noise is worth, however much there is, by the bits of the type that is asked for.
// It keeps a model of int4, whose error is always large, from turning into one of int8.
var maxPrice = map[int]float64{byteBits: 1, nibbleBits: 0.15}

// grid is a way to round an input.
type grid struct {
	safetensors.Rounding
	scale       float64 // unless it is dynamic
	time, noise float64
}

// width is a way to store a matrix.
type width struct {
	safetensors.Storage
	noise float64
}

// choice is a grid for each input of a group, or for none, and a width for each of its matrices.
type choice struct {
	grids             []grid
	widths            []width
	time, size, noise float64
}

// menu is the ways in which a group may compute, the narrowest first.
type menu struct {
	*group
	grids  [][]grid // nil if the inputs must stay floats
	widths [][]width
}

// choose returns a choice for each of the survey's groups, which has been calibrated.
func (s *survey) choose(to safetensors.StoredType) []choice {
	menus := make([]menu, len(s.groups))
	for i, g := range s.groups {
		menus[i] = g.menu(to)
	}
	choices := make([]choice, len(menus))
	chooseAll := func(r rates) (total choice) {
		for i, m := range menus {
			choices[i] = m.best(r)
			total.add(choices[i])
		}
		return total
	}
	total := chooseAll(rates{time: 1, size: 1})
	r := rates{time: 1 / (total.time + s.otherTime()), size: 1 / total.size}
	// With the worst noise gone, what is left is a larger part of the whole, and may be worth removing too.
	for {
		price := min(1/(worthDoubling*worthDoubling), maxPrice[to.Coding().Bits]/total.noise)
		if !(price > r.noise) {
			return choices
		}
		r.noise = price
		total = chooseAll(r)
	}
}

// rates turn time, size and noise into costs.
type rates struct{ time, size, noise float64 }

func (r rates) cost(c choice) (cost float64) {
	for _, term := range [][2]float64{{r.time, c.time}, {r.size, c.size}, {r.noise, c.noise}} {
		if term[1] != 0 { // a rate may be infinite
			cost += term[0] * term[1]
		}
	}
	return cost
}

// cheapest prefers the first of equals.
func (r rates) cheapest(choices []choice) choice {
	best := choices[0]
	for _, c := range choices[1:] {
		if r.cost(c) < r.cost(best) {
			best = c
		}
	}
	return best
}

func (c *choice) add(part choice) {
	c.grids = append(c.grids, part.grids...)
	c.widths = append(c.widths, part.widths...)
	c.time += part.time
	c.size += part.size
	c.noise += part.noise
}

func (m menu) best(r rates) choice {
	floats := m.bestProducts(r, false)
	if m.grids == nil {
		return floats
	}
	bytes := m.bestProducts(r, true)
	for _, grids := range m.grids {
		var choices []choice
		for _, g := range grids {
			choices = append(choices, choice{grids: []grid{g}, time: g.time, noise: g.noise})
		}
		bytes.add(r.cheapest(choices))
	}
	return r.cheapest([]choice{floats, bytes})
}

// bestProducts chooses the widths, for inputs that are bytes or floats.
func (m menu) bestProducts(r rates, isRounded bool) (total choice) {
	if m.matrices == nil {
		for _, site := range m.inputs[0].sites {
			total.time += productTime(site.User, isRounded, byteTime, 1)
		}
	}
	for i, widths := range m.widths {
		if isRounded && m.matrices[i].takesBytes() {
			widths = slices.DeleteFunc(slices.Clone(widths), func(w width) bool { return w.Type != safetensors.AsInt8 })
		}
		var choices []choice
		for _, w := range widths {
			c := choice{widths: []width{w}, size: float64(sizeOf(&w.Storage)), noise: w.noise}
			for _, site := range m.matrices[i].products {
				c.time += w.time(site.User, isRounded)
			}
			choices = append(choices, c)
		}
		total.add(r.cheapest(choices))
	}
	return total
}

func (g *group) menu(to safetensors.StoredType) menu {
	m := menu{group: g}
	for _, matrix := range g.matrices {
		m.widths = append(m.widths, matrix.widths(to))
	}
	if to != safetensors.AsInt8 || g.matrices != nil && !slices.ContainsFunc(g.matrices, (*matrix).takesBytes) {
		return m
	}
	for _, in := range g.inputs {
		grids := in.grids()
		if grids == nil {
			m.grids = nil
			break
		}
		m.grids = append(m.grids, grids)
	}
	return m
}

// grids returns nil for an input that cannot be rounded.
func (in *input) grids() []grid {
	if in.isShares() {
		if !isMeasured(in.sharesNoise) {
			return nil
		}
		return []grid{{scale: 1.0 / math.MaxUint8, noise: in.sharesNoise}}
	}
	d, ok := distributionOf(in.tensors)
	if !ok {
		return nil
	}
	grids := in.gridsOf(d, safetensors.Rounding{IsSigned: in.isSigned})
	if in.isSigned {
		grids = append(grids, in.gridsOf(d, safetensors.Rounding{IsSigned: true, IsShort: true})...)
	}
	return grids
}

// gridsOf returns the ways to scale the input to some bytes.
func (in *input) gridsOf(d distribution, bytes safetensors.Rounding) []grid {
	grids := []grid{d.static(bytes)}
	grids[0].IsShared = in.isShared
	// The rows of a convolution's input overlap, so a dynamic scale would still be one for the whole tensor.
	if isMeasured(in.rowGain) && !in.isShared {
		grids = append(grids, d.dynamic(bytes, in.rowGain))
	}
	for i, g := range grids {
		grids[i].time = in.time(g.Rounding)
	}
	return grids
}

// widths returns the type that is asked for, and those to fall back on.
func (m *matrix) widths(to safetensors.StoredType) (widths []width) {
	storages := []safetensors.Storage{m.storage(to)}
	switch storages[0].Type.Coding().Bits {
	case nibbleBits:
		storages = append(storages, m.storage(safetensors.AsInt8))
	case byteBits:
		if to == safetensors.AsInt8 && m.products != nil {
			short := storages[0]
			short.IsShort = true
			storages = append(storages, short, m.storage(safetensors.AsFloat16), m.storage(safetensors.AsFloat32))
		}
	}
	unitNoise := m.unitNoise()
	for _, s := range storages {
		w := width{Storage: s}
		if least, greatest := s.Range(); s.Type.IsInteger() {
			w.noise = unitNoise * math.Pow(2/float64(greatest-least), 2)
		}
		widths = append(widths, w)
	}
	return widths
}

// plain returns the choices for a survey without calibration, which takes no risks:
// weights have all their bits, and only dense layers round their inputs, with a scale for each row.
func (s *survey) plain(to safetensors.StoredType) []choice {
	choices := make([]choice, len(s.groups))
	for i, g := range s.groups {
		for _, m := range g.matrices {
			choices[i].widths = append(choices[i].widths, width{Storage: m.storage(to)})
		}
		isFaster := func(m *matrix) bool { return m.takesBytes() && fillsWords(m.products[0].User) }
		if to == safetensors.AsInt8 && slices.ContainsFunc(g.matrices, isFaster) && !slices.ContainsFunc(g.matrices, (*matrix).isFilter) {
			choices[i].grids = []grid{{Rounding: dynamicRounding}}
		}
	}
	return choices
}

// roundsInputOf reports whether the products of the group's k'th matrix take bytes.
func (c choice) roundsInputOf(k int) bool {
	if c.grids != nil && c.grids[0].Block > 0 {
		return c.widths[k].Block == c.grids[0].Block
	}
	return c.grids != nil && c.widths[k].Type == safetensors.AsInt8
}

func (c choice) describeInputs() string {
	switch {
	case c.grids == nil:
		return "float"
	case c.grids[0].Block > 0:
		return "blockwise"
	case slices.ContainsFunc(c.grids, func(g grid) bool { return g.IsDynamic }):
		return "dynamic"
	}
	return "static"
}
