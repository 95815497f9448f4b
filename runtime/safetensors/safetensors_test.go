package safetensors

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// raw assembles a file without the writer's checks.
func raw(header, data string) []byte {
	return append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header+data...)
}

func encode(tb testing.TB, weights []Weight, metadata map[string]string) []byte {
	tb.Helper()
	var file bytes.Buffer
	if n, err := EncodeWeights(&file, weights, metadata); err != nil || n != int64(file.Len()) {
		tb.Fatalf("EncodeWeights = %d, %v; wrote %d bytes", n, err, file.Len())
	}
	return file.Bytes()
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one containing %q", err, want)
	}
}

func TestWeightsRoundTrip(t *testing.T) {
	weights := []Weight{{Name: "b\"\\\n名😀", Shape: []int{2, 2}, Values: []float32{1, -2, 3e-40, 4}}, {Name: "a", Values: []float32{5}}}
	metadata := map[string]string{"classes": `["cat", "dog"]`, "z": "\x00"}
	file := encode(t, weights, metadata)
	if !bytes.Equal(file, encode(t, weights, metadata)) {
		t.Error("two encodings differ")
	}
	size := binary.LittleEndian.Uint64(file)
	var header map[string]json.RawMessage
	if err := json.Unmarshal(file[8:8+size], &header); err != nil || header[weights[0].Name] == nil || size%8 != 0 {
		t.Errorf("header %s is not aligned JSON with the tensors' names: %v", file[8:8+size], err)
	}
	got := []Weight{{Name: weights[0].Name, Shape: []int{2, 2}, Values: make([]float32, 4)}, {Name: "a", Values: make([]float32, 1)}}
	if err := DecodeWeights(file, got, metadata); err != nil || !reflect.DeepEqual(got, weights) {
		t.Errorf("decoded %v, %v; want %v", got, err, weights)
	}
	for size := range file {
		if DecodeWeights(file[:size], got, nil) == nil {
			t.Errorf("accepted the first %d of %d bytes", size, len(file))
		}
	}
}

func TestNoChangedBitGivesOtherWeights(t *testing.T) {
	weights, metadata := []Weight{{Name: "a", Shape: []int{2}, Values: []float32{1, 2}}, {Name: "b", Shape: []int{2}, Values: []float32{3, 4}}}, map[string]string{"netc.classes.y": "cat"}
	file := encode(t, weights, metadata)
	for bit := range 8 * len(file) {
		changed, got := slices.Clone(file), []Weight{{Name: "a", Shape: []int{2}, Values: make([]float32, 2)}, {Name: "b", Shape: []int{2}, Values: make([]float32, 2)}}
		if changed[bit/8] ^= 1 << (bit % 8); DecodeWeights(changed, got, metadata) == nil && !reflect.DeepEqual(got, weights) {
			t.Errorf("with bit %d changed, the file gives %v", bit, got)
		}
	}
}

func TestChecksumOutlivesACopy(t *testing.T) {
	weights := []Weight{{Name: "a", Values: []float32{1}}, {Name: "b", Values: []float32{2}}}
	parsed, err := Parse(encode(t, weights, nil))
	if err != nil {
		t.Fatal(err)
	}
	// Files that users have carry this very value.
	if got := parsed.Metadata[ChecksumKey]; got != "c7491142" {
		t.Errorf("the checksum is %s", got)
	}
	slices.Reverse(parsed.Tensors)
	parsed.Metadata["format"] = "pt"
	var copied bytes.Buffer
	if _, err := parsed.WriteTo(&copied); err != nil || DecodeWeights(copied.Bytes(), weights, nil) != nil {
		t.Errorf("a copy with the tensors in another order is refused (%v)", err)
	}
}

func TestPyTorchStateDict(t *testing.T) {
	file := raw(`{"bn.num_batches_tracked":{"dtype":"I64","shape":[],"data_offsets":[0,8]},
		"half": {"shape":[5], "dtype":"F16", "data_offsets":[18,28]},
		"brain\ud83d\ude00\/":{"dtype":"BF16","shape":[1],"data_offsets":[16,18]},
		"module.double":{"dtype":"F64","shape":[1],"data_offsets":[8,16]}, "__metadata__":{"format":"pt"}}  `,
		"\x07\x00\x00\x00\x00\x00\x00\x00"+"\x00\x00\x00\x00\x00\x00\xf8\x3f"+"\x20\xc0"+
			"\x00\x3c"+"\x00\xc0"+"\xff\x7b"+"\x01\x00"+"\x00\xfc")
	values := make([]float32, 7)
	into := []Weight{{Name: "double", Shape: []int{1}, Values: values[:1]}, {Name: "brain😀/", Shape: []int{1}, Values: values[1:2]}, {Name: "half", Shape: []int{5}, Values: values[2:]}}
	err := DecodeWeights(file, into, map[string]string{"classes": "cat,dog"})
	if want := []float32{1.5, -2.5, 1, -2, 65504, 0x1p-24, float32(math.Inf(-1))}; err != nil || !slices.Equal(values, want) {
		t.Errorf("decoded %v, %v; want %v", values, err, want)
	}
}

