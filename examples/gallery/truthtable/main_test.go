package main

import (
	"math/big"
	"testing"
)

func TestEveryInput(t *testing.T) {
	signs := map[bool]float32{true: 1, false: -1}
	for number := range 32 {
		out := evaluate(number)
		if want := signs[big.NewInt(int64(number)).ProbablyPrime(0)]; out.Prime != want {
			t.Errorf("prime is %v for %d, want %v", out.Prime, number, want)
		}
		for f, got := range out.Every {
			if want := signs[f>>(number%8)&1 == 1]; got != want {
				t.Errorf("function %d is %v for %d, want %v", f, got, number%8, want)
			}
		}
	}
}
