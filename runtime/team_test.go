package runtime

import "testing"

func TestCallerThatGivesWayHoldsItsCore(t *testing.T) {
	newcomer := allowance{procs: 2}
	free := 0
	team := &Team{Segments: []Segment{{Steps: func(*Frame) {
		workers.callers.Add(-1) // the other caller returns, and at once calls again
		free = newcomer.freeThreads()
	}}}}
	workers.callers.Add(1)
	(&Frame{allowance: allowance{procs: 2}}).Together(team)
	if free != 1 {
		t.Errorf("beside a caller at work, %d of 2 threads are said to be free", free)
	}
	if after := newcomer.freeThreads(); after != 2 {
		t.Errorf("after that call, %d of 2 threads are said to be free", after)
	}
}
