package runtime

import (
	"fmt"
	"testing"
)

func TestDecodeJSON(t *testing.T) {
	for text, want := range map[string]string{
		`{"n": 3, "x": [1, 2]}`:         "3 [1 2]",
		`{"X": [1e0, 2], "n": -3.0}`:    "-3 [1 2]",
		`{"n": 3.5, "x": [1, 2]}`:       "n is 3.5, which is not a 32-bit integer",
		`{"n": 3e9, "x": [1, 2]}`:       "n is 3e+09, which is not a 32-bit integer",
		`{"n": 3, "x": [1, 2], "n": 4}`: "n is given twice",
		`{"a": 1, "b": 2, "c": 3}`:      `the net has nothing named "a"`,
		`{"n": 3, "x": 1}`:              "x: json: cannot unmarshal number into Go value of type [2]float32",
		`[3, 1, 2]`:                     `expected a JSON object, not "[3, 1, 2]"`,
	} {
		var n int32
		var x [2]float32
		err := DecodeJSON([]byte(text), []Field{{Name: "n", To: &n}, {Name: "x", To: &x}})
		got := fmt.Sprint(n, x)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s gives %s, not %s", text, got, want)
		}
	}
}

func TestJSONStringsAreText(t *testing.T) {
	for text, want := range map[string]string{
		`{"lines": ["FREE", "", [255]], "code": "ab"}`: `{"lines":["FREE","",[255]],"code":[97,98]}`,
		`{"lines": ["\u00e9"], "code": [1, 2]}`:        `{"lines":["é"],"code":[1,2]}`,
		`{"lines": [], "code": "abc"}`:                 "code needs 2 bytes, not 3",
		`{"lines": [null], "code": "ab"}`:              "lines[0] is missing",
		`{"lines": [[1, null]], "code": "ab"}`:         "lines: byte 1 is null",
	} {
		var lines [][]byte
		var code [2]byte
		fields := []Field{{Name: "lines", To: &lines}, {Name: "code", To: &code}}
		var got []byte
		err := DecodeJSON([]byte(text), fields)
		if err == nil {
			got, err = EncodeJSON(fields)
		}
		if err != nil {
			got = []byte(err.Error())
		}
		if string(got) != want {
			t.Errorf("%s gives %s, not %s", text, got, want)
		}
	}
}

func TestJSONClassesAreSpeltAsInTables(t *testing.T) {
	sex := &Classes{Type: "Sex", Names: []string{"female", "male", "missing"}}
	region := &Classes{Type: "Region", Names: []string{"EU", "NA"}}
	other := &Classes{Type: "Other", Names: []string{"1", "True", "ab", "Ab", "é"}, Variants: []Variant{{"e\u0301", 4}}}
	for _, test := range []struct {
		classes     *Classes
		isLabel     bool
		value, want string
	}{
		{sex, false, `"Male"`, "male"},
		{sex, false, `"NA"`, "missing"},
		{sex, false, `""`, "missing"},
		{sex, true, `null`, "missing"},
		{sex, false, `"man"`, `k: "man" is not a class of Sex, which are ["female" "male" "missing"]`},
		{sex, false, `["male"]`, "k: a class is a string, not an array or an object"},
		{region, false, `null`, "NA"},
		{region, true, `"na"`, "NA"},
		{region, true, `null`, "k is missing"},
		{other, false, `1.0`, "1"},
		{other, false, `true`, "True"},
		{other, false, `"E\u0301"`, "é"},
		{other, false, `"AB"`, `k: "AB" could be the class "ab" or "Ab"`},
		{other, false, `""`, "k is missing"},
	} {
		var class int32
		err := DecodeJSON([]byte(`{"k": `+test.value+`}`), []Field{{Name: "k", To: &class, Classes: test.classes, IsLabel: test.isLabel}})
		got := test.classes.Name(class)
		if err != nil {
			got = err.Error()
		}
		if got != test.want {
			t.Errorf("%s for %s gives %s, not %s", test.value, test.classes.Type, got, test.want)
		}
	}
}
