package huggingface_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/internal/input/huggingface"
	"github.com/netc/netc/runtime/safetensors"
)

func copyOf(t *testing.T, folder string) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", folder))); err != nil {
		t.Fatal(err)
	}
	return dir
}

func write(t *testing.T, path string, content []byte) {
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
}

// change gives a file the members of an object. Anything else takes the place of the file.
func change(t *testing.T, path, text string) {
	members := map[string]json.RawMessage{}
	before, _ := os.ReadFile(path)
	_ = json.Unmarshal(before, &members)
	if json.Unmarshal([]byte(text), &members) != nil {
		write(t, path, []byte(text))
		return
	}
	write(t, path, must(json.Marshal(members)))
}

func load(dir string, o huggingface.Options) error {
	folder, err := huggingface.Open(dir, o)
	if err == nil {
		_, err = folder.Weights()
	}
	return err
}

func expect(t *testing.T, err error, part string) {
	t.Helper()
	if (err == nil) != (part == "") || err != nil && !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, but want %q", err, part)
	}
}

func TestSettingsAreRefusedByName(t *testing.T) {
	const transformer, pooling = `{"type": "sentence_transformers.models.Transformer"}`, `{"path": "1_Pooling", "type": "sentence_transformers.models.Pooling"}`
	for _, c := range []struct{ file, change, want string }{
		{"llama3/config.json", `{"model_type": "mamba"}`, `config.json: "model_type" is "mamba", but netc implements only bert,`},
		{"llama3/config.json", `{"architectures": ["LlamaForQuestionAnswering"]}`, `"architectures"`},
		{"llama3/config.json", `{"quantization_config": {"bits": 4}}`, `"quantization_config" is {"bits":4}`},
		{"llama3/config.json", `{"final_logit_softcapping": 30}`, `"final_logit_softcapping"`},
		{"llama3/config.json", `{"sliding_window": 4}`, `"sliding_window"`},
		{"llama3/config.json", `{"sliding_window": null, "_name_or_path": "a/b", "top_k": 50, "pruned_heads": {}}`, ""},
		{"llama3/config.json", `{"hidden_act": "xielu"}`, `"hidden_act" is "xielu"`},
		{"llama3/config.json", `{"partial_rotary_factor": 0.5}`, `"partial_rotary_factor"`},
		{"llama3/config.json", `{"rope_scaling": {"type": "mrope"}}`, `"rope_scaling.type" is "mrope"`},
		{"llama3/config.json", `{"rope_scaling": {"type": "linear"}}`, `"rope_scaling.factor" is missing`},
		{"llama3/config.json", `{"rope_scaling": {"type": "linear", "factor": 2, "alpha": 3}}`, `"rope_scaling.alpha"`},
		{"llama3/config.json", `{"num_key_value_heads": 3}`, `"num_key_value_heads" is 3, but it must divide 4`},
		{"llama3/config.json", `{"num_hidden_layers": 1e9}`, `"num_hidden_layers"`},
		{"llama3/config.json", `{"hidden_size": "8"}`, `"hidden_size" is "8", but it must be a whole number`},
		{"llama3/config.json", `{"intermediate_size": 13}`, "misshapen: model.layers.0.mlp.gate_proj.weight"},
		{"llama3/config.json", "{\n\"a\": }", "config.json:2: the file is not JSON"},
		{"llama-sharded/config.json", `{"mlp_bias": false}`, "extra: model.layers.0.mlp.up_proj.bias"},
		{"llama-sharded/config.json", `{"tie_word_embeddings": true}`, "lm_head.weight differs from model.embed_tokens.weight"},
		{"qwen2/config.json", `{"layer_types": ["full_attention", "linear_attention"]}`, `"layer_types"`},
		{"gpt2/config.json", `{"add_cross_attention": true}`, `"add_cross_attention"`},
		{"bert-reranker/config.json", `{"position_embedding_type": "relative_key"}`, `"position_embedding_type"`},
		{"bert-reranker/config.json", `{"is_decoder": true}`, `"is_decoder"`},
		{"bert-reranker/config.json", `{"pruned_heads": {"0": [1]}}`, `"pruned_heads.0"`},
		{"bert-reranker/config.json", `{"architectures": ["BertForTokenClassification"]}`, `"architectures"`},
		{"bert-reranker/config.json", `{"id2label": {"0": "a", "2": "b"}}`, "it must give 1 a name"},
		{"bert-reranker/tokenizer_config.json", `{"truncation_side": "left"}`, `"truncation_side"`},
		{"bert-reranker/tokenizer_config.json", `{"do_lower_case": false}`, `tokenizer.json has "lowercase": true`},
		{"bert-embedder/1_Pooling/config.json", `{"pooling_mode": "median"}`, `"pooling_mode" is "median"`},
		{"bert-embedder/sentence_bert_config.json", `{"query_length": 4}`, `"query_length"`},
		{"bert-embedder/config_sentence_transformers.json", `{"default_prompt_name": "query"}`, `no prompt named "query"`},
		{"bert-embedder/modules.json", `[{"type": "custom.Transformer"}]`, `the module "custom.Transformer"`},
		{"bert-embedder/modules.json", `[` + transformer + `, ` + pooling + `, {"type": "sentence_transformers.models.CNN"}]`, "models.CNN"},
		{"bert-embedder/modules.json", `[` + transformer + `, {"path": "../x"}]`, "not in the model's folder"},
		{"distilbert-embedder/2_Dense/config.json", `{"activation_function": "torch.nn.Softmax"}`, `"activation_function"`},
	} {
		t.Run(c.change, func(t *testing.T) {
			folder, file, _ := strings.Cut(c.file, "/")
			dir := copyOf(t, folder)
			change(t, filepath.Join(dir, file), c.change)
			expect(t, load(dir, huggingface.Options{}), c.want)
		})
	}
}

