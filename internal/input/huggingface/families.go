package huggingface

// family is one model_type of transformers.
type family struct {
	architecture string // the name of its file in the library
	prefix       string // of the base model's weights, where a head stands on it
	read         func(*constants) dimensions

	// For a language model, table names its embeddings, and isTied is the default of tie_word_embeddings.
	table  string
	isTied bool
}

// dimensions is what a task has to know of an architecture.
type dimensions struct{ vocabulary, width, heads, positions int }

var families = map[string]family{
	"bert":        {architecture: "bert", prefix: "bert", read: readBERT},
	"roberta":     {architecture: "bert", prefix: "roberta", read: readRoBERTa},
	"xlm-roberta": {architecture: "bert", prefix: "roberta", read: readRoBERTa},
	"distilbert":  {architecture: "distilbert", prefix: "distilbert", read: readDistilBERT},

	"gpt2":  {architecture: "gpt2", prefix: "transformer", read: readGPT2, table: "wte.weight", isTied: true},
	"llama": {architecture: "llama", prefix: "model", read: readLlama, table: "embed_tokens.weight"},
	"qwen2": {architecture: "llama", prefix: "model", read: readQwen2, table: "embed_tokens.weight"},
	"qwen3": {architecture: "llama", prefix: "model", read: readQwen3, table: "embed_tokens.weight"},
}

func (f family) isDecoder() bool { return f.table != "" }

// bystanders are the members of config.json that have no bearing on what any net computes.
var bystanders = []string{
	// Where the file comes from, and what other programs keep in it.
	"_*", "*_version", "name_or_path", "model_name", "finetuning_task", "task_specific_params", "tokenizer_class", "transformers.js_config",
	"unsloth*", "max_sequence_length",
	// How transformers loads, trains and returns. The types of the weights are those of their file.
	"dtype", "torch_dtype", "use_bfloat16", "torchscript", "tf_legacy_loss", "initializer_range", "gradient_checkpointing", "use_cache",
	"attn_implementation", "chunk_size_feed_forward", "output_attentions", "output_hidden_states", "output_past", "return_dict",
	"is_decoder", "tie_word_embeddings", "tie_encoder_decoder", "tie_weights_", "*_token_id", "*_token_ids",
	// Heads that the task does not have.
	"id2label", "label2id", "num_labels", "problem_type", "classifier_dropout", "seq_classif_dropout", "qa_dropout", "pooler_*",
	// The defaults of transformers' generate. A program chooses its tokens itself.
	"max_length", "min_length", "do_sample", "early_stopping", "num_beams", "num_beam_groups", "diversity_penalty", "temperature", "top_k",
	"top_p", "typical_p", "repetition_penalty", "length_penalty", "*no_repeat_ngram_size", "bad_words_ids", "num_return_sequences",
	"output_scores", "return_dict_in_generate", "remove_invalid_values", "*suppress_tokens", "prefix",
}
