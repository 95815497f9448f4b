package runtime

import (
	"cmp"
	"fmt"
	"strings"
)

// Transferred says what Transfer did with each layer, by the prefix that its weights share.
type Transferred struct {
	Taken   []string     `json:"taken"`
	Fresh   []FreshLayer `json:"fresh,omitempty"`
	Unused  []string     `json:"unused,omitempty"`  // the file's layers that the net lacks
	Changed []string     `json:"changed,omitempty"` // how the net prepares images, sounds or texts otherwise than the file records
}

// FreshLayer is a layer that starts untrained.
type FreshLayer struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// String has a line for what was taken, and one for each other thing.
func (t Transferred) String() string {
	text := "taken: " + cmp.Or(abridged(t.Taken), "nothing")
	for _, layer := range t.Fresh {
		text += fmt.Sprintf("\nfresh: %s (%s)", layer.Name, layer.Reason)
	}
	if t.Unused != nil {
		text += "\nunused: " + abridged(t.Unused)
	}
	for _, change := range t.Changed {
		text += "\nchanged: " + change
	}
	return text
}

// abridged lists a few layers, and counts many.
func abridged(layers []string) string {
	const mostListed = 8
	if len(layers) <= mostListed {
		return strings.Join(layers, ", ")
	}
	return fmt.Sprintf("%d layers, from %s to %s", len(layers), layers[0], layers[len(layers)-1])
}
