// Command truthtable runs a net of sign neurons that is wired from truth tables.
package main

import (
	"fmt"

	"github.com/netc/netc/examples/gallery/internal/must"
)

//go:generate go tool netc build model.net --runtime github.com/netc/netc/runtime

func main() {
	var primes []int
	for number := range 32 {
		if evaluate(number).Prime > 0 {
			primes = append(primes, number)
		}
	}
	fmt.Println("the net is true for", primes)
}

// model has no weights to train: they are all in its source.
var model = New(0)

func evaluate(number int) (out Output) {
	var in Input
	for i := range in.Bits {
		in.Bits[i] = float32(2*(number>>i&1) - 1)
	}
	must.Succeed(model.Predict(&in, &out))
	return out
}
