package huggingface

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// readSequenceHead reads what a ForSequenceClassification model predicts, and returns its task.
func (f *Folder) readSequenceHead(o Options) (task string) {
	const single, multiple, regression = "single_label_classification", "multi_label_classification", "regression"
	labels := f.readLabels()
	problem := f.config.oneOf("problem_type", single, single, multiple, regression)
	activation, isCrossEncoder := f.readCrossEncoder()

	// Nothing in a folder says that it takes pairs, but rerankers have one label, and models of inference this one.
	isInference := slices.ContainsFunc(labels, func(label string) bool { return strings.EqualFold(label, "entailment") })
	takesPairs := isCrossEncoder || isInference || len(labels) == 1 && problem == single
	if o.Pairs != nil {
		takesPairs = *o.Pairs
	}
	declare(f.consts, "takes_pairs", takesPairs)
	declare(f.consts, "base_model_prefix", f.family.prefix)

	if len(labels) > 1 && problem != regression {
		declare(f.consts, "labels", list(labels))
		declare(f.consts, "is_multi_label", problem == multiple || activation == "sigmoid")
		return "classifier"
	}
	switch {
	case activation != "":
	case problem == regression:
		activation = "identity"
	default:
		activation = "sigmoid"
	}
	declare(f.consts, "num_labels", len(labels))
	declare(f.consts, "is_regression", problem == regression)
	declare(f.consts, "score_activation", activation)
	return "scorer"
}

// readLabels returns the names of the labels. Those that transformers has only numbered are named by their numbers.
func (f *Folder) readLabels() []string {
	const maxLabels = 1 << 16
	named := member[map[string]string](f.config, "id2label", nil, "an object with a name for each number", nil)
	count := len(named)
	if count == 0 {
		count = f.config.whole("num_labels", 2, 1, maxLabels)
	}
	labels := make([]string, count)
	isTaken := map[string]bool{}
	for i := range labels {
		number := strconv.Itoa(i)
		name, found := named[number]
		if len(named) == 0 || name == "LABEL_"+number {
			name = number
		} else if !found || name == "" || isTaken[name] {
			f.config.refuse("id2label", fmt.Sprintf("it must give %d a name of its own", i))
			break
		}
		labels[i] = name
		isTaken[name] = true
	}
	return labels
}

// readCrossEncoder returns what sentence-transformers applies to the logits, or "", from any of the places that it has kept that in.
func (f *Folder) readCrossEncoder() (activation code, isCrossEncoder bool) {
	nested := f.config.object("sentence_transformers")
	nested.pass("version")
	places := []struct {
		*settings
		key string
	}{{f.config, "sbert_ce_default_activation_function"}, {nested, "activation_fn"}, {f.pipeline, "activation_fn"}}
	for _, place := range places {
		if place.has(place.key) {
			activation = torchActivation(place.settings, place.key, "")
		}
	}
	nested.refuseRest()
	return activation, activation != "" || nested.members != nil || f.pipeline.text("model_type", "") == "CrossEncoder"
}
