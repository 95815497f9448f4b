package runtime

import (
	"fmt"
	"testing"
)

func TestDecodeJSON(t *testing.T) {
	for text, want := range map[string]string{
		`{"n": 3, "x": [1, 2]}`:         "3 [1 2]",
		`{"X": [1e0, 2], "n": -3.0}`:    "-3 [1 2]",
		`{"n": 3.5, "x": [1, 2]}`:       "n is 3.5, which is no int32",
		`{"n": 3e9, "x": [1, 2]}`:       "n is 3e9, which is no int32",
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
		{sex, false, `["male"]`, "k: expected a string, not an array or an object"},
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

func TestJSONIntegersAreExact(t *testing.T) {
	for text, want := range map[string]string{
		`{"a": -9007199254740993, "b": 18446744073709551615, "c": [65, 2.0]}`: `{"a":-9007199254740993,"b":18446744073709551615,"c":[65,2]}`,
		`{"a": 9007199254740993.0, "b": "1e19", "c": []}`:                     `{"a":9007199254740993,"b":10000000000000000000,"c":[]}`,
		`{"a": 9223372036854775808, "b": 0, "c": []}`:                         "a is 9223372036854775808, which is no int64",
		`{"a": 9007199254740992.5, "b": 0, "c": []}`:                          "a is 9007199254740992.5, which is no int64",
		`{"a": 1e-999999999, "b": 0, "c": []}`:                                "a is 1e-999999999, which is no int64",
		`{"a": 0, "b": -1, "c": []}`:                                          "b is -1, which is no uint64",
		`{"a": 0, "b": 0, "c": [256]}`:                                        "c[0] is 256, which is no uint8",
	} {
		fields := []Field{{Name: "a", To: new(int64)}, {Name: "b", To: new(uint64)}, {Name: "c", To: new([]uint8), AreNumbers: true}}
		var got []byte
		if err := DecodeJSON([]byte(text), fields); err != nil {
			got = []byte(err.Error())
		} else {
			got, _ = EncodeJSON(fields)
		}
		if string(got) != want {
			t.Errorf("%s gives %s, not %s", text, got, want)
		}
	}
}
