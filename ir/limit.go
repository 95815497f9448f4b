package ir

// Limit is the range in which a loss needs the numbers of a target, or of an input, to lie. Prediction ignores it.
type Limit struct {
	Of        *Variable
	Low, High float32
	Also      float32 // a number that is allowed besides, or else Low
	Spans     []Span  // it holds for the elements that are in all of these
	Reason    string  // such as "logistic_loss needs it to be from 0 to 1"
}

// Span is a part of one axis: the elements of an example whose row-major index modulo Period is from Start up to End.
type Span struct{ Start, End, Period int }
