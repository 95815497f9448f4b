// Times each net on both engines, by the method in docs/browser.md, and posts the outcome.
// An engine has run(first, count), which makes that many calls, and outputs(), which gives the results of the last.

const examples = 64;
const tolerance = 1e-4;
const turn = 50, rounds = 7, fewestRounds = 3, enough = 1000; // in milliseconds
const slowestBatched = 2e-3; // a net that takes more seconds for one example is not timed on a batch

const download = async (name) => new Uint8Array(await (await fetch(name)).arrayBuffer());
const product = (sizes) => sizes.reduce((a, b) => a * b, 1);

function check(failure) {
	if (failure) throw new Error(failure);
}

// randomInputs gives each input its values for all examples. Integers are 1, which serves as a token and as a mask.
function randomInputs(session) {
	let state = 1;
	const uniform = () => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32 - 0.5) * Math.sqrt(12);
	return session.inputMetadata.map(({name, type, shape}) => {
		const size = product(shape.slice(1));
		const values = new Float32Array(examples * size).map(type === "float32" ? uniform : () => 1);
		return {name, type, shape, size, values};
	});
}

// byExample lays the inputs out as a slice of Go's structs has them.
function byExample(inputs) {
	const all = new Float32Array(inputs.reduce((sum, input) => sum + input.values.length, 0));
	for (let example = 0, at = 0; example < examples; example++) {
		for (const {size, values} of inputs) {
			all.set(values.subarray(example * size, (example + 1) * size), at);
			at += size;
		}
	}
	return new Uint8Array(all.buffer);
}

function netcEngine(batch) {
	return {
		run: (first, count) => check(netc.run(batch, first, count)),
		outputs: () => new Float32Array(netc.outputs(batch).buffer),
	};
}

function ortEngine(session, inputs, batch) {
	const tensor = ({type, shape, size, values}, first) => {
		const part = values.subarray(first * size, (first + batch) * size);
		const data = type === "float32" ? part : Array.from(part);
		return new ort.Tensor(type, data, [batch, ...shape.slice(1)]);
	};
	const feeds = Array.from({length: examples / batch}, (_, i) => Object.fromEntries(inputs.map((input) => [input.name, tensor(input, i * batch)])));
	let results;
	return {
		async run(first, count) {
			for (let i = first; i < first + count; i++) results = await session.run(feeds[i % feeds.length]);
		},
		outputs: () => results[session.outputNames[0]].data,
	};
}

// takeTurn returns the mean seconds of a call.
async function takeTurn(engine) {
	const start = performance.now();
	let count = 0;
	while (performance.now() - start < turn) {
		const more = 1 + (count >> 2);
		await engine.run(count, more);
		count += more;
	}
	return (performance.now() - start) / count / 1000;
}

function median(values) {
	const sorted = values.toSorted((a, b) => a - b);
	return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

function compare(want, got) {
	const length = (values) => Math.sqrt(values.reduce((sum, x) => sum + x * x, 0));
	const difference = length(want.map((x, i) => x - got[i])) / length(want);
	check(!(difference <= tolerance) && `the outputs differ by ${difference} of their length`);
}

async function race(engines) {
	for (const engine of engines) {
		await takeTurn(engine); // the browser optimises what it has seen run
		await engine.run(1, 1);
	}
	compare(...engines.map((engine) => engine.outputs()));
	const means = engines.map(() => []);
	const start = performance.now();
	for (let round = 0; round < rounds && (round < fewestRounds || performance.now() - start < enough); round++) {
		for (const [i, engine] of engines.entries()) means[i].push(await takeTurn(engine));
	}
	return means.map(median);
}

async function measure(name) {
	const session = await ort.InferenceSession.create(await download(`${name}.onnx`), {graphOptimizationLevel: "all"});
	const inputs = randomInputs(session);
	check(netc.open(netc.nets.indexOf(name), await download(`${name}.safetensors`), examples, byExample(inputs)));
	const at = (batch) => race([netcEngine(batch), ortEngine(session, inputs, batch)]);
	const seconds = [await at(1)];
	if (inputs[0].shape[0] !== 1 && seconds[0][0] < slowestBatched) seconds.push(await at(examples));
	await session.release();
	return {Net: name, Seconds: seconds};
}

async function measureAll() {
	ort.env.wasm.numThreads = 1;
	const go = new Go();
	go.run((await WebAssembly.instantiateStreaming(fetch("main.wasm"), go.importObject)).instance);
	const rows = [];
	for (const name of netc.nets) {
		rows.push(await measure(name).catch((failure) => check(`${name}: ${failure}`)));
	}
	check(rows.length === 0 && `no net's name matches ${wanted}`);
	return {
		Engines: ["netc", "onnxruntime-web"], Batches: [1, examples], Rows: rows,
		Software: [netc.version, `onnxruntime-web ${ort.env.versions.web}`, navigator.userAgent.match(/Chrome\/\d+/)[0].replace("Chrome/", "Chromium ")],
	};
}

const outcome = await measureAll().catch((failure) => ({Error: String(failure)}));
await fetch("outcome", {method: "POST", body: JSON.stringify(outcome)});
