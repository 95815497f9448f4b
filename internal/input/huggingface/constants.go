package huggingface

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/netc/netc/dsl"
)

// constants is the start of a folder's source. Its methods declare a member of the configuration under its own name.
type constants struct {
	config *settings
	source strings.Builder
}

// code is source that needs no quotes.
type code string

const none code = "none"

type literal interface {
	bool | int | float64 | string | code
}

func spell[T literal](value T) code {
	if text, isText := any(value).(string); isText {
		return code(dsl.Quote(text))
	}
	if number, isNumber := any(value).(float64); isNumber {
		return code(strconv.FormatFloat(number, 'g', -1, 64))
	}
	return code(fmt.Sprint(value))
}

func list[T literal](values []T) code {
	items := make([]string, len(values))
	for i, value := range values {
		items[i] = string(spell(value))
	}
	return code("[" + strings.Join(items, ", ") + "]")
}

func codef(format string, args ...any) code { return code(fmt.Sprintf(format, args...)) }

func declare[T literal](c *constants, name string, value T) T {
	fmt.Fprintf(&c.source, "const %s = %s\n", name, spell(value))
	return value
}

func (c *constants) flag(key string, otherwise bool) bool {
	return declare(c, key, c.config.flag(key, otherwise))
}

func (c *constants) size(key string, otherwise int) int {
	return declare(c, key, c.config.size(key, otherwise))
}

func (c *constants) positive(key string, otherwise float64) {
	declare(c, key, c.config.positive(key, otherwise))
}

func (c *constants) rate(key string, otherwise float64) float64 {
	return declare(c, key, c.config.rate(key, otherwise))
}

// depth is size for a number of layers.
func (c *constants) depth(key string, otherwise int) int {
	const maxLayers = 1000
	return declare(c, key, c.config.whole(key, otherwise, 1, maxLayers))
}

// divisor is size for a number that must divide another.
func (c *constants) divisor(key string, otherwise, of int) int {
	n := c.size(key, otherwise)
	if of%n != 0 {
		c.config.refuse(key, fmt.Sprintf("it must divide %d", of))
	}
	return n
}

const fittedGELU code = `gelu(approximate: "tanh")`

// activations has the library's layer for each of transformers' names.
var activations = map[string]code{
	"gelu": "gelu", "gelu_python": "gelu",
	"gelu_new": fittedGELU, "gelu_fast": fittedGELU, "gelu_accurate": fittedGELU, "gelu_pytorch_tanh": fittedGELU,
	"relu": "relu", "relu6": "relu6", "leaky_relu": "leaky_relu", "silu": "silu", "swish": "silu", "hardswish": "hardswish",
	"mish": "mish", "tanh": "tanh", "sigmoid": "sigmoid", "linear": "identity",
}

func (c *constants) activation(key, otherwise string) {
	declare(c, key, activations[c.config.oneOf(key, otherwise, slices.Sorted(maps.Keys(activations))...)])
}
