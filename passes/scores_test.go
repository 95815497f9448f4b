package passes_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/netc/netc/passes/plan"
)

// TestMemoryIsLinearInTheLength makes each kind of attention four times as long, which must not take sixteen times the memory.
func TestMemoryIsLinearInTheLength(t *testing.T) {
	for _, body := range []string{
		"h = encoder(h, 2, 32, dropout: 0.1, padding: x[:, 0] < 0) |> encoder(2, 32, dropout: 0.1, causal: true)",
		"h = attention(h, 8, memory: x[::2] |> dense(32))",
		"h = attend(h, h[:, :8], h[:, 8:16], 8, causal: true, window: 9, stream: longest(shape(x)[0]))",
		"h = attend(x, x, h, causal: true)",
		"h = attend(h, x, x, 2)",
		"param slope [2, 1, 1]; h = attend(h, h, h, 2, causal: true, bias: slope * x[:, 0])",
		"shares = softmax(matmul(h, transpose(h)) / 4); h = matmul(shares, dense(h, 32))",
	} {
		for _, length := range []string{"", "n <= "} {
			programs := func(bound int) []*plan.Program {
				const net = "net N { input x [%s%d, 32]; h = dense(x, 32); %s; output h; loss sum(h * x); train sgd(rate: 1), batch: 2 }"
				plans := compile(t, fmt.Sprintf(net, length, bound, body))
				return plans.All()
			}
			short, long := programs(2048), programs(8192)
			for i, p := range long {
				if before, after := memory(short[i]), memory(p); len(short) != len(long) || after > 7*before {
					t.Errorf("%s, with [%s…]: program %d grows from %d to %d bytes", body, length, i, before, after)
				}
			}
		}
	}
}

// All layers compare the same positions, and none stores the result.
func TestDeepNetsKeepNoMask(t *testing.T) {
	const length = 2048
	plans := compile(t, fmt.Sprintf("net N { input x [%d, 4]; for i in range(40) { x = attend(x, x, x, causal: true) }; output x }", length))
	if bytes := memory(plans.One); bytes >= length*length {
		t.Errorf("it takes %d bytes", bytes)
	}
}

func memory(p *plan.Program) int {
	return p.Workspace(p.Batch) + p.Sizes[plan.Prepared] + p.Sizes[plan.Temporary]
}

// Computing scores again would only slow the short examples of a net with a long bound.
func TestShortExamplesKeepTheirScores(t *testing.T) {
	p := compile(t, "net N { input x [n <= 2048, 16]; output y = attention(x, 1); loss sum(y * x); train sgd(rate: 1), batch: 2 }").Step
	exponentials := func(p *plan.Program) int { return strings.Count(outline(p), " exp") }
	if exponentials(p) != 2 {
		t.Errorf("long examples should compute their scores twice:\n%s", outline(p))
	}
	for p.Shorter != nil {
		p = p.Shorter
	}
	if p.Longest[0] != 128 || exponentials(p) != 1 {
		t.Errorf("the last plan, for lengths up to %v, is\n%s", p.Longest, outline(p))
	}
}
