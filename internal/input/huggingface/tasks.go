package huggingface

import (
	"cmp"
	"slices"
	"strings"

	"github.com/netc/netc/ir"
)

// readTask tells the task by the class of transformers that saved the model, and by the modules that follow it.
func (f *Folder) readTask(d dimensions, modules []module, o Options) {
	class := append(f.config.texts("architectures"), "Model")[0]
	isAny := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(class, suffix) })
	}
	switch isDecoder := f.family.isDecoder(); {
	case len(modules) > 0 || !isDecoder && isAny("Model", "ForMaskedLM", "ForPreTraining"):
		f.task = "embedder"
		f.readText(d, o)
		f.readEmbedder(modules, d, o)
	case !isDecoder && isAny("ForSequenceClassification"):
		f.readText(d, o)
		f.task = f.readSequenceHead(o)
	case isDecoder && isAny("Model", "ForCausalLM"):
		f.task = "language_model"
		f.readLanguageModel(d, o)
	case isDecoder:
		f.config.refuse("architectures", "netc implements this model_type only as a language model or an embedder")
	default:
		f.config.refuse("architectures", "netc implements this model_type only as an embedder or ForSequenceClassification")
	}
	if o.Prompt != nil && f.task != "embedder" {
		f.faults.addf("%s: --prompt is only for an embedder", f.root)
	}
	if o.Pairs != nil && f.task != "classifier" && f.task != "scorer" {
		f.faults.addf("%s: --pairs is only for a classifier or a reranker", f.root)
	}
}

// defaultContext bounds a language model's tokens unless the user does. Many serve a hundred thousand, whose cache takes gigabytes.
const defaultContext = 2048

func (f *Folder) readLanguageModel(d dimensions, o Options) {
	context := f.declareContext(cmp.Or(o.Context, min(d.positions, defaultContext)), d)
	atOnce := min(context, d.mostQueries(context))
	if o.Trainable {
		atOnce = min(atOnce, ir.MaxElements/d.vocabulary) // the loss has the logits of each token
	}
	declare(f.consts, "most_at_once", atOnce)
	f.isTied = f.consts.flag("tie_word_embeddings", f.family.isTied)
	declare(f.consts, "base_model_prefix", f.family.prefix)
}

func (f *Folder) declareContext(context int, d dimensions) int {
	if context > d.positions {
		f.faults.addf("%s: the context cannot be %d tokens, since the model's positions serve only %d", f.config.path, context, d.positions)
	}
	return declare(f.consts, "context", context)
}

// mostQueries returns how many tokens can attend to a context at once, with scores that are within the limit on a tensor.
func (d dimensions) mostQueries(context int) int { return ir.MaxElements / d.heads / context }
