package arrange

import "github.com/netc/netc/ir"

// words arranges a Pack. Bytes that are neighbours in memory are words already.
// Other bytes are slow to transpose, so their words are put together lane by lane and keep their order.
func (a *arranger) words(pack, bytes *ir.Node) *ir.Node {
	minor := a.ArrangementOf(bytes).Minor()
	if minor < 0 || minor == pack.Axis || bytes.Shape[minor].Size < a.machine.Lanes()/2 {
		return a.inheriting(a.g.Like(pack, a.alongAxis(bytes, pack.Axis)))
	}
	var word *ir.Node
	for k := range ir.WordBytes {
		plane := a.inheriting(a.g.Slice(bytes, pack.Axis, k, pack.Shape[pack.Axis].Size, ir.WordBytes))
		plane = a.inheriting(a.g.Cast(a.inheriting(a.g.Cast(plane, ir.Uint8)), ir.Int))
		if k > 0 {
			plane = a.inheriting(a.g.Apply(ir.Mul, plane, a.g.Splat(plane, float64(int(1)<<(8*k)))))
			plane = a.inheriting(a.g.Apply(ir.Xor, word, plane))
		}
		word = plane
	}
	return a.inheriting(a.g.Cast(word, pack.Type))
}

// inheriting gives a new node the arrangement of its arguments.
func (a *arranger) inheriting(n *ir.Node) *ir.Node {
	if _, known := a.arrangements[n]; !known {
		a.arrangements[n] = a.inherit(n, nil)
	}
	return n
}
