//go:build !measure

// This program only predicts.
package main

import (
	"fmt"
	"log"
)

func main() {
	model, err := Load()
	if err != nil {
		log.Fatal(err)
	}
	var out Output
	if err := model.Predict(new(Input), &out); err != nil {
		log.Fatal(err)
	}
	fmt.Println(out.Probs)
}
