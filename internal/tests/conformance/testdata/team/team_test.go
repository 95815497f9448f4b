package team

import (
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"

	rt "github.com/netc/netc/runtime"
)

// inputs differ, so that a member which lacked a message could not get by on what an earlier call left.
var inputs = func() (inputs [2]Input) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range inputs {
		for k, pixels := 0, rt.Flatten(&inputs[i].Image); k < len(pixels); k++ {
			pixels[k] = float32(random.NormFloat64())
		}
		for k := range inputs[i].Words {
			inputs[i].Words[k] = random.Int32N(50)
		}
	}
	return inputs
}()

var model = New(1)

func predict(m *Model, threads int) (out [len(inputs)]Output) {
	m.SetThreads(threads)
	for i := range inputs {
		check(m.Predict(&inputs[i], &out[i]))
	}
	return out
}

// A new model's first calls are a team's.
func TestTeamsOfEverySizeGiveTheSameBits(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(16))
	if team := &onePredictTeam1; team.Members < 4 {
		t.Fatalf("the team has at most %d members", team.Members)
	}
	for _, target := range rt.Targets() {
		check(rt.SetTarget(target))
		want := predict(model, 1)
		for _, threads := range []int{2, 3, 4, 8, 16} {
			if predict(model.Clone(), threads) != want {
				t.Errorf("on %v, %d threads predict otherwise than one", target, threads)
			}
		}
	}
}

func TestCallersTakeTurnsWithTheTeam(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	m, want := model.Clone(), predict(model, 1)
	var callers sync.WaitGroup
	for range 3 {
		callers.Add(1)
		go func() {
			defer callers.Done()
			for range 3 {
				if predict(m, 0) != want {
					t.Error("a caller beside others gets another result")
				}
			}
		}()
	}
	callers.Wait()
}

func TestATeamHasTheSameProfile(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	alone := model.Clone()
	alone.SetThreads(1)
	together := New(1)
	if got, want := len(must(together.Profile(inputs[:1]))), len(must(alone.Profile(inputs[:1]))); got != want {
		t.Errorf("a team times %d steps, and one thread %d", got, want)
	}
}

func TestShardsReportTheFirstFault(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	in := make([]Input, 8)
	in[5].Words[0], in[7].Words[0] = 50, -1
	if err := New(1).PredictBatch(in, make([]Output, len(in))); err == nil || !strings.HasPrefix(err.Error(), "example 5:") {
		t.Errorf("got %v", err)
	}
}
