package reference

import "github.com/netc/netc/parser"

// Statements returns an entry for each keyword of the language, and for each kind of data that an input may be.
// Its Declaration is how it is written.
func Statements() []Entry {
	entries := []Entry{
		{Name: "class", Declaration: `input NAME class(5), NAME [SHAPE] class("a", "b")`,
			Doc: "An input or a target that is one of some classes, numbered from 0 or named. Use it through embedding, one_hot or float, or as the target of cross_entropy."},
		{Name: "byte", Declaration: "input NAME [n <= 512] byte", Doc: "An input or a target of class(256), which Go holds as bytes."},
		{Name: "integer", Declaration: "input NAME [SHAPE] int64",
			Doc: "An input or a target of exact integers: int8, int16, int32, int64, or one of those with u before it. They wrap round, and become floats beside a float."},
		{Name: "image", Declaration: "input NAME [3, 224, 224] image(resize: 256, range: [-1, 1], crop: true)",
			Doc: "An input or a target that is read from a picture of 1 or 3 channels. By default it is scaled to cover the shape and cropped at the centre, with values from 0 to 1."},
		{Name: "audio", Declaration: "input NAME [n <= 160000] audio(rate: 16000, cut: false)",
			Doc: "An input that is read from a WAV file, as [time] or [channels, time], resampled to the rate, with values from -1 to 1. Silence fills a fixed length. A longer sound is an error, or with cut loses its end."},
		{Name: "text", Declaration: `input NAME [n <= 256] text("tokenizer.json", pair: ["a", "b"], prefix: "", trim: false, lowercase: false)`,
			Doc: "An input that is given as a string, or as a pair of them. The net gets the tokens as classes, cut to the bound."},
		{Name: "time", Declaration: `input NAME time(order: "dmy") from ["Date", "Time"]`,
			Doc: "An input that is given as a date or a time. The net gets its days since 1970 and its seconds since midnight; see calendar and days."},
		{Name: "amount", Declaration: `input NAME amount(decimal: ",")`,
			Doc: "A number that may be written as a price or a percentage, such as $1,200.50 or 15%."},
		{Name: "category", Declaration: `input NAME category("a", "b", drop: 0.02)`,
			Doc: "An input that is given as any string. The net gets a class for each name, and a last one for what is new or blank, to which training gives the share drop of the values."},
		{Name: "hashed", Declaration: "input NAME hashed(65536, drop: 0.02)",
			Doc: "An input that is given as any string, such as an identifier. The net gets one of that many classes, of which the last is for blanks."},
		{Name: "words", Declaration: "input NAME [64] words(16384, pairs: false, letters: [3, 5])",
			Doc: "An input that is given as free text. The net gets a class for each word, by a hash, cut or padded to the size; see bag."},
		{Name: "at", Declaration: `input NAME [48] from "COLUMN" at range(-47, 1)`,
			Doc: "The rows of a series that an input or a target is taken from, counted from the example's own."},
		{Name: "tokens", Declaration: `input NAME [n <= 256] tokens("tokenizer.json")`,
			Doc: "An input that Go gives as tokens, which the package's Encode makes of a text."},
	}
	for keyword, usage := range parser.Usages() {
		entries = append(entries, Entry{Name: keyword, Declaration: usage, Doc: meanings[keyword]})
	}
	return entries
}

var meanings = map[string]string{
	"net":       "The network of a file. It describes one example; the compiler adds the batch.",
	"layer":     "A function from tensors and settings to tensors. Each call has weights of its own.",
	"optimizer": "Returns the new value of a parameter w, from its gradient w', step, rate and its own states.",
	"import":    "Brings in what another file declares, but for its net. The path is relative to this file.",
	"const":     "A value that is known at compile time.",
	"input": `What the net is given: a scalar, or a tensor of some shape, where n <= 100 is a length that each example chooses.
See class, byte, integer, image, audio, text and tokens for other kinds than floats. from "COLUMN" names a table's column exactly.`,
	"target": "As input, but given only to the loss.",
	"output": "Returns values to the caller.",
	"loss":   "One number for each example, averaged over the batch. Several add up.",
	"train": `How to train; every part is optional. The optimiser comes first: adam(rate: 0.001) by default, and 'netc doc' lists the others.
batch: examples in each step, or "all" (32). epochs: passes over the examples (10). validation: the fraction that is kept out to
choose the best epoch by. patience: stop after so many epochs without a better one. schedule: a layer such as cosine_decay.
gradients: a layer such as clip_norm(1). penalty: a layer such as l1(1e-5). constraint: a layer such as max_norm(3).
time: a column such as "date", or a list such as ["year", "month"]; the latest rows are held out, and validate.
group: a column such as "customer"; rows that share its value stay on one side.
margin: by how much an epoch must lower the sum of the validation losses to replace the starting weights (0).
refit: true to go on from the best epoch with the validation rows too.`,
	"entry":     "A further method of the model, with the same weights. Its block sees the net's values, and has inputs and outputs of its own.",
	"objective": "Trains the weights whose names have these prefixes by the losses in its block alone.",
	"param":     "A learned tensor. It starts as a number, a list, uniform(…) or normal(…); frozen: true keeps it so.",
	"buffer":    "A tensor of the weights file that only update changes.",
	"statistic": "A weight that is the mean of a value over the training examples.",
	"state":     "A value that passes from one step of a scan, call of a stream or step of an optimiser to the next.",
	"update":    "Gives a state or a buffer its next value.",
	"scan":      "Runs its block for each element along the first axis of some sequences. Afterwards each tensor that it named is a sequence.",
	"shared":    "Names a pipeline that has the same weights wherever it is called.",
	"neurons":   "Declares neurons, each of which applies an activation to the weighted sum of its edges: a, b, 1 -> h.",
	"gradient":  "Declares the gradient of a value y: y' is what arrives, and each x' that the block assigns goes to x.",
	"over":      "Introduces indices, by which its block defines tensors element by element.",
	"for":       "Repeats its block at compile time.",
	"if":        "Chooses a block at compile time.",
	"else":      "The block that is chosen when the if before it is not.",
	"builtin":   "Declares, in the library alone, a layer that the compiler itself provides.",
	"require":   "A compile error unless the condition holds.",
	"return":    "Gives the result of a layer or an optimiser.",
}
