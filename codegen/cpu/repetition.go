package cpu

import "slices"

// repetition is some copies of the same shapes in the same order.
type repetition [][]line

// farthestCopy, in lines, keeps the search for repetitions linear in the length of a function.
const farthestCopy = 400

// matching counts the lines at the start of two runs that have the same shapes.
func matching(a, b []line) (count int) {
	for count < min(len(a), len(b)) && a[count].shape == b[count].shape && !a[count].isErased() {
		count++
	}
	return count
}

// adjacentCopies appends the copies of the first lines that follow them at once and repeat the most.
func adjacentCopies(copies repetition, lines []line) repetition {
	best, repeated := 1, 0
	for period := 1; period <= min(len(lines)/2, farthestCopy) && period+repeated < len(lines); period++ {
		if lines[repeated].shape != lines[period+repeated].shape {
			continue // it cannot reach beyond the best
		}
		if matched := matching(lines, lines[period:]); matched >= period && matched-matched%period > repeated {
			best = period
			repeated = matched - matched%period
		}
	}
	if repeated == 0 {
		return copies
	}
	return slices.AppendSeq(copies, slices.Chunk(lines[:best+repeated], best))
}

// distantCopies appends the copies of as many of the first lines as occur again.
func distantCopies(copies repetition, lines []line) repetition {
	length := 0
	for start := 1; start < min(len(lines), farthestCopy); start++ {
		length = max(length, matching(lines[:start], lines[start:]))
	}
	if length < 2 {
		return copies
	}
	copies = append(copies, lines[:length])
	for start, last := length, 0; start < min(len(lines), last+farthestCopy); start++ {
		if matching(lines[:length], lines[start:]) == length {
			copies = append(copies, lines[start:start+length])
			last = start
			start += length - 1
		}
	}
	return copies
}

// variables yields each word of the first copy that a macro must be given, and its value in every copy.
// Those are the words that differ, and parameters, since a macro cannot see those of its caller.
func (r repetition) variables(yield func(*word, []word) bool) {
	values := make([]word, len(r))
	for i, first := range r[0] {
		for place, w := range first.words {
			differs := func(code []line) bool { return code[i].words[place] != w }
			if !w.isParameter && !slices.ContainsFunc(r, differs) {
				continue
			}
			for turn, code := range r {
				values[turn] = code[i].words[place]
			}
			if !yield(&first.words[place], values) {
				return
			}
		}
	}
}

// arguments returns each parameter's word in every copy, or false if there would be more than some.
// Words that stay a fixed distance apart share a parameter.
func (r repetition) arguments(most int) (arguments [][]word, ok bool) {
	for _, values := range r.variables {
		if indexOfCompanion(arguments, values) >= 0 {
			continue
		}
		if len(arguments) == most {
			return nil, false
		}
		arguments = append(arguments, slices.Clone(values))
	}
	return arguments, true
}

// generalise turns the first copy into the body of a macro with those arguments.
func (r repetition) generalise(arguments [][]word) []line {
	for w, values := range r.variables {
		i := indexOfCompanion(arguments, values)
		*w = parameter(i)
		w.number = values[0].number - arguments[i][0].number
	}
	return r[0]
}

func indexOfCompanion(arguments [][]word, values []word) int {
	return slices.IndexFunc(arguments, func(argument []word) bool { return moveTogether(argument, values) })
}

func moveTogether(a, b []word) bool {
	distance := b[0].number - a[0].number
	return slices.EqualFunc(a, b, func(x, y word) bool { return x.name == y.name && y.number-x.number == distance })
}

// mostParameters estimates how many a macro may have and still shorten the text enough to be worth its clutter.
func (r repetition) mostParameters() int {
	const leastSaving, definitionBytes, continuationBytes, callBytes, wordBytes = 30, 24, 2, 6, 4
	if len(r) < 2 {
		return 0
	}
	copyBytes := 0
	for _, l := range r[0] {
		copyBytes += len(l.shape.text) + (wordBytes-1)*len(l.words)
	}
	spare := (len(r)-1)*copyBytes - len(r)*callBytes - len(r[0])*continuationBytes - definitionBytes - leastSaving
	return min(spare/(len(r)*wordBytes), len(parameterNames))
}
