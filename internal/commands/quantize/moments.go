package quantize

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/rounding"
)

// This file finds out what each element of a matrix multiplies, and how much that matters.

// use is what one product tells about its matrix. The offsets lead from the points of a shape into their arrays.
type use struct {
	shape              ir.Shape // of the axes of the domain that index the matrix
	element            ir.Affine
	mean, square, gain *marginal
	*coincidence
}

// marginal is a sum over the examples, along some axes of a use.
type marginal struct {
	offset   ir.Affine
	sums     []float64
	examples float64
}

func (m *marginal) add(values []float32) {
	for i, value := range values {
		m.sums[i] += float64(value)
	}
	m.examples++
}

// coincidence finds out whether the positions with large inputs are those that matter. Before a layer norm they are not.
type coincidence struct {
	energies                       []float32 // of the latest example's positions
	energy, gain, joint, positions float64
}

func (c *coincidence) noteEnergies(energies []float32) { c.energies = energies }

func (c *coincidence) addGains(gains []float32) {
	for i, gain := range gains {
		c.energy += float64(c.energies[i])
		c.gain += float64(gain)
		c.joint += float64(c.energies[i]) * float64(gain)
		c.positions++
	}
}

// factor returns the mean of the products of energy and gain, over the product of their means.
func (c *coincidence) factor() float64 {
	if !isMeasured(c.joint) {
		return 1
	}
	return c.joint * c.positions / (c.energy * c.gain)
}

func (p *probe) measureMatrix(m *matrix) {
	for _, lookup := range m.lookups {
		if lookup.Shape.HasBatch() {
			p.addSquares(&m.lookupGain, p.gradient(lookup))
		}
	}
	for _, site := range m.products {
		at, isDirect := weightsAt(site)
		domain := site.User.Domain
		axes := at.Used(len(domain))
		if isDirect && p.nudges[site.User] != nil && !domain.Pick(axes).Varies() {
			m.uses = append(m.uses, p.measureUse(site, at, axes))
		}
	}
}

func (p *probe) measureUse(site rounding.Site, at ir.Map, axes []int) use {
	product, domain := site.User, site.User.Domain
	x := ir.Operand{Node: p.copies[product.Args[site.Arg]], At: product.Maps[site.Arg]}
	squares := ir.Operand{Node: p.square(x.Node), At: x.At}
	gains := ir.Operand{Node: p.square(p.gradient(product)), At: product.ResultMap()}
	u := use{
		shape:       domain.Pick(axes),
		element:     ir.Affine{Steps: site.Weight.Shape.Strides()}.After(at.After(ir.Embed(len(domain), axes), len(axes)), len(axes)),
		mean:        p.marginal(x, domain, axes, true),
		square:      p.marginal(squares, domain, axes, true),
		gain:        p.marginal(gains, domain, axes, false),
		coincidence: new(coincidence),
	}
	positions := slices.DeleteFunc(gains.At.Used(len(domain))[1:], at.Uses)
	p.observe(p.sumOnto(squares, domain, positions), u.noteEnergies)
	p.observe(p.sumOnto(gains, domain, positions), u.addGains)
	return u
}

// sumOnto adds up an operand along all axes of the domain that it uses, but for the batch and some that it keeps.
func (p *probe) sumOnto(x ir.Operand, domain ir.Shape, kept []int) *ir.Node {
	kept = append([]int{0}, kept...)
	axes := slices.Concat(kept, slices.DeleteFunc(ir.AxesExcept(len(domain), kept...), func(axis int) bool { return !x.At.Uses(axis) }))
	terms := p.View(x.Node, domain.Pick(axes), x.At.After(ir.Embed(len(domain), axes), len(axes)))
	return p.ReduceAxes(ir.Sum, terms, ir.AllAxes(len(axes))[len(kept):]...)
}

// marginal adds up or averages an operand over the positions of a product: the axes of the domain that its matrix lacks.
func (p *probe) marginal(x ir.Operand, domain ir.Shape, matrixAxes []int, averages bool) *marginal {
	var kept, positions []int
	for _, axis := range x.At.Used(len(domain))[1:] {
		if slices.Contains(matrixAxes, axis) {
			kept = append(kept, axis)
		} else {
			positions = append(positions, axis)
		}
	}
	sum := p.sumOnto(x, domain, kept)
	for _, axis := range positions {
		if averages {
			sum = p.Apply(ir.Div, sum, p.Broadcast(p.Length(domain[axis]), sum.Shape))
		}
	}

	shape := domain.Pick(kept)
	m := &marginal{offset: ir.Affine{Steps: make([]int, len(matrixAxes))}, sums: make([]float64, shape.Len())}
	for i, stride := range shape.Strides() {
		m.offset.Steps[slices.Index(matrixAxes, kept[i])] = stride
	}
	p.observe(sum, m.add)
	return m
}

// moments has, for each element of a matrix, the mean and the variance of what it multiplies, and the gain of the sum.
type moments struct{ mean, variance, gain []float32 }

// moments returns nil if no product was measured, or one met a number that is not finite.
// Where products share an element, the last one speaks for its input.
func (m *matrix) moments() *moments {
	if m.uses == nil {
		return nil
	}
	count := m.Shape.Len()
	found := &moments{make([]float32, count), make([]float32, count), make([]float32, count)}
	for _, u := range m.uses {
		if slices.ContainsFunc(u.square.sums, func(sum float64) bool { return !isFinite(sum) }) {
			return nil
		}
		doubt := 1 / (u.mean.examples * u.mean.examples) // in one example, or very few, what seems constant is not
		factor := u.factor()
		inputs, gains := u.mean.offset.Over(u.shape), u.gain.offset.Over(u.shape)
		for i, element := range u.element.Over(u.shape) {
			mean := u.mean.sums[inputs[i]] / u.mean.examples
			found.mean[element] = float32(mean)
			found.variance[element] = float32(max(u.square.sums[inputs[i]]/u.square.examples-(1-doubt)*mean*mean, 0))
			found.gain[element] += float32(factor * u.gain.sums[gains[i]])
		}
	}
	return found
}

// unitNoise returns the noise from rounding each channel to steps as large as its greatest magnitude.
func (m *matrix) unitNoise() float64 {
	values := m.values()
	known := m.moments()
	lookupGain := m.lookupGain / float64(m.Shape.Len())
	channels, within := m.channels()
	var noise, spread, energy float64
	for _, start := range channels {
		var peak, exposure float64
		for _, offset := range within {
			i := start + offset
			value := float64(values[i])
			peak = max(peak, value*value)
			energy += value * value
			exposure += lookupGain
			if known != nil {
				exposure += float64(known.gain[i]) * float64(known.variance[i])
			}
		}
		noise += exposure * peak
		spread += float64(len(within)) * peak
	}
	if !isMeasured(noise) && energy > 0 {
		noise = spread / energy
	}
	return noise * roundingVariance
}

// isMeasured reports whether a gradient has arrived. Where none does, as before an argmax,
// the outputs are taken to have the relative error of what is rounded.
func isMeasured(gain float64) bool { return gain > 0 && isFinite(gain) }
