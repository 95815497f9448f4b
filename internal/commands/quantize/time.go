package quantize

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// This file estimates times. They do not depend on this machine, since the file may be for another.

// Times are in multiply-adds of floats. Those of bytes are for processors without VNNI, which have the most to lose.
const (
	shortTime   = 0.35 // a multiply-add of a byte and 7 bits
	byteTime    = 0.5  // of two bytes
	decodedTime = 1.15 // of a float and a weight that must be decoded
	elementTime = 1    // an operation on one element, within a kernel
	passTime    = 8    // storing an element as a float and reading it again
)

func (w width) time(product *ir.Node, isRounded bool) float64 {
	switch {
	case w.Type == safetensors.AsFloat32:
		return productTime(product, false, 0, 1)
	case w.IsShort:
		return productTime(product, isRounded, shortTime, decodedTime)
	}
	return productTime(product, isRounded, byteTime, decodedTime)
}

// productTime is given that of a multiply-add of integers, and of floats.
func productTime(product *ir.Node, hasBytes bool, integers, floats float64) float64 {
	work := float64(product.Domain.Example().Len())
	if hasBytes && fillsWords(product) {
		return work * integers
	}
	return work * floats
}

// time returns what a rounding adds to that of products of bytes, or saves.
func (in *input) time(r safetensors.Rounding) (time float64) {
	each := float64(elementTime)
	switch {
	case r.IsShared:
		each -= passTime / 2
	case r.IsDynamic:
		each += 2 * passTime
	}
	for _, n := range tensorsOf(in.sites, in.isShared) {
		time += each * float64(n.Shape.Example().Len())
	}
	for _, site := range in.sites {
		if r.IsShort {
			time += productTime(site.User, true, shortTime-byteTime, 0)
		}
	}
	return time
}

// fillsWords reports whether a product of bytes would be one of integers. That of a depthwise or a transposed convolution
// is not, nor is a sum over a run-time length.
func fillsWords(product *ir.Node) bool {
	summed := product.SummedAxes()
	isWindow := func(axis int) bool {
		return slices.ContainsFunc(product.Maps[:2], func(m ir.Map) bool {
			i := m.IndexedBy(axis)
			return i < 0 || m[i:i+1].Overlaps(product.Domain)
		})
	}
	return product.ResultMap().Tiles(product.Domain, product.Shape) && !product.Domain.Pick(summed).Varies() &&
		len(slices.DeleteFunc(summed, isWindow)) > 0
}

// otherTime returns that of all but the products.
func (s *survey) otherTime() (time float64) {
	for _, n := range (ir.Program{{Assigns: s.model.Outputs}}).Nodes() {
		if n.Op.IsElementwise() && n.Shape.HasBatch() {
			time += elementTime * float64(n.Shape.Example().Len())
		}
	}
	return time
}
