package conformance

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// gpuGraphs returns how many random graphs of each kind the GPU checks: fewer, since it is most often emulated.
func gpuGraphs() uint64 { return (*graphs + 3) / 4 }

func TestGPURandomPrimitives(t *testing.T) {
	t.Parallel()
	var cases []*testCase
	for seed := *firstSeed; seed < *firstSeed+gpuGraphs(); seed++ {
		cases = append(cases, newCase(randomModel(seed), seed, 3))
	}
	conformOnGPU(t, cases)
}

func TestGPURandomDenseNets(t *testing.T) {
	t.Parallel()
	conformOnGPU(t, randomCases(t, gpuGraphs(), (*netWriter).denseNet, 7))
}

func TestGPURandomConvolutionalNets(t *testing.T) {
	t.Parallel()
	conformOnGPU(t, randomCases(t, gpuGraphs(), (*netWriter).convolutionalNet, 3))
}

func TestGPURandomSequenceNets(t *testing.T) {
	t.Parallel()
	var cases []*testCase
	for seed := *firstSeed; seed < *firstSeed+gpuGraphs(); seed++ {
		model := compile(t, sequenceNet(chooser{rand.New(rand.NewPCG(seed, 5))}))
		model.Name = fmt.Sprint("seed", seed)
		cases = append(cases, newCase(model, seed, 3))
	}
	conformOnGPU(t, cases)
}

func TestGPUIntegers(t *testing.T) {
	t.Parallel()
	conformOnGPU(t, integerCases(t))
}