func TestDropWrappers(t *testing.T) {
	for _, test := range []struct{ file, net, want string }{
		{"module.fc.weight module.fc.bias", "fc.weight", "fc.weight fc.bias"},
		{"_orig_mod.module.a.weight module.b._orig_mod.weight", "a.weight", "a.weight b.weight"},
		{"module.model.0.weight", "model.0.weight", "model.0.weight"},
		{"fc.weight module.fc.weight", "fc.weight", "fc.weight module.fc.weight"},
		{"submodule.weight module", "weight", "submodule.weight module"},
	} {
		var file File
		for _, name := range strings.Fields(test.file) {
			file.Tensors = append(file.Tensors, Tensor{Name: name})
		}
		file.dropWrappers([]string{test.net})
		if !slices.EqualFunc(file.Tensors, strings.Fields(test.want), func(t Tensor, name string) bool { return t.Name == name }) {
			t.Errorf("for a net with %s, %s become %v, not %s", test.net, test.file, file.Tensors, test.want)
		}
	}
}

func TestHeadersOfOtherWriters(t *testing.T) {
	file := raw(" \n\t"+`{"w":{"note":{"a":[1.5e-3,null,true,"}"],"b":{}},"dtype":"F32","shape":[],"data_offsets":[0,4],"n":-1}}`, "\x00\x00\x80\x3f")
	into := []Weight{{Name: "w", Values: []float32{0}}}
	if err := DecodeWeights(file, into, nil); err != nil || into[0].Values[0] != 1 {
		t.Errorf("decoded %v, %v", into, err)
	}
}

func TestTiedWeights(t *testing.T) {
	scalar := func(name string, value float32) Tensor { return FromFloats(name, nil, []float32{value}) }
	decode := func(f File) (float32, error) {
		into := []Weight{{Name: "embed.weight", Values: []float32{0}}}
		err := f.Decode(into, nil)
		return into[0].Values[0], err
	}
	for how, file := range map[string]File{
		"cloned":     {Tensors: []Tensor{scalar("head.weight", 3), scalar("embed.weight", 3)}},
		"save_model": {Tensors: []Tensor{scalar("module.head.weight", 3)}, Metadata: map[string]string{"module.embed.weight": "module.head.weight"}},
	} {
		if value, err := decode(file); value != 3 || err != nil {
			t.Errorf("%s: decoded %v, %v", how, value, err)
		}
	}
	_, err := decode(File{Tensors: []Tensor{scalar("head.weight", 4), scalar("embed.weight", 3)}})
	wantError(t, err, "extra: head.weight")
}

func TestValuesOutsideTheDomainAreRefused(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for _, test := range []struct {
		domain      Domain
		most, last  float32
		wantedError string
	}{
		{Finite, 1, nan, "w holds NaN at element 1499; 1 of its 1500"},
		{Finite, nan, nan, "w holds NaN at element 0; 1500 of"},
		{Finite, 1, -inf, "w holds -Inf at element 1499"},
		{NotNaN, -inf, inf, ""},
		{NotNaN, -inf, nan, "w holds NaN at element 1499"},
		{FiniteOnceSet, nan, nan, ""},
		{FiniteOnceSet, nan, 1, "w holds NaN at element 0"},
		{FiniteOnceSet, 1, inf, "w holds +Inf"},
	} {
		w := Weight{Name: "w", Shape: []int{1500}, Values: make([]float32, 1500), Domain: test.domain}
		for i := range w.Values {
			w.Values[i] = test.most
		}
		w.Values[1499] = test.last
		if err := DecodeWeights(encode(t, []Weight{w}, nil), []Weight{w}, nil); err != nil && test.wantedError == "" {
			t.Errorf("%v: %v", test, err)
		} else if test.wantedError != "" {
			wantError(t, err, test.wantedError)
		}
	}
	wantError(t, FromFloats("odd", []int{3}, []float32{-1, math.MaxFloat32, nan}).CheckValues(Finite), "odd holds NaN at element 2")
	tooLarge := Tensor{Name: "w", DType: F64, Data: binary.LittleEndian.AppendUint64(nil, math.Float64bits(1e300))}
	wantError(t, tooLarge.CheckValues(Finite), "w holds 1e+300")
}

func TestIntegers(t *testing.T) {
	ones := bytes.Repeat([]byte{0xff}, 16)
	for dtype, want := range map[DType]float32{U8: 255, I8: -1, U16: 65535, I16: -1, U32: 1 << 32, I32: -1, U64: 1 << 64, I64: -1} {
		var got [1]float32
		if (Tensor{DType: dtype, Data: ones}).Floats(got[:]); got[0] != want {
			t.Errorf("all ones in %s = %v, want %v", dtype, got[0], want)
		}
	}
}

