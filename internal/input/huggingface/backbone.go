package huggingface

// Backbone says how a net of one's own calls the layer transformer of [Folder.Source]: the declaration of a text input
// after its name, and the expression for the prefix of the weights' names.
func (f *Folder) Backbone() (input, prefix string) {
	const text = "[n <= context] text(tokenizer, classes: vocab_size"
	switch f.task {
	case "embedder":
		return text + ", lowercase: do_lower_case, prefix: prompt)", `""`
	case "language_model":
		return text + ")", "base_model_prefix"
	}
	return text + ", lowercase: do_lower_case)", "base_model_prefix"
}
