package report

import (
	"errors"
	"fmt"

	"github.com/netc/netc/internal/commands/score"
)

// ParseGoal reads f1, precision=LEAST or recall=LEAST.
func ParseGoal(text string) (score.Goal, error) {
	if text == score.F1 {
		return score.Goal{}, nil
	}
	least, err := ParseBound(text, false)
	if err != nil || least.Figure != score.Precision && least.Figure != score.Recall || least.Limit < 0 || least.Limit > 1 {
		return score.Goal{}, errors.New("it must be f1, or a least precision or recall from 0 to 1, such as recall=0.9")
	}
	return score.Goal{Figure: least.Figure, Least: least.Limit}, nil
}

type threshold struct {
	Value     number `json:"value"`
	Precision number `json:"precision"`
	Recall    number `json:"recall"`
	F1        number `json:"f1"`
	Source    string `json:"source"`
}

// chooseThreshold returns nil if none meets the goal.
func chooseThreshold(t *score.Tally, goal score.Goal) *threshold {
	chosen, found := t.Threshold(goal)
	if !found {
		return nil
	}
	return &threshold{number(chosen.Value), number(chosen.Precision()), number(chosen.Recall()), number(chosen.F1()), chosen.Source}
}

func describeThreshold(t *score.Tally, goal score.Goal) string {
	chosen := chooseThreshold(t, goal)
	if chosen == nil {
		return fmt.Sprintf("No threshold gives %s.", goal)
	}
	return fmt.Sprintf("A threshold of %v gives %s: precision %s, recall %s, f1 %.4f. To use it, give the net\n\toutput %s_decision = %s",
		chosen.Value, goal, chosen.Precision.percent(), chosen.Recall.percent(), chosen.F1, t.Target.Name, chosen.Source)
}
