package target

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

// adjacentCopies returns the copies of the first lines that follow them at once and repeat the most.
func adjacentCopies(lines []line) repetition {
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
		return nil
	}
	return slices.Collect(slices.Chunk(lines[:best+repeated], best))
}

// distantCopies returns the copies of as many of the first lines as occur again.
func distantCopies(lines []line) repetition {
	length := 0
	for start := 1; start < min(len(lines), farthestCopy); start++ {
		length = max(length, matching(lines[:start], lines[start:]))
	}
	if length < 2 {
		return nil
	}
	copies := repetition{lines[:length]}
	for start, last := length, 0; start < min(len(lines), last+farthestCopy); start++ {
		if matching(copies[0], lines[start:]) == length {
			copies = append(copies, lines[start:start+length])
			last = start
			start += length - 1
		}
	}
	return copies
}

// generalise returns one copy, with a parameter wherever the copies differ, and each parameter's word in every copy.
// Words that stay a fixed distance apart share a parameter. It returns nothing if there would be too many.
func (r repetition) generalise() (body []line, arguments [][]word) {
	values := make([]word, len(r))
	for i, first := range r[0] {
		general := line{first.shape, slices.Clone(first.words)}
		for place, w := range first.words {
			for turn, code := range r {
				values[turn] = code[i].words[place]
			}
			// A macro cannot see the parameters of its caller, even those that are the same in each copy.
			if !w.isParameter && !slices.ContainsFunc(values, func(other word) bool { return other != w }) {
				continue
			}
			shared := slices.IndexFunc(arguments, func(argument []word) bool { return moveTogether(argument, values) })
			if shared < 0 {
				shared = len(arguments)
				arguments = append(arguments, slices.Clone(values))
			}
			if shared == len(parameterNames) {
				return nil, nil
			}
			general.words[place] = parameter(shared)
			general.words[place].number = w.number - arguments[shared][0].number
		}
		body = append(body, general)
	}
	return body, arguments
}

func moveTogether(a, b []word) bool {
	distance := b[0].number - a[0].number
	return slices.EqualFunc(a, b, func(x, y word) bool { return x.name == y.name && y.number-x.number == distance })
}

// saving estimates the bytes that a macro with some parameters would save.
func (r repetition) saving(parameters int) int {
	const definitionBytes, callBytes, wordBytes = 24, 6, 4
	if len(r) < 2 {
		return 0
	}
	copyBytes := 0
	for _, l := range r[0] {
		copyBytes += len(l.shape.text) + (wordBytes-1)*len(l.words)
	}
	return (len(r)-1)*copyBytes - len(r)*(callBytes+wordBytes*parameters) - definitionBytes - 2*len(r[0])
}
