package conformance

func (w *netWriter) denseNet() {
	x := w.begin("Dense", w.size(300))
	for range w.between(2, 5) {
		x = pick(w.chooser, w.dense, w.dense, w.normalisedDense, w.linear, w.dropout, w.features,
			w.denseResidual, w.denseBranches, w.tiedDense, w.sharedDense, w.neurons, w.neurons)(x)
	}
	w.finish(x, w.size(70))
}

// wideDenseNet has a sum of over 1536 terms, and layers of over 256 and over 64 units.
func (w *netWriter) wideDenseNet() {
	w.smooth = true
	x := w.begin("WideDense", w.between(1537, 1900))
	for _, units := range []int{w.between(257, 330), w.between(65, 200), w.between(257, 600)} {
		x = w.let("%s |> dense(%d) |> %s |> %s", x, units, pick(w.chooser, "identity", "layernorm", "dropout(0.2)"), w.activation())
	}
	w.finish(x, pick(w.chooser, 8, 32, 100, 300))
}

func (w *netWriter) linear(x tensor) tensor {
	return w.let("%s |> dense(%d%s)", x, w.size(300), w.weightOptions())
}

func (w *netWriter) activate(x tensor) tensor { return w.let("%s |> %s", x, w.activation()) }

func (w *netWriter) dense(x tensor) tensor { return w.activate(w.linear(x)) }

// normalisedDense keeps a few units, and a large epsilon, since a deviation near zero magnifies rounding.
func (w *netWriter) normalisedDense(x tensor) tensor {
	norm := pick(w.chooser, "batchnorm(epsilon: 0.01)", "batchnorm(frozen: true)", "layernorm", "z_score")
	return w.activate(w.let("%s |> dense(%d) |> %s", x, 4+w.size(100), norm))
}

func (w *netWriter) dropout(x tensor) tensor {
	return w.let("%s |> %s(%v)", x, pick(w.chooser, "dropout", "channel_dropout"), pick(w.chooser, 0.1, 0.5))
}

func (w *netWriter) features(x tensor) tensor {
	return w.let("%s |> %s(%d, width: sqrt(%d), frozen: %t)",
		x, pick(w.chooser, "cosine_features", "rbf_features"), w.size(70), 1+x.len(), w.oneIn(3))
}

func (w *netWriter) denseResidual(x tensor) tensor {
	return w.let("%s %s dense(%s, %d)", x, pick(w.chooser, "+", "+", "-", "*"), w.dense(x), x.len())
}

func (w *netWriter) denseBranches(x tensor) tensor {
	return w.let("concat(%s, %s[%d:], %s)", w.dense(x), x, w.IntN(x.len()), w.linear(x))
}

func (w *netWriter) tiedDense(x tensor) tensor {
	code := w.let("%s |> dense(%d) |> %s", x, w.size(70), w.activation())
	return w.let("%s |> dense(%d, weight: transpose(%[1]s.weight))", code, x.len())
}

func (w *netWriter) sharedDense(x tensor) tensor {
	layer := w.fresh("twice")
	w.line("shared %s = dense(%d) |> %s", layer, x.len(), w.activation())
	return w.let("%s |> %s |> %[2]s", x, layer)
}

// neurons adds two arrays of neurons, with edges that skip the first.
func (w *netWriter) neurons(x tensor) tensor {
	declare := func() tensor {
		array := tensor{w.fresh("n"), []int{w.size(40)}}
		w.line("neurons %s %s: %s", array, list(array.shape...), w.activation())
		w.line("1 -> %s", array)
		return array
	}
	hidden, last := declare(), declare()
	w.connect(x, hidden)
	w.connect(hidden, last)
	w.connect(x, last)
	return w.let("concat(%s, %s[:1])", last, hidden)
}

// connect adds every edge, a band of them, or a few for each target.
func (w *netWriter) connect(from, to tensor) {
	each := pick(w.chooser, from.len(), (from.len()+2)/3, 1, min(from.len(), 2))
	if each == from.len() {
		w.line("%s -> %s", from, to)
		return
	}
	w.line("for i in range(%d) { for k in range(%d) { %s[(%d * i + k) %% %d] -> %s[i]%s } }",
		to.len(), each, from, w.between(1, 7), from.len(), to, pick(w.chooser, "", "", "", " = 0.25, frozen: true"))
}
