package huggingface

import (
	"cmp"
	"fmt"
	"slices"
)

// This file reads the configurations of language models. The defaults are those of transformers.

func readGPT2(c *constants) dimensions {
	d := dimensions{vocabulary: c.size("vocab_size", 50257), positions: c.size("n_positions", 1024), width: c.size("n_embd", 768)}
	c.depth("n_layer", 12)
	d.heads = c.divisor("n_head", 12, d.width)
	c.size("n_inner", 4*d.width)
	c.activation("activation_function", "gelu_new")
	c.positive("layer_norm_epsilon", 1e-5)
	c.flag("scale_attn_weights", true)
	c.flag("scale_attn_by_inverse_layer_idx", false)
	c.rate("embd_pdrop", 0.1)
	c.rate("attn_pdrop", 0.1)
	c.rate("resid_pdrop", 0.1)
	c.config.pass("reorder_and_upcast_attn")                                   // all is float32 anyway
	c.config.pass("n_ctx", "n_special", "predict_special_tokens", "summary_*") // transformers has dropped them, or they are for other heads
	return d
}

func readLlama(c *constants) dimensions {
	d, layers := readLlamaBlocks(c, llamaDefaults{vocabulary: 32000, intermediate: 11008, positions: 2048})
	isBiased := c.config.flag("attention_bias", false)
	declare(c, "input_bias", isBiased)
	declare(c, "output_bias", isBiased)
	c.flag("mlp_bias", false)
	declare(c, "norms_heads", false)
	declare(c, "windows", noWindows(layers))
	only(c.config, "rope_interleaved", false)
	c.config.pass("pretraining_tp", "is_llama_config") // how training split its products, and which program did
	return d
}

func readQwen2(c *constants) dimensions {
	d, layers := readLlamaBlocks(c, llamaDefaults{vocabulary: 151936, intermediate: 22016, positions: 32768})
	declare(c, "input_bias", true)
	declare(c, "output_bias", false)
	declare(c, "mlp_bias", false)
	declare(c, "norms_heads", false)
	declare(c, "windows", readWindows(c.config, layers))
	only(c.config, "use_mrope", false)
	return d
}

func readQwen3(c *constants) dimensions {
	d, layers := readLlamaBlocks(c, llamaDefaults{vocabulary: 151936, intermediate: 22016, positions: 32768, head: 128})
	isBiased := c.config.flag("attention_bias", false)
	declare(c, "input_bias", isBiased)
	declare(c, "output_bias", isBiased)
	declare(c, "mlp_bias", false)
	declare(c, "norms_heads", true)
	declare(c, "windows", readWindows(c.config, layers))
	return d
}

// llamaDefaults is where the defaults of Llama's relatives differ.
type llamaDefaults struct {
	vocabulary, intermediate, positions int
	head                                int // 0 for an equal part of the width
}

func readLlamaBlocks(c *constants, defaults llamaDefaults) (d dimensions, layers int) {
	d.vocabulary = c.size("vocab_size", defaults.vocabulary)
	d.width = c.size("hidden_size", 4096)
	c.size("intermediate_size", defaults.intermediate)
	layers = c.depth("num_hidden_layers", 32)
	d.heads = c.size("num_attention_heads", 32)
	c.divisor("num_key_value_heads", d.heads, d.heads)
	c.size("head_dim", cmp.Or(defaults.head, d.width/d.heads))
	c.activation("hidden_act", "silu")
	c.positive("rms_norm_eps", 1e-6)
	c.rate("attention_dropout", 0)
	d.positions = readRotary(c, c.config.size("max_position_embeddings", defaults.positions))
	return d, layers
}

func noWindows(layers int) code { return codef("repeat(none, %d)", layers) }

// readWindows returns how many tokens each of Qwen's layers sees.
func readWindows(config *settings, layers int) code {
	const full, sliding = "full_attention", "sliding_attention"
	isSliding := config.flag("use_sliding_window", false) && string(config.members["sliding_window"]) != "null"
	window := config.size("sliding_window", 4096)
	firstSliding := config.whole("max_window_layers", 28, 0, maxSize)
	what := fmt.Sprintf("%d of %s and %s, the second only with use_sliding_window", layers, full, sliding)
	types := member(config, "layer_types", nil, what, func(types []string) bool {
		return len(types) == layers && !slices.ContainsFunc(types, func(t string) bool { return t != full && (t != sliding || !isSliding) })
	})
	if !isSliding {
		return noWindows(layers)
	}
	windows := slices.Repeat([]code{none}, layers)
	for i := range windows {
		if types == nil && i >= firstSliding || types != nil && types[i] == sliding {
			windows[i] = spell(window)
		}
	}
	return list(windows)
}
