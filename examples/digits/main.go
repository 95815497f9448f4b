// Command digits reads a drawing of a digit with a model that is embedded in the binary.
package main

import (
	"fmt"
	"log"
	"slices"
	"strings"
)

//go:generate go run ../../cmd/netc build model.net --runtime github.com/netc/netc/runtime

const drawing = `
..####..
.#+..#+.
.....#+.
....+#..
...+#+..
..+#+...
..##....
..#####+
`

// ink gives each character of a drawing a darkness on the data's scale of 0 to 16.
var ink = map[rune]float32{'.': 0, '+': 8, '#': 16}

func main() {
	model, err := Load()
	if err != nil {
		log.Fatal(err)
	}
	var in Input
	for i, character := range strings.ReplaceAll(drawing, "\n", "") {
		in.Pixels[i] = ink[character]
	}
	var out Output
	if err := model.Predict(&in, &out); err != nil {
		log.Fatal(err)
	}
	likeliest := slices.Index(out.Probs[:], slices.Max(out.Probs[:]))
	fmt.Println("the drawing shows a", likeliest)
}
