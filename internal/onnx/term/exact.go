package term

import (
	"cmp"
	"math"
	"slices"

	"github.com/netc/netc/ir"
)

// The magnitudes below which float32, which a net computes in, and float64, which constants fold in, hold every integer.
const (
	ExactInNet    = ir.ExactIntegers
	ExactInFolded = 1 << 53
)

// exactInPower is where the error of exp(y · log(x)) is still far below a half.
const exactInPower = 1 << 16

// MarkGiven records that x holds integers that no arithmetic on integers has made, so that MarkExact stops there.
func (x *Term) MarkGiven() { x.role = max(x.role, given) }

// MarkExact records that x, and all between it and an operator's operands, is arithmetic on integers.
func (x *Term) MarkExact(operands []*Term) {
	if x.role == unmarked && x.op != opScan && !slices.Contains(operands, x) {
		x.role = integral
		for _, operand := range x.operands() {
			operand.MarkExact(operands)
		}
	}
}

// role says what is asked of a term's elements.
type role uint8

const (
	unmarked role = iota
	given
	integral
)

// Proof shows that float32 computes integers exactly, as long as the inputs stay in their intervals.
//
// An integer may be rounded once, if it is then only clipped, compared with a small one, used as an index or taken as
// a floating-point number: each of those gives what the true value would.
type Proof struct {
	inputs func(*Term) Interval
	facts  map[*Term]fact
}

// NewProof returns a proof for the intervals that a function gives to inputs and states.
func NewProof(inputs func(*Term) Interval) *Proof { return &Proof{inputs, map[*Term]fact{}} }

// Verdict is what a proof has found out about a term.
type Verdict struct {
	Interval
	Excess *Excess // why it may be wrong, or nil
	Inputs []*Term // that the rest follows from
}

// Excess says that the integers of a term may reach the limit on those that it computes exactly.
type Excess struct {
	Origin string
	Limit  float64
}

type fact struct {
	Verdict
	damage damage
}

// damage says how far the net's elements may be from the true ones.
type damage uint8

const (
	exact   damage = iota
	rounded        // the nearest float32
	summed         // a float32 sum of exact products, which will do only as a floating-point number
	wrong
)

// Check judges x. Unless it must be exact itself, rounding counts only once it has done harm.
func (p *Proof) Check(x *Term, mustBeExact bool) Verdict {
	f := p.fact(x)
	if f.damage < wrong && !mustBeExact {
		f.Excess = nil
	}
	return f.Verdict
}

func (p *Proof) fact(x *Term) fact {
	if f, known := p.facts[x]; known {
		return f
	}
	var f fact
	var read []fact
	if x.op == opDeclared {
		f.Interval, f.Inputs = p.inputs(x), []*Term{x}
	} else {
		f.Interval = x.interval(func(operand *Term) Interval {
			read = append(read, p.fact(operand))
			return p.fact(operand).Interval
		})
	}
	if x.within != nil {
		f.Interval = f.Intersect(*x.within)
	}
	if f.damage, f.Excess = p.damage(x, f.Magnitude()); f.damage == wrong {
		for _, operand := range x.operands() {
			read = append(read, p.fact(operand))
		}
	}
	for _, operand := range read {
		f.Inputs = append(f.Inputs, operand.Inputs...)
	}
	slices.SortFunc(f.Inputs, func(a, b *Term) int { return cmp.Compare(a.id, b.id) })
	f.Inputs = slices.Clone(slices.Compact(f.Inputs))
	p.facts[x] = f
	return f
}

// worst returns the fact of the most damaged of some terms.
func (p *Proof) worst(terms []*Term) (worst fact) {
	for _, x := range terms {
		if f := p.fact(x); f.damage > worst.damage {
			worst = f
		}
	}
	return worst
}

func (p *Proof) isSmall(x *Term) bool { return p.fact(x).Magnitude() < ExactInNet }

// keepsRounding returns the operands of x if rounding them can do no more than round x, and otherwise nil.
func (p *Proof) keepsRounding(x *Term) []*Term {
	isSign := func(y *Term) bool { return p.fact(y).Magnitude() <= 1 }
	switch x.op {
	case "maximum", "minimum", "clamp", "relu", "relu6", "neg", "abs", "sign", "round":
		return x.operands()
	case "*":
		if x.role == integral && slices.ContainsFunc(x.operands(), isSign) {
			return x.operands()
		}
	case "==", "!=", "<", "<=", ">", ">=":
		if x.role == integral && slices.ContainsFunc(x.operands(), p.isSmall) {
			return x.operands()
		}
	}
	return x.choices()
}

// damage says how far x may be off, given the greatest magnitude of its elements, and which term is the cause.
func (p *Proof) damage(x *Term, reach float64) (damage, *Excess) {
	if kept := p.keepsRounding(x); kept != nil {
		switch f := p.worst(kept); {
		case f.damage == rounded && reach < ExactInNet:
			return exact, nil
		case f.damage == summed && x.choices() == nil && x.role == integral:
			return wrong, f.Excess
		default:
			return f.damage, f.Excess
		}
	}
	if x.role == integral {
		if f := p.worst(x.operands()); f.damage != exact {
			return wrong, f.Excess
		}
	}
	harm, limit := p.hazard(x)
	if x.op == "quotient" {
		reach = p.fact(x.operand(0)).Magnitude()
	}
	if harm == exact || reach < limit {
		return exact, nil
	}
	return harm, &Excess{x.origin, limit}
}

// hazard returns what x does to exact operands once its elements reach a limit.
func (p *Proof) hazard(x *Term) (harm damage, limit float64) {
	isInexact := func(v float64) bool {
		return math.Abs(v) >= ExactInFolded || math.Abs(v) > ExactInNet && float64(float32(v)) != v
	}
	switch {
	case x.IsKnown() && !x.values.contains(isInexact):
		return exact, 0
	case x.IsConstant():
		return rounded, ExactInNet
	case x.op == "positions", x.op == "argmax", x.op == "top_indices":
		return wrong, ExactInNet
	case x.role != integral, x.op == opDeclared, x.op == opState:
		return exact, 0
	case x.op == "+", x.op == "-", x.op == "*", x.op == "trunc":
		return rounded, ExactInNet
	case x.op == "power":
		return wrong, exactInPower
	case (x.op == "dense" || x.op == "matmul") && max(p.fact(x.operand(0)).Magnitude(), p.fact(x.factor()).Magnitude()) <= math.MaxUint8:
		return summed, ExactInNet // a quantised layer
	}
	return wrong, ExactInNet
}