func TestADisagreementIsListedOnce(t *testing.T) {
	file := encode(t, nil, map[string]string{"mean": "a, b", "deviation": "a, b"})
	wantError(t, DecodeWeights(file, nil, map[string]string{"mean": "b, a", "deviation": "b, a"}), `the weights do not fit the net:
	different: deviation is "a, b" in the file, but "b, a" in the net
train the net again, or change it to match the weights`)
}

func TestEveryMisfitIsListed(t *testing.T) {
	one := []float32{1}
	file := encode(t, []Weight{{Name: "fits", Values: one}, {Name: "turned", Shape: []int{1, 2}, Values: []float32{1, 2}}, {Name: "old", Shape: []int{1}, Values: one}},
		map[string]string{"classes": "dog,cat"})
	into := []Weight{{Name: "fits", Values: []float32{0}}, {Name: "turned", Shape: []int{2, 1}, Values: make([]float32, 2)}, {Name: "new", Shape: []int{1}, Values: one}}
	wantError(t, DecodeWeights(file, into, map[string]string{"classes": "cat,dog"}), `the weights do not fit the net:
	misshapen: turned is [1, 2] in the file, but [2, 1] in the net
	missing: new [1]
	extra: old [1]
train the net again, or change it to match the weights`)
	if into[0].Values[0] != 0 {
		t.Error("a refused file changed the weights")
	}
}

func TestRefusals(t *testing.T) {
	const byteAt0 = `{"dtype":"U8","shape":[1],"data_offsets":[0,1]}`
	for want, file := range map[string][]byte{
		"Git LFS pointer":        []byte("version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n"),
		"torch.save":             []byte("PK\x03\x04\x00\x00\x08\x08\x00\x00archive/data.pkl"),
		"a zip archive":          []byte("PK\x03\x04\x00\x00\x08\x08\x00\x00w.npy"),
		"a Python pickle":        []byte("\x80\x04\x95\x10\x00\x00\x00\x00\x00\x00"),
		"not in the safetensors": []byte("pixels0,pixels1\n1,2\n"),
		`format "3"`:             raw(`{"__metadata__":{"netc.format":"3"}}`, ""),
		`"w" appears twice`:      raw(`{"w":`+byteAt0+`,"w":`+byteAt0+`}`, "x"),
		"overlaps":               raw(`{"w":`+byteAt0+`,"v":`+byteAt0+`}`, "x"),
		"1 bytes follow":         raw(`{"w":`+byteAt0+`}`, "xx"),
		"mistyped: w is U8":      raw(`{"w":`+byteAt0+`}`, "x"),
		"takes 8 bytes":          raw(`{"w":{"dtype":"F32","shape":[2],"data_offsets":[0,1]}}`, "x"),
		"but it has 0":           raw(`{"w":{"dtype":"U8","shape":[65536,65536,65536,65536],"data_offsets":[0,0]}}`, ""),
		"unsupported type":       raw(`{"w":{"dtype":"F8_E4M3","shape":[1],"data_offsets":[0,1]}}`, "x"),
		"expected a size":        raw(`{"w":{"dtype":"U8","shape":[-1],"data_offsets":[0,1]}}`, "x"),
		"needs a dtype":          raw(`{"w":{}}`, ""),
		"bad escape":             raw(`{"\x":{}}`, ""),
		"expected a value":       raw(`{"w":{"note":,}}`, ""),
		"nested too deeply":      raw(`{"w":{"note":`+strings.Repeat("[", 1000), ""),
		"text follows":           raw(`{}}`, ""),
	} {
		wantError(t, DecodeWeights(file, []Weight{{Name: "w", Shape: []int{1}, Values: []float32{0}}}, nil), want)
	}
	_, err := EncodeWeights(io.Discard, []Weight{{Name: "w", Shape: []int{0}}, {Name: "w", Shape: []int{0}}}, nil)
	wantError(t, err, `"w" is taken`)
}

// FuzzParse checks that whatever parses survives being written and parsed again.
func FuzzParse(f *testing.F) {
	f.Add(encode(f, []Weight{{Name: "w\n", Shape: []int{1, 2}, Values: []float32{1, 2}}}, map[string]string{"k": "é"}))
	f.Fuzz(func(t *testing.T, file []byte) {
		parsed, err := Parse(file)
		if err != nil {
			return
		}
		var written bytes.Buffer
		if _, err := parsed.WriteTo(&written); err != nil {
			t.Fatal(err)
		}
		if again, err := Parse(written.Bytes()); err != nil || !reflect.DeepEqual(again, parsed) {
			t.Fatalf("parsed %v, then %v, %v", parsed, again, err)
		}
	})
}

func BenchmarkDecodeMegabyte(b *testing.B) {
	weights := []Weight{{Name: "w", Shape: []int{512, 512}, Values: make([]float32, 512*512), Domain: Finite}}
	file := encode(b, weights, nil)
	b.SetBytes(int64(len(file)))
	b.ResetTimer()
	for range b.N {
		if err := DecodeWeights(file, weights, nil); err != nil {
			b.Fatal(err)
		}
	}
}
