package term

import "slices"

// tie makes one parameter of a weight that has several uses, as in the steps of an unrolled recurrence,
// or where a language model scores words by the table that embeds them.
func tie(roots []*Term) {
	uses := countUses(roots)
	holders := map[*Term][]*Term{}
	var weights []*Term
	for _, t := range ordered(roots...) {
		if w := t.weight("weight"); w != nil && w.values.count > 1 && slices.Contains(tying, t.op) {
			weights = append(weights, w)
			holders[w] = append(holders[w], t)
			uses[w]++
		}
	}
	for _, w := range weights {
		if w.unfolded != nil && uses[w.unfolded.operand(0)] > 0 {
			original := w.unfolded.operand(0)
			w.op = w.unfolded.op
			w.args = w.unfolded.args
			w.axes = w.unfolded.axes
			w.values = elements{}
			w.unfolded = nil
			original.learned = true
			uses[original]++
			uses[w]++
		}
	}
	for w, calls := range holders {
		if uses[w] > 1 {
			w.learned = true
			for _, t := range calls {
				t.borrow(w)
			}
		}
	}
}

// tying lists the layers that can use a weight that is not their own.
var tying = []string{"dense", "conv", "conv_transpose", "embedding"}

// borrow has a call take its weight as an operand.
func (x *Term) borrow(w *Term) {
	if x.op == "embedding" {
		x.op = "take"
		x.args = []Arg{Operand("", w), x.args[0]}
		return
	}
	x.args[slices.Index(x.args, Weight("weight", w))] = Operand("weight", w)
}
