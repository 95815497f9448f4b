// Command xor trains a graph of four neurons from Go, and prints the truth table that it learns.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/netc/netc/examples/xor/model"
)

//go:generate go run ../../cmd/netc build model.net -o model --runtime github.com/netc/netc/runtime

var table = []model.Example{
	{Input: model.Input{A: 0, B: 0}, Differ: 0},
	{Input: model.Input{A: 0, B: 1}, Differ: 1},
	{Input: model.Input{A: 1, B: 0}, Differ: 1},
	{Input: model.Input{A: 1, B: 1}, Differ: 0},
}

func main() {
	m := model.New(1)
	if err := model.NewTrainer(m).Fit(context.Background(), table); err != nil {
		log.Fatal(err)
	}
	for _, row := range table {
		var out model.Output
		if err := m.Predict(&row.Input, &out); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%v xor %v = %.1f\n", row.A, row.B, out.Y)
	}
}
