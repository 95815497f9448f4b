package data

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate"
	"github.com/netc/netc/runtime/safetensors"
)

// decodeFor reads a file as the inputs and targets of a net with the given statements.
func decodeFor(t *testing.T, statements, content string) (Set, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	must(0, os.WriteFile("file", []byte(content), 0o600))
	model := must(elaborate.Source("model.net", []byte("net N { "+statements+" }")))
	set, err := readAll([]string{"file"}, ForLoss(model))
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "file: "))
	}
	return set, nil
}

// counting returns a safetensors file with the tensors a, b and so on, each of which counts from 0.
func counting(shapes ...[]int) string {
	var file safetensors.File
	for i, shape := range shapes {
		values := make([]float32, ir.Dims(shape...).Len())
		for j := range values {
			values[j] = float32(j)
		}
		file.Tensors = append(file.Tensors, safetensors.FromFloats(string(rune('a'+i)), shape, values))
	}
	var out bytes.Buffer
	must(file.WriteTo(&out))
	return out.String()
}

func lastRow(set Set) string {
	row := set.Rows() - 1
	return fmt.Sprint(set[0].Shape(row), set[0].Row(row))
}

func TestLengthsComeFromTheData(t *testing.T) {
	const (
		text     = "input a [n <= 4] byte; output y = float(a)"
		shifted  = "input a [n <= 4] byte, b [n - 1] byte; output y = float(a)[1:] + float(b)"
		sequence = "input a [n <= 4, 2]; output y = a[-2:]"
		image    = "input a [1, h <= 3, w <= 5]; output y = a"
	)
	for _, test := range []struct{ net, content, want string }{
		{text, "k,a\n1,long\n2, é\n", "[3] [32 195 169]"},
		{text, "A\n\"x,\n\"\"\"\n", "[4] [120 44 10 34]"},
		{text, "k, \"a\"\n1, \"x,y\"\n", "[3] [120 44 121]"},
		{text, "a\nfour\nfive!\n", "line 3, column a: the text has 5 bytes, but a takes 1 to 4"},
		{text, "k,a\n1,\n", "line 2, column a: the text has 0 bytes, but a takes 1 to 4"},
		{text, "words\nabc\n", `line 1: the header lacks a; it has "words"`},
		{text, "\x00\x00\x08\x02\x00\x00\x00\x02\x00\x00\x00\x03abcdef", "[3] [100 101 102]"},
		{shifted, "a,b\nabc,de\nab,c\n", "[2] [97 98]"},
		{shifted, "a,b\nabc,de\nab,cd\n", "row 2: b has a length of 2 where the net has n-1, but a makes n = 2"},
		{sequence, counting([]int{2, 3, 2}), "[3 2] [6 7 8 9 10 11]"},
		{sequence, counting([]int{2, 5, 2}), "the file has the shape [2, 5, 2], but a needs [batch, 1 to 4, 2]"},
		{sequence, counting([]int{2, 0, 2}), "the file has the shape [2, 0, 2], but a needs [batch, 1 to 4, 2]"},
		{sequence, counting([]int{2, 4, 1}), "the file has the shape [2, 4, 1], but a needs [batch, 1 to 4, 2]"},
		{sequence, counting([]int{2, 4}), "the file has the shape [2, 4], but a needs [batch, 1 to 4, 2]"},
		{sequence, counting([]int{2, 1, 2}), "row 1: the length n of a is 1, but the net needs at least 2"},
		{sequence, "a0,a1\n1,2\n", "a table cannot hold a, which is [batch, 1 to 4, 2] and not text; give it as NPY, safetensors or IDX"},
		{image, counting([]int{1, 1, 2}), "[1 1 2] [0 1]"},
		{image, counting([]int{1, 1, 2, 1}), "[1 2 1] [0 1]"},
	} {
		set, err := decodeFor(t, test.net, test.content)
		got := fmt.Sprint(err)
		if err == nil {
			got = lastRow(set)
		}
		if got != test.want {
			t.Errorf("%s, from %q:\n got %s\nwant %s", test.net, test.content, got, test.want)
		}
	}
}

func TestRowsKeepTheirLengths(t *testing.T) {
	set := must(decodeFor(t, "input a [n <= 4] byte; output y = float(a)", "a\nx\nyyy\nzz\n"))
	picked := set.Pick([]int{2}).Append(set.Pick([]int{0, 1}))
	if got, want := fmt.Sprint(picked[0].Row(0), lastRow(picked)), "[122 122][3] [121 121 121]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWritingSequences(t *testing.T) {
	const both = "input a [n <= 4, 2], b; output y = a * b"
	for _, test := range []struct{ net, content, path, want string }{
		{both, counting([]int{2, 2, 2}, []int{2}), ".csv", "row,position,a0,a1,b\n1,0,0,1,0\n1,1,2,3,0\n2,0,4,5,1\n2,1,6,7,1\n"},
		{both, counting([]int{2, 3, 2}, []int{2}), ".safetensors", counting([]int{2, 3, 2}, []int{2})},
		{"input a [n <= 4] byte; output y = float(a)", "a\nx\nyz\n", ".tsv", "row\tposition\ta\n1\t0\t120\n2\t0\t121\n2\t1\t122\n"},
		{"input a [n <= 4] byte; output y = float(a)", "a\nx\nyz\n", ".safetensors",
			"one tensor cannot hold a, which is [1] in row 1 and [2] in row 2; write CSV, or give rows of one length"},
		{"input a [2, n <= 4]; output y = a", counting([]int{1, 2, 3}), ".csv",
			"a table cannot hold the predictions, since a has a run-time axis after its first; write them to a .safetensors file"},
		{"input a [n <= 4], b [m <= 4]; output y = sum(a) * b", counting([]int{1, 2}, []int{1, 3}), ".csv",
			"a table cannot hold the predictions, since a and b differ in length; write them to a .safetensors file"},
	} {
		if got := written(test.path, must(decodeFor(t, test.net, test.content))); got != test.want {
			t.Errorf("%s, as %s:\n got %q\nwant %q", test.net, test.path, got, test.want)
		}
	}
}

func TestEmptyTextIsAnExample(t *testing.T) {
	const (
		one = "input a [n <= 4] byte; output y = sum(float(a))"
		two = "input a [n <= 4] byte, b [m <= 4] byte; output y = sum(float(a)) + sum(float(b))"
	)
	for _, test := range []struct{ net, content, want string }{
		{one, "a\nx\n\"\"\ny\n \n\"\"\n\n", "[120 0 121 32 0]"},
		{one, "k,a\n1,x\n2,\n,\n\n4,y\n", "[120 0 0 121]"},
		{two, "a,b\nx,\n,\n,y\n", "[120 0 0] [0 0 121]"},
		{one + "; target t class(2)", "a,t\n,1\n,\nx,0\n", "[0 120] [1 0]"},
		{one, "a\nx\n\ny\n", `line 3 is blank, and could be a gap or an empty text; remove it, or write ""`},
		{"input a [n <= 4] byte; output y = float(a)", "a\nx\n\"\"\n", "line 3, column a: the text has 0 bytes, but a takes 1 to 4"},
	} {
		if got := outcome(decodeFor(t, test.net, test.content)); got != test.want {
			t.Errorf("%s, from %q:\n got %s\nwant %s", test.net, test.content, got, test.want)
		}
	}
}
