//go:build measure

// This program prints a figure and its unit on each line.
package main

import (
	"fmt"
	"log"
	"runtime"
	"time"
)

func main() {
	const batch = 64
	in, out := make([]Input, batch), make([]Output, batch)
	before := heap()
	// memory compares what the model holds with twice the weights plus the workspaces, of so many elements.
	memory := func(after string, workspaces int) {
		held := float64(heap() - before)
		fmt.Println(held/1e6, "MB-after-"+after)
		fmt.Println(100*held/float64(2*len(embeddedWeights)+4*workspaces), "%budget-after-"+after)
	}

	start := time.Now()
	model, err := Load()
	loaded := time.Since(start)
	check(err)
	check(model.Predict(&in[0], &out[0]))
	predicted := time.Since(start)
	fmt.Println(loaded.Seconds()*1e3, "ms-Load")
	fmt.Println(predicted.Seconds()*1e3, "ms-Load+Predict")
	memory("Predict", oneProgram.Scratch)

	model.SetThreads(1) // each further thread has a workspace of its own
	check(model.PredictBatch(in, out))
	memory("PredictBatch", oneProgram.Scratch+batchProgram.Scratch+min(batch, batchProgram.Batch)*batchProgram.PerExample)

	runtime.KeepAlive(model)
	runtime.KeepAlive(in)
	runtime.KeepAlive(out)
}

func heap() uint64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
