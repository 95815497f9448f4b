package term

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Names hands out identifiers, each once.
type Names struct {
	taken  map[string]bool
	counts map[string]int
}

// reserved lists the words that mean something else where a value may stand, and the layers that are passed as values.
var reserved = strings.Fields(`true false none inf pi and or not in training frozen examples byte class
	relu gelu silu tanh sigmoid softplus softsign elu leaky_relu hardsigmoid`)

var notWord = regexp.MustCompile(`[^A-Za-z0-9]+`)

// Claim returns an identifier as like text as it can be. If that does not start with a letter, it starts with kind.
func (n *Names) Claim(text, kind string) string {
	const longest = 48
	name := strings.Trim(notWord.ReplaceAllString(text, "_"), "_")
	name = name[max(len(name)-longest, 0):]
	if name == "" || name[0] <= '9' || name[0] == '_' {
		name = strings.TrimSuffix(kind+"_"+strings.TrimPrefix(name, "_"), "_")
	}
	if slices.Contains(reserved, name) || !n.take(name) {
		return n.numbered(name + "_")
	}
	return name
}

// numbered returns the next free name of the form conv1, conv2, ….
func (n *Names) numbered(kind string) string {
	if n.counts == nil {
		n.counts = map[string]int{}
	}
	if last := kind[len(kind)-1]; last <= '9' {
		kind += "_"
	}
	for {
		n.counts[kind]++
		if name := kind + strconv.Itoa(n.counts[kind]); name != "relu6" && n.take(name) {
			return name
		}
	}
}

func (n *Names) take(name string) bool {
	if n.taken == nil {
		n.taken = map[string]bool{}
	}
	free := !n.taken[name]
	n.taken[name] = true
	return free
}

// modulePath matches the names that PyTorch gives to weights, when they are short enough to read.
var modulePath = regexp.MustCompile(`^([A-Za-z]\w*(?:\.\w+)+|[A-Za-z]\w*\d|fc|head|classifier)\.(?:weight|bias)$`)

// forWeights returns a name for the statement that holds a call's weights: the module's that they came from, if any.
func (n *Names) forWeights(t *Term) string {
	const longest = 32
	for _, a := range t.args {
		if a.isWeight && !strings.Contains(a.name, ".") {
			if match := modulePath.FindStringSubmatch(a.term.Label); match != nil && len(match[1]) <= longest && t.op != "attention" {
				return n.Claim(match[1], t.op)
			}
		}
	}
	return n.numbered(t.op)
}
