package safetensors

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

// TestFormat2 spells out a file's bytes, which later releases must go on reading in this way.
func TestFormat2(t *testing.T) {
	file := raw(`{"__metadata__":{"netc.format":"2",
		"netc.stored.w":"{\"type\":\"int4\",\"shape\":[1, 8],\"axis\":0,\"along\":1,\"block\":4,\"zeros\":true,\"input\":\"in\"}",
		"netc.stored.b":"{\"type\":\"binary\",\"shape\":[8],\"along\":0}",
		"netc.rounding.in":"{\"zero\":3}"},
		"w:scale":{"dtype":"BF16","shape":[1,2],"data_offsets":[0,4]}, "w:zero":{"dtype":"BF16","shape":[1,2],"data_offsets":[4,8]},
		"b:scale":{"dtype":"BF16","shape":[1],"data_offsets":[8,10]}, "in:scale":{"dtype":"BF16","shape":[],"data_offsets":[10,12]},
		"w":{"dtype":"U8","shape":[1,4],"data_offsets":[12,16]}, "b":{"dtype":"U8","shape":[1],"data_offsets":[16,17]}}`,
		"\x80\x3f\x00\x40"+"\x00\x00\x80\x3f"+"\x00\x3f"+"\x80\x3f"+"\xf0\x98\xa9\x87"+"\x05")
	into := []Weight{{Name: "w", Shape: []int{1, 8}, Values: make([]float32, 8)}, {Name: "b", Shape: []int{8}, Values: make([]float32, 8)}}
	if err := DecodeWeights(file, into, nil); err != nil {
		t.Fatal(err)
	}
	if want := []float32{-8, 0, 7, 1, 0, -4, 2, -2}; !slices.Equal(into[0].Values, want) {
		t.Errorf("int4 gives %v, not %v", into[0].Values, want)
	}
	if want := []float32{.5, -.5, .5, -.5, -.5, -.5, -.5, -.5}; !slices.Equal(into[1].Values, want) {
		t.Errorf("binary gives %v, not %v", into[1].Values, want)
	}
}

func TestCodesSurviveAFile(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		s := &Storage{
			Type: Codings[3+random.IntN(4)].Type, Shape: []int{16, 8, 24}, Axis: random.IntN(4) - 1, Along: random.IntN(3),
			Block: 8 * random.IntN(2), HasZeros: random.IntN(2) == 0, IsShort: random.IntN(2) == 0,
		}
		if s.Check() != nil {
			continue
		}
		values, decoded := make([]float32, 16*8*24), make([]float32, 16*8*24)
		for i := range values {
			values[i] = float32(random.NormFloat64())
		}
		coded := s.Encode(values)
		coded.Decode(decoded)
		codes := coded.Codes()
		for i, value := range values {
			group := 0
			for axis, index := range []int{i / 24 / 8, i / 24 % 8, i % 24} {
				group = group*s.ScaleShape()[axis] + index*s.ScaleShape()[axis]/s.Shape[axis]
			}
			scale := coded.Scales[group]
			isNear := s.Type.Coding().Bits < 4 || math.Abs(float64(value-decoded[i])) <= 0.501*float64(scale)
			if !isNear || decoded[i] != (float32(codes[i])-coded.zero(group))*scale {
				t.Fatalf("%s: %v became the code %d and then %v, with the scale %v", s.describe(), value, codes[i], decoded[i], scale)
			}
		}
		wrapped, err := s.Wrap(codes, coded.Scales, coded.Zeros)
		if coded.Round(decoded); err != nil || !bytes.Equal(wrapped.Data, coded.Data) {
			t.Fatalf("%s: wrapping the codes, or rounding them again, changes them (%v)", s.describe(), err)
		}
		scheme := Scheme{map[string]*Storage{"w": s}, map[string]Rounding{"rows": {IsDynamic: true, IsSigned: true, Zero: -3}}}
		file := fileOf(t, coded.Tensors("w"), scheme.Metadata())
		read, err := file.Scheme()
		if err != nil || !reflect.DeepEqual(read, scheme) || !reflect.DeepEqual(s.Coded("w", file.ByName()), coded) || file.Metadata[VersionKey] != "2" {
			t.Fatalf("%s: the file differs (%v)", s.describe(), err)
		}
		if file.ByName()["w"+ScaleSuffix].InPlace() == nil && isLittleEndian() {
			t.Fatal("the scales are not aligned")
		}
	}
}

