package huggingface

// This file reads the configurations of BERT and its relatives. The defaults are those of transformers.

func readBERT(c *constants) dimensions { return readBERTBlocks(c, 30522) }

func readRoBERTa(c *constants) dimensions {
	d := readBERTBlocks(c, 50265)
	padding := c.config.whole("pad_token_id", 1, 0, d.positions-2)
	declare(c, "pad_token_id", padding)
	d.positions -= padding + 1
	return d
}

func readBERTBlocks(c *constants, vocabulary int) dimensions {
	declare(c, "model_type", c.config.text("model_type", ""))
	d := dimensions{
		vocabulary: c.size("vocab_size", vocabulary),
		positions:  c.size("max_position_embeddings", 512),
		width:      c.size("hidden_size", 768),
	}
	c.size("type_vocab_size", 2)
	c.size("intermediate_size", 3072)
	c.depth("num_hidden_layers", 12)
	d.heads = c.divisor("num_attention_heads", 12, d.width)
	c.activation("hidden_act", "gelu")
	c.positive("layer_norm_eps", 1e-12)
	c.rate("attention_probs_dropout_prob", 0.1)
	c.rate("classifier_dropout", c.rate("hidden_dropout_prob", 0.1))
	only(c.config, "position_embedding_type", "absolute")
	only(c.config, "directionality", "bidi")
	only(c.config, "embedding_size", d.width)
	return d
}

func readDistilBERT(c *constants) dimensions {
	d := dimensions{
		vocabulary: c.size("vocab_size", 30522),
		positions:  c.size("max_position_embeddings", 512),
		width:      c.size("dim", 768),
	}
	c.size("hidden_dim", 3072)
	c.depth("n_layers", 6)
	d.heads = c.divisor("n_heads", 12, d.width)
	c.activation("activation", "gelu")
	only(c.config, "hidden_act", c.config.text("activation", "gelu"))
	c.flag("sinusoidal_pos_embds", false)
	declare(c, "hidden_dropout", c.config.rate("dropout", 0.1))
	c.rate("attention_dropout", 0.1)
	c.rate("seq_classif_dropout", 0.2)
	return d
}
