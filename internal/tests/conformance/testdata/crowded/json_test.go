package crowded

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
)

func TestJSON(t *testing.T) {
	const kind, text, rows = `"kind": "b"`, `"text": "hi"`, `"rows": [[1, 2]]`
	for _, test := range [][]string{
		{kind, text, rows, `"gaps": [3, null]`, "{b [104 105] [[1 2]] [3 NaN]}"},
		{`"Kind": "a"`, `"text": [7]`, `"rows": []`, "{a [7] [] [NaN NaN]}"},
		{`"kind": " B"`, `"text": "FREE"`, rows, "{b [70 82 69 69]"},
		{`"kind": null`, text, rows, "kind is missing"},
		{kind, text, "rows is missing"},
		{kind, rows, `"text": null`, "text is missing"},
		{kind, text, `"rows": [[1, 2], [3]]`, "rows[1] needs 2 elements, not 1"},
		{kind, text, `"rows": [[1, 2, 3]]`, "rows[0] needs 2 elements, not 3"},
		{kind, text, `"rows": [[1, null]]`, "rows[0][1] is missing"},
		{kind, text, `"rows": [[1, "2"]]`, "rows: json: cannot unmarshal string"},
		{kind, text, `"rows": [[1, 1e39]]`, "rows: json: cannot unmarshal number 1e39"},
		{kind, text, rows, `"gaps": [3]`, "gaps needs 2 elements, not 1"},
		{kind, text, rows, `"gap": [3, 4]`, `the net has nothing named "gap"`},
		{kind, text, rows, `"KIND": "a"`, "kind is given twice"},
	} {
		object, want := "{"+strings.Join(test[:len(test)-1], ", ")+"}", test[len(test)-1]
		var in MixedInput
		err := json.Unmarshal([]byte(object), &in)
		got := fmt.Sprint(in)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s gives %s, not %s", object, got, want)
		}
	}
}

func TestTextSurvivesJSON(t *testing.T) {
	for text, want := range map[string]string{"FREE": `"FREE"`, "": `""`, "\xff\x01": "[255,1]"} {
		in := MixedInput{Kind: KindA, Text: []byte(text), Gaps: [2]float32{1, float32(math.NaN())}}
		object := must(json.Marshal(in))
		var got MixedInput
		check(json.Unmarshal(object, &got))
		if string(object) != `{"kind":"a","text":`+want+`,"rows":[],"gaps":[1,null]}` || fmt.Sprint(got) != fmt.Sprint(in) {
			t.Errorf("%v gives %s, and then %v", in, object, got)
		}
	}
}

func TestExamplesSurviveJSON(t *testing.T) {
	var got []Example
	want := Example{Input{X: [64]float32{63: 0.1}}, 3}
	text, err := json.Marshal([]Example{want})
	check(err)
	if check(json.Unmarshal(text, &got)); len(got) != 1 || got[0] != want {
		t.Errorf("%s gives %v", text, got)
	}
	if json.Unmarshal([]byte("null"), new(Input)) == nil {
		t.Error("null passes for an input")
	}
}

func TestEmptyTextIsOneZeroByte(t *testing.T) {
	in := make([]MixedInput, 2)
	for i, text := range []string{`""`, `[0]`} {
		check(json.Unmarshal([]byte(`{"kind": "a", "rows": [[1, 2]], "text": `+text+`}`), &in[i]))
	}
	out := make([]MixedOutput, 2)
	if check(New(1).MixedBatch(in, out)); out[0] != out[1] || out[0].Total != 5 {
		t.Errorf("the totals are %v", out)
	}
}