func fileOf(t *testing.T, tensors []Tensor, metadata map[string]string) *File {
	var content bytes.Buffer
	if _, err := EncodeTensors(&content, tensors, metadata); err != nil {
		t.Fatal(err)
	}
	file, err := ParseWeights(content.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// TestHalvesRoundToEven tries every finite number of 16 bits, and the points on and beside the middle of each two.
func TestHalvesRoundToEven(t *testing.T) {
	for dtype, infinity := range map[DType]uint16{F16: 0x7c00, BF16: 0x7f80} {
		widen := func(bits uint16) float64 {
			return Tensor{DType: dtype, Data: binary.LittleEndian.AppendUint16(nil, bits)}.At(0)
		}
		expect := func(value float32, want uint16) {
			var data [4]byte
			dtype.putFloats(data[:], []float32{value, -value})
			if got := binary.LittleEndian.Uint32(data[:]); got != uint32(want)|uint32(want|0x8000)<<16 {
				t.Fatalf("%s: %v and its negative give %08x, not %04x", dtype, value, got, want)
			}
		}
		for bits := range infinity - 1 {
			middle := float32((widen(bits) + widen(bits+1)) / 2)
			expect(float32(widen(bits)), bits)
			expect(math.Nextafter32(middle, 0), bits)
			expect(middle, bits+bits&1)
			expect(math.Nextafter32(middle, math.MaxFloat32), bits+1)
		}
		expect(math.MaxFloat32, infinity-1)
		expect(float32(math.Inf(1)), infinity)
	}
}

func TestZeroPointsOfInt8AreBytes(t *testing.T) {
	s := &Storage{Type: AsInt8, Shape: []int{1}, Axis: NoAxis, HasZeros: true}
	for zero, isByte := range map[float32]bool{-128: true, 127: true, 128: false, 0.5: false} {
		coded := Coded{s, []byte{0}, []float32{1}, []float32{zero}}
		file := fileOf(t, coded.Tensors("w"), Scheme{Weights: map[string]*Storage{"w": s}}.Metadata())
		if err := file.Conform(nil); (err == nil) != isByte {
			t.Errorf("%v gives %v", zero, err)
		}
	}
}

func TestStoredRefusals(t *testing.T) {
	const described = `{"type":"int8","shape":[1, 2],"along":1,"short":true,"input":"in"}`
	short := Storage{Axis: NoAxis}
	if err := short.parse(described); err != nil {
		t.Fatal(err)
	}
	wanted := []Weight{{Name: "w", Shape: short.Shape, Storage: &short}, {Name: "w:scale", Shape: []int{1, 1}}, {Name: "in:scale"}}
	for _, test := range []struct {
		description, codes string
		inputScale         float32
		want               string
	}{
		{described, "\xc0\x40", 1, ""},
		{described, "\xc0\x41", 1, "w: element 1 has the code 65, which is not from -64 to 64"},
		{described, "\xbf\x00", 1, "w: element 0 has the code -65"},
		{described, "\x00\x00", float32(math.Inf(1)), "in:scale holds +Inf"},
		{described, "\x00\x00", 0, "in:scale is 0"},
		{`{"type":"int8","shape":[1,2],"along":1,"input":"in"}`, "\x00\x00", 1, "the package was built for weights of other types"},
		{`{"type":"int8","shape":[1,2],"along":1,"short":true}`, "\x00\x00", 1, "the package was built for weights of other types"},
		{`{"type":"int3","shape":[1,2]}`, "\x00\x00", 1, `netc.stored.w in the metadata: this netc knows no stored type "int3"`},
		{`{"type":"int8","shape":[1,2],"order":1}`, "\x00\x00", 1, "this netc cannot read"},
		{`{"type":"int8","shape":[1,2],"along":2}`, "\x00\x00", 1, "are not both among those of [1, 2]"},
		{`{"type":"int8","shape":[1,2],"along":1,"block":3}`, "\x00\x00", 1, "blocks of 3 must divide"},
		{`{"type":"binary","shape":[1,2],"along":1}`, "\x00\x00", 1, "2 codes of binary do not fill whole bytes"},
		{`{"type":"int8","shape":[1,2],"zeros":true}`, "\x00\x00", 1, "it must have a tensor w:zero of F32 [1, 1]"},
		{`{"type":"int8","shape":[1,2],"input":"other"}`, "\x00\x00", 1, "there is no netc.rounding.other"},
	} {
		file := fileOf(t, []Tensor{
			{"w", I8, []int{1, 2}, []byte(test.codes)},
			FromFloats("w:scale", []int{1, 1}, []float32{1}), FromFloats("in:scale", nil, []float32{test.inputScale}),
		}, map[string]string{"netc.stored.w": test.description, "netc.rounding.in": `{"zero":0}`})
		if _, err := file.Match(wanted, nil); test.want != "" {
			wantError(t, err, test.want)
		} else if err != nil {
			t.Error(err)
		}
	}
}
