package huggingface

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"

	"al.essio.dev/pkg/shellescape"

	"github.com/netc/netc/internal/input/tokenizer"
	"github.com/netc/netc/runtime/tokens"
)

// This file reads how a text becomes tokens, as far as tokenizer.json does not say.

// readText is for a net whose input is text.
func (f *Folder) readText(d dimensions, o Options) {
	if f.Tokenizer == "" {
		const script = "import sys, transformers as t; t.AutoTokenizer.from_pretrained(sys.argv[1]).backend_tokenizer.save(sys.argv[1] + '/tokenizer.json')"
		f.faults.addf("%s has no %s; if it has a vocabulary in another form, convert that with\n\tpython -c %q %s",
			f.dir, tokenizerFile, script, shellescape.Quote(f.dir))
		return
	}
	// The rest of this file is for chats, for padding, or says again what tokenizer.json does.
	wrapper := readSettings(filepath.Join(f.dir, "tokenizer_config.json"), &f.faults)
	only(wrapper, "truncation_side", "right")
	f.checkNormaliser(wrapper)
	length := int(min(math.Ceil(wrapper.positive("model_max_length", maxSize)), maxSize))

	// Early releases named the file after the architecture.
	module := readSettings(cmp.Or(find(f.dir, "sentence_bert_config.json"), find(f.dir, "sentence_"+f.config.text("model_type", "")+"_config.json")), &f.faults)
	length = min(module.size("max_seq_length", length), d.positions)
	length = f.declareContext(cmp.Or(o.Context, length), d)
	if length > d.mostQueries(length) {
		f.faults.addf("%s: netc cannot attend to %d tokens at once with %d heads; cut texts shorter with --bound context=%d or less",
			f.dir, length, d.heads, int(math.Sqrt(float64(d.mostQueries(1)))))
	}
	f.isLowered = declare(f.consts, "do_lower_case", module.flag("do_lower_case", false))
	module.oneOf("transformer_task", "feature-extraction", "feature-extraction", "sequence-classification")
	module.oneOf("module_output_name", "token_embeddings", "token_embeddings", "scores")
	module.object("processing_kwargs").refuseRest()
	modalities := module.object("modality_config")
	modalities.pass("text")
	modalities.refuseRest()
	module.pass("unpad_inputs")
	module.refuseRest()
}

// checkNormaliser refuses the settings by which transformers would override BERT's normaliser in tokenizer.json.
func (f *Folder) checkNormaliser(overrides *settings) {
	if !overrides.has("do_lower_case") {
		return
	}
	var file struct{ Normalizer map[string]json.RawMessage }
	readJSON(f.Tokenizer, &file, new(faults)) // the tokenizer's own reader reports a faulty file
	if string(file.Normalizer["type"]) != `"BertNormalizer"` {
		return
	}
	for _, names := range [][2]string{{"do_lower_case", "lowercase"}, {"strip_accents", "strip_accents"}, {"tokenize_chinese_chars", "handle_chinese_chars"}} {
		key, own := names[0], file.Normalizer[names[1]]
		if overrides.has(key) && own != nil && string(overrides.members[key]) != string(own) {
			overrides.refuse(key, fmt.Sprintf("%s has %q: %s; make the two agree", tokenizerFile, names[1], own))
		}
	}
}

// promptLength counts a prompt's tokens as sentence-transformers does: with the special tokens, but for one at the end.
func (f *Folder) promptLength(prompt string) int {
	compiled, err := tokenizer.Read(f.Tokenizer, f.isLowered)
	if err != nil {
		return 0 // compiling the net reports it
	}
	t := tokens.Open(compiled.Tables)
	encoded := t.Encode(nil, prompt)
	if len(encoded) > 0 && t.IsSpecial(encoded[len(encoded)-1]) {
		return len(encoded) - 1
	}
	return len(encoded)
}