func TestOptions(t *testing.T) {
	expect(t, load("testdata/gpt2", huggingface.Options{Context: 17}), "positions serve only 16")
	expect(t, load("testdata/llama-longrope", huggingface.Options{Context: 17}), "positions serve only 16")
	expect(t, load("testdata/qwen2", huggingface.Options{Context: 1024}), "")
	expect(t, load("testdata/gpt2", huggingface.Options{Prompt: new("query")}), "only for an embedder")
	expect(t, load("testdata/bert-embedder", huggingface.Options{Pairs: new(true)}), "only for a classifier")

	if got := must(huggingface.Open("testdata/distilbert-classifier", huggingface.Options{Pairs: new(true)})).Model; got.Inputs[0].Text.Pair == nil ||
		!slices.Equal(got.Outputs[2].To.Names, []string{"bad", `so "so" {x}`, "good"}) {
		t.Errorf("the classifier takes %q and gives %q", got.Inputs[0].Text.Texts(), got.Outputs[2].To.Names)
	}
	const prompt = "Say \"{why}\"\nQuery:"
	dir := copyOf(t, "bert-embedder")
	change(t, filepath.Join(dir, "config_sentence_transformers.json"), `{"prompts": {"ask": `+string(must(json.Marshal(prompt)))+`}}`)
	if got := must(huggingface.Open(dir, huggingface.Options{Prompt: new("ask")})).Model.Inputs[0].Text.Prefix; got != prompt {
		t.Errorf("the prompt is %q", got)
	}
}

func TestLongContexts(t *testing.T) {
	dir := copyOf(t, "qwen3")
	change(t, filepath.Join(dir, "config.json"), `{"max_position_embeddings": 131072}`)
	for context, atOnce := range map[int]int{0: 2048, 16384: 16384, 131072: 2048} {
		model := must(huggingface.Open(dir, huggingface.Options{Context: context})).Model
		if got := model.Inputs[0].Shape.Example()[0].Size; got != atOnce {
			t.Errorf("with a context of %d a call takes %d tokens, not %d", context, got, atOnce)
		}
	}
	dir = copyOf(t, "qwen3-embedder")
	change(t, filepath.Join(dir, "config.json"), `{"max_position_embeddings": 32768}`)
	expect(t, load(dir, huggingface.Options{}), "--bound context=16384 or less")
	expect(t, load(dir, huggingface.Options{Context: 16384}), "")
}

func TestATiedTableMayHaveEitherNameOrBoth(t *testing.T) {
	for _, keepsTable := range []bool{false, true} {
		dir := copyOf(t, "qwen3")
		path := filepath.Join(dir, "model.safetensors")
		file := must(safetensors.Parse(must(os.ReadFile(path))))
		i := slices.IndexFunc(file.Tensors, func(t safetensors.Tensor) bool { return t.Name == "model.embed_tokens.weight" })
		if keepsTable {
			file.Tensors = append(file.Tensors, file.Tensors[i])
		}
		file.Tensors[i].Name = "lm_head.weight"
		var content bytes.Buffer
		must(file.WriteTo(&content))
		write(t, path, content.Bytes())
		expect(t, load(dir, huggingface.Options{}), "")
	}
}
