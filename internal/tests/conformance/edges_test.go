package conformance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/internal/commands/verify"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/parser"
	"github.com/netc/netc/passes"
)

// edgeRow is a line of testdata/edges.jsonl, which edges.py describes.
type edgeRow struct {
	Source   string
	Shape    []int
	X, Y, DX edgeTable
}

// edgeTable has the spelling of some numbers for each example.
type edgeTable [][]string

func (table *edgeTable) UnmarshalText(text []byte) error {
	for example := range strings.SplitSeq(string(text), ",") {
		*table = append(*table, strings.Fields(example))
	}
	return nil
}

func readEdges(t *testing.T) (examples edgeTable, rows []edgeRow) {
	lines, err := os.ReadFile("testdata/edges.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(lines) {
		var row edgeRow
		if err := json.Unmarshal(line, &row); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows[0].X, rows[1:]
}

// edgeNet has an output for each row. The row's parameter, which is 0, shows the gradient of each example,
// and the loss stays finite whatever the outputs are.
func edgeNet(examples int, rows []edgeRow) string {
	var layers, body strings.Builder
	for i, row := range rows {
		shape, _ := json.Marshal(row.Shape)
		fmt.Fprintf(&layers, "layer row%d(x) { return %s }\n", i, row.Source)
		fmt.Fprintf(&body, "param p%d [%d, product(%s)] = 0\n", i, examples, shape)
		fmt.Fprintf(&body, "output y%d = row%[1]d(reshape(x[:product(%s)] + rows(p%[1]d, k), %[2]s)) |> float |> reshape(-1)\n", i, shape)
		fmt.Fprintf(&body, "loss probe(y%d, float(k))\n", i)
	}
	return fmt.Sprintf(`%s
layer probe(y, finite) {
	gradient finite { y' = positions(shape(y)[0]) + 1 }
	return finite
}
net Edges {
input x [4], k class(%d)
%strain sgd
}`, &layers, examples, &body)
}

// TestLibraryAtTheEdges holds the interpreter and every target to PyTorch's values and gradients
// at zero, at ties, at bounds, at large numbers and at infinity.
func TestLibraryAtTheEdges(t *testing.T) {
	t.Parallel()
	examples, rows := readEdges(t)
	batch := len(examples)
	c := newCase(compile(t, edgeNet(batch, rows)), 1, batch)
	for _, w := range c.Model.Weights {
		c.Values[w] = slices.Repeat([]float64{w.Init.Mean}, w.Shape.Len())
	}
	x, k := c.Model.Inputs[0], c.Model.Inputs[1]
	c.Values[x], c.Values[k] = nil, nil
	for i, example := range examples {
		c.Values[k] = append(c.Values[k], float64(i))
		for _, number := range example {
			value, _ := strconv.ParseFloat(number, 32)
			c.Values[x] = append(c.Values[x], value)
		}
	}
	parameters := make([]*ir.Variable, len(rows))
	for i := range rows {
		parameters[i] = c.variable(t, fmt.Sprint("p", i))
	}

	check := func(t *testing.T, where string, row edgeRow, y, dx []float64) {
		for _, fault := range slices.Concat(row.Y.differences("value", y), row.DX.differences("gradient", dx)) {
			t.Errorf("%s: %s at %s: %s", where, row.Source, examples[fault.example][:len(row.DX[0])], fault.message)
		}
	}
	forward, backward := c.Interpreter(batch), c.Interpreter(batch)
	for i, gradient := range passes.Gradients(c.Model.Training.Loss, parameters) {
		check(t, "interpreter", rows[i], forward.Value(c.Model.Outputs[i].Value), backward.Value(gradient))
	}
	run(t, []*testCase{c}, func(t *testing.T, _ int, runners []*verify.Runner) {
		for _, r := range runners {
			outputs := r.Predict(batch)
			gradients := map[*ir.Variable][]float64{}
			for _, step := range r.Steps(batch, 1, false) {
				for v, gradient := range step.Gradients {
					gradients[v.Like] = widen(gradient)
				}
			}
			if r.Err != nil {
				t.Fatal(r.Err)
			}
			for i, row := range rows {
				check(t, r.Target, row, outputs[c.Model.Outputs[i].To], gradients[parameters[i]])
			}
		}
	})
}

type edgeFault struct {
	example int
	message string
}

// differences compares results with the numbers that the table has, in float32.
func (table edgeTable) differences(what string, got []float64) (faults []edgeFault) {
	const relative, absolute = 1e-5, 1e-6
	width := len(table[0])
	if len(got) == 0 { // no gradient reaches x, as for floor
		got = make([]float64, width*len(table))
	}
	for example, wanted := range table {
		results := widen(narrow(got[example*width:][:width]))
		for i, number := range wanted {
			want, err := strconv.ParseFloat(number, 64)
			isSame := results[i] == want || math.IsNaN(results[i]) && math.IsNaN(want)
			isNear := !math.IsInf(want, 0) && math.Abs(results[i]-want) <= relative*math.Abs(want)+absolute
			if err == nil && !isSame && !isNear {
				faults = append(faults, edgeFault{example, fmt.Sprintf("the %s is %.7g, not %s", what, results, wanted)})
				break
			}
		}
	}
	return faults
}

// withoutRows lists, by the reason, the names of the library that PyTorch's numbers cannot speak for.
var withoutRows = map[string]string{
	"they work on shapes, lists and what else the compiler knows": `shape area rank longest classes bounds bounded before_sigmoid type len
		range append repeat product positions reshape sequence_shape axis_index per_channel per_group per_axis margins axes_hint
		window_axes window_sizes window_counts are_probabilities are_integers moved_together first_moved in_range image_range
		size_range as_size greatest_amounts`,
	"they are random, and passes/elaborate tests their distributions": `random random_normal noise random_flip random_shift random_crop
		random_window random_rotation color_jitter gaussian_sample cosine_features uniform normal xavier xavier_normal he he_uniform fan_sum`,
	"PyTorch has no such function":                         "weighted standardise unstandardise moments local_contrast_norm local_mean quotient lbfgs plus_prior",
	"they round as ONNX does, and the importer tests them": "fake_quantise fake_quantise_dynamic dynamic_scale quantise dequantise round_to_bits",
	"the importer fills their tables, and tests them":      "bin_numbers walk_trees bit_length couple_pairs",
	"internal/input/huggingface holds them to transformers": `rotary_frequencies llama3_frequencies yarn_frequencies slowed turn_pairs
		next_token_loss`,
	"passes/elaborate holds them to transformers' numbers":         "spectrogram log_mel hertz_to_mel mel_to_hertz",
	"they take columns, and passes/elaborate tests them":           "days days_between hour weekday season calendar time_parts bag undropped",
	"the importer tests their distributions":                       "seeded_uniform seeded_normal scramble",
	"they serve streams and texts, which have tests of their own":  "history streamed most_steps steps_so_far stream_positions rows_at_steps token_types",
	"they order and select, which selection_test.go pins":          "ranked unsuppressed as_length nonzero argwhere compress leading nms corners",
	"its gradient jumps at ties, so passes/elaborate has its rows": "adjust_hue",
	"PyTorch lacks them, and passes/elaborate works them out": `robust_scale trimmed_moments embed_numbers weigh_features ensemble
		member_dense member_heads ensemble_loss ensemble_shape embed_pair last_known`,
	"they take integers": `int64 int32 int16 int8 uint64 uint32 uint16 uint8 convert_like integer_quotient integer_power opposite
		as_class_if_known bitwise_and bitwise_or bitwise_xor`,
	"they are parts of layers that have rows": `below_max softmax_or_zeros step_numbers move_each flip_if add_channel_bias layer_weight drop
		class_losses softplus_losses chance_of_yes checked_logits focus log_add pixels_at
		checked_indices if_found weighted_mean picked softplus_loss matched checked_logs batch_moments with_momentum adam_step decayed
		bias_correction interpolate lp_root recurrent scan_cell per_step rnn_cell lstm_cell gru_cell gate_sums gate_weights windows add_windows surround
		same_padding align_windows`,
}

func TestEveryLibraryFunctionHasARow(t *testing.T) {
	_, rows := readEdges(t)
	var names []string
	for _, row := range rows {
		names = append(names, regexp.MustCompile(`\w+`).FindAllString(row.Source, -1)...)
	}
	// Optimisers and schedules act over steps, so their rows are in the table that takes some.
	steps, err := os.ReadFile("../../../passes/elaborate/testdata/pytorch.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile(`(?:"optimizer": "|schedule: )(\w+)`).FindAllStringSubmatch(string(steps), -1) {
		names = append(names, match[1])
	}
	for _, excused := range withoutRows {
		names = append(names, strings.Fields(excused)...)
	}
	for _, file := range parser.Library() {
		for _, s := range file.Body {
			if layer, ok := s.(*dsl.Layer); ok && !slices.Contains(names, layer.Name.Text) {
				t.Errorf("%s needs a row in testdata/edges.py, or a reason in withoutRows", layer.Name.Text)
			}
		}
	}
}
