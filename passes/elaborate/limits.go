package elaborate

// Limits on what a source may ask for.
const (
	maxSteps     = 20_000_000 // of prediction, and again of what training adds
	maxDepth     = 10_000     // calls, blocks, operations and lists within one another
	maxNodes     = 4_000_000  // with the optimiser's
	maxNameBytes = 1000
	maxRank      = 16
	maxElements  = 1 << 30 // of one example of a tensor
	maxItems     = 1 << 22 // of a list, or bytes of a string
)

// What things cost in steps. A step is about the time of an addition in the source, or a word of memory that may
// be kept, so one limit bounds both. An operation costs one, and the graph costs its words.
const (
	callSteps    = 8
	itemSteps    = 3
	edgeSteps    = 5
	partSteps    = 40
	elementSteps = 6 // that edges start from
	neuronSteps  = 22
	weightSteps  = 40
	ownerSteps   = 30
)

// renewBudget starts the count of steps afresh, with some steps to spare.
func (e *elaborator) renewBudget(spare int) { e.steps = -e.g.Words() - spare }

func (e *elaborator) spent() int { return e.steps + e.g.Words() }

// freely runs an action whose nodes have been counted in another way.
func (e *elaborator) freely(action func()) {
	words := e.g.Words()
	action()
	e.steps -= e.g.Words() - words
}

func (e *elaborator) spend(steps int) { e.spendOn(1, steps) }

// spendOn is spend for a number of things, however great.
func (e *elaborator) spendOn(count, stepsEach int) {
	if e.steps += min(count, maxSteps) * stepsEach; e.spent() > maxSteps {
		panic(tooManySteps)
	}
}

var tooManySteps = overLimit("the net takes more than %d steps to expand", maxSteps)

// deepen counts a level of recursion, until the caller takes it back or its attempt ends.
func (e *elaborator) deepen() {
	if e.depth++; e.depth > maxDepth {
		panic(tooDeep)
	}
}

var tooDeep = overLimit("calls or lists are nested more than %d deep; does a layer call itself without end?", maxDepth)

// afford holds a new list to the limits, and returns its length.
func (e *elaborator) afford(length int) int {
	checkLength(length)
	e.spendOn(length, itemSteps)
	return length
}

func checkLength(length int) {
	if length > maxItems {
		panic(overLimit("a list or a string may have at most %d items", maxItems))
	}
}
