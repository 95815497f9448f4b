package data

import (
	"archive/zip"
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate"
)

// outcome prints the values of each column, or the error.
func outcome(set Set, err error) string {
	if err != nil {
		return err.Error()
	}
	var columns []string
	for _, column := range set {
		columns = append(columns, fmt.Sprint(column.Values))
	}
	return strings.Join(columns, " ")
}

func npy(descr, shape string, fortran bool, elements string) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", descr, map[bool]string{true: "True", false: "False"}[fortran], shape)
	return npySignature + "\x01\x00" + string([]byte{byte(len(header)), 0}) + header + elements
}

// npz takes names and contents in turn.
func npz(entries ...string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for i := 0; i < len(entries); i += 2 {
		must(must(w.Create(entries[i] + ".npy")).Write([]byte(entries[i+1])))
	}
	must(0, w.Close())
	return out.String()
}

func TestValues(t *testing.T) {
	const (
		named    = `input k class("Red", "Dark Blue", "=1+1", "Café"); output y = one_hot(k)`
		cased    = `input k class("a", "A", "ab", "Ab"); output y = one_hot(k)`
		lenient  = `input k class("x", "-", "NA"), z; output y = one_hot(k) * z`
		numerals = `input k class("3", "5"); output y = one_hot(k)`
		filled   = `input a, b; output y = fill_missing(concat(a, b), 0)`
		labelled = `input a; target t class("no", "yes"); output y = a`
		sourced  = `input a from "Mass (g)", p [2] from "V09"; output y = a * p`
		matrix   = `input m [2, 3]; output y = m`
		picture  = `input p [1, 1, 2] image(range: [-1, 1]); output y = p`
		colour   = `input p [3, 1, 2] image(range: [0, 255]); output y = p`
		remedy   = "\n\tcorrect the data, or add these classes in the net's source and train it again:\n\t"
	)
	for _, test := range []struct{ net, content, want string }{
		{named, "k\nRed\n dark  BLUE \n'=1+1\nCafe\u0301\n", "[0 1 2 3]"},
		{named, "k\nRed\nDark Bleu\n", `line 3, column k: "Dark Bleu" is not a class of k; did you mean "Dark Blue"?`},
		{named, "k\n0\n", `line 2, column k: "0" is not a class of k, which has "Red", "Dark Blue", "=1+1", "Café"`},
		{named, "k\nCaf\xe9\n", `line 2, column k: "Caf\xe9" is not UTF-8`},
		{`input k class("x"); output y = one_hot(k)`, "k\na{b}cde\n",
			`line 2, column k: "a{b}cde" is not a class of k, which has "x"` + remedy + `k class(…, "a\{b}cde")`},
		{named, "k\nNA\n", `line 2, column k: the value is missing ("NA")` + remedy + `k class(…, "missing")`},
		{`input j class("x"); target k class("y"); output z = one_hot(j)`, "j,k\nx,y\nu,y\n,v\nU ,\nw,v\n",
			`line 3, column j: "u" is not a class of j, which has "x"` + remedy + "j class(…, \"u\", \"missing\", \"w\")\n\tk class(…, \"v\")"},
		{`input k class(3); output y = one_hot(k)`, "k\n4\n", `line 2, column k: "4" is not a class from 0 to 2; correct the data, or write class(5)`},
		{lenient, "name,k,z\na,x,1\nb,x,2\nTotal,all,3\n", "line 4 looks like a row of totals"},
		{cased, "k\nA \na\n", "[1 0]"},
		{cased, "k\nAB\n", `line 2, column k: "AB" could be the class "ab" or "Ab"`},
		{lenient, "k,z\n,1\n#N/A,1\nNone,1\n-,1\n", "[2 2 2 1]"},
		{lenient, "k,z\nNA,1\nx,1\n,1\n", `line 4, column k: k has both the class "NA" and missing values, which would be taken for it` + remedy + `k class(…, "missing")`},
		{`input k class("EU", "NA", "missing"), z; output y = one_hot(k) * z`, "k,z\nNA,1\n,1\nna,1\nNULL,1\n", "[1 2 1 2]"},
		{`input a; target t class("EU", "NA"); output y = a`, "a,t\n1,NA\n2,\n3,EU\n", "[1 3] [1 0]"},
		{`input k class("ガス", "A1"); output y = one_hot(k)`, "k\nｶﾞｽ\nＡ１\nカ\u3099ス\n", "[0 1 0]"},
		{numerals, "k\n5.0\n\"3,00\"\n", "[1 0]"},
		{numerals, npy("|u1", "2,", false, "\x05\x03"), "[1 0]"},
		{numerals, npy("|u1", "2,", false, "\x05\x01"), `row 2, k: "1" is not a class of k`},
		{named, npy("|u1", "2,", false, "\x03\x00"), "[3 0]"},
		{named, npy("|S4", "1,", false, "red\x00"), "[0]"},
		{named, npy("<U4", "1,", false, "C\x00\x00\x00a\x00\x00\x00f\x00\x00\x00\xe9\x00\x00\x00"), "[3]"},

		{filled, "a,b\n1,\nNaN,?\n,,\n\n", "[1 NaN] [NaN NaN]"},
		{filled, "a,b\n1,2\n,\n3,4\n", "line 3 is blank, and could be a gap or a row whose values are all missing"},
		{`input a; output y = fill_missing(a, 0)`, "a\n1\n\n3\n", "line 3 is blank"},
		{`input a; output y = fill_missing(a, 0)`, "a\n1\n\"\"\n3\n\"\"\n", "[1 NaN 3 NaN]"},
		{`input a; output y = a`, "a\n1\n\"\"\n3\n", "line 3, column a: the value is missing"},
		{filled, "item,a,b\n27\" monitor,1,2\n\"27\" monitor,3,4\n\"two\r\n\"\"lines\"\"\" ,5,6\n", "[1 3 5] [2 4 6]"},
		{filled, "item,a,b\n\"open,1,2\nx,3,4\n", "line 2: a quote is out of place"},
		{filled, "item,a,b\nx,0,0\n\"open,1,2\n27\" monitor,3,4\n", "line 3: a quote is out of place"},
		{filled, "item,a,b\n\"two\nlines\",1,x\n", "line 3, column b"},
		{filled, "a,b\n1,inf\n", `line 2, column b: "inf" is not a finite 32-bit number`},
		{labelled, "a,t\n1,yes\n2,\n,\n3,no\n4,NA\n", "[1 3] [1 0]"},
		{labelled, "a,t\n1,\n", "t is missing in every row"},
		{labelled, "a,t\n,yes\n", `line 2, column a: the value is missing (""); fill it in, or pass a through fill_missing`},
		{filled, "name,a,b\nx,1,2\ny,3,4\nTotal,4,6\n", "line 4 looks like a row of totals"},
		{sourced, "a,V10,mass (G),V09\n0,1,2,3\n", "[2] [3 1]"},
		{sourced, "a,V09,V10\n1,2,3\n", "line 1: the header lacks Mass (g);"},

		{matrix, npy(">i2", "1, 2, 3", false, "\x00\x01\x00\x02\x00\x03\x00\x04\x00\x05\xff\xff"), "[1 2 3 4 5 -1]"},
		{matrix, npy("|u1", "2, 2, 3", true, "\x00\x06\x03\x09\x01\x07\x04\x0a\x02\x08\x05\x0b"), "[0 1 2 3 4 5 6 7 8 9 10 11]"},
		{matrix, npy("|u1", "1, 3, 2", false, "123456"), "the file has the shape [1, 3, 2], but m needs [batch, 2, 3]"},
		{matrix, npy("|u1", "2000000000, 6", false, "1234567"), "the file is truncated: it ends in row 2 of 2000000000"},
		{matrix, npy("|u1", "1, 6", false, "1234567"), "the file is corrupt: it does not end after the 1 rows"},
		{matrix, npy("|O", "1, 6", false, ""), `the elements have NumPy's type "O"`},
		{filled, npz("junk", "", "b", npy("|b1", "1,", false, "\x01"), "a", npy("<f2", "1,", false, "\x00\x7e")), "[NaN] [1]"},
		{filled, npz("arr_0", ""), `no tensor is named a; the file has ["arr_0"]`},
		{picture, npy("|u1", "1, 2", false, "\x00\xff"), "[-1 1]"},
		{picture, npy("<i2", "1, 2", false, "\x00\x00\xff\x00"), "row 1, p: 255 is far outside the image's range of -1 to 1"},
		{colour, npy("|u1", "1, 1, 2, 3", false, "\x01\x02\x03\x04\x05\x06"), "[1 4 2 5 3 6]"},
		{filled, npz("data/A", npy("|u1", "1,", false, "\x01"), "data/B", npy("|u1", "1,", false, "\x02")), "[1] [2]"},
	} {
		if got := outcome(decodeFor(t, test.net, test.content)); !strings.HasPrefix(got, test.want) {
			t.Errorf("%s, from %q:\n got %s\nwant %s", test.net, test.content, got, test.want)
		}
	}
}

func TestQuickNumbersAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 100_000 {
		cell := strconv.FormatFloat(random.NormFloat64()*float64(random.IntN(1e6)), 'f', random.IntN(14), 64)
		if n, ok := ParseNumber(cell); !ok || n.Value != must(strconv.ParseFloat(cell, 64)) {
			t.Fatalf("%s was read as %v", cell, n.Value)
		}
	}
}

func TestRowsAreCountedAcrossChunks(t *testing.T) {
	const rows = chunkValues + 10
	table := "a,t\n" + strings.Repeat("1,2\n", rows) + "3,\n4,5\n"
	if got := outcome(decodeFor(t, "input a; target t; output y = a", table+"x,1\n")); !strings.HasPrefix(got, fmt.Sprintf("line %d,", rows+4)) {
		t.Errorf("got %.100s", got)
	}
	must(0, os.WriteFile("file", []byte(table), 0o600))
	r := must(Open([]Source{{Path: "file"}}, Need{Variables: []*ir.Variable{{Name: "a", Shape: ir.Batched()}, {Name: "t", Role: ir.Target, Shape: ir.Batched()}}}))
	defer r.Close()
	var sizes []int
	for chunk, err := range r.Chunks() {
		sizes = append(sizes, must(chunk, err).Rows())
	}
	if got, want := fmt.Sprint(sizes, r.skipped), fmt.Sprintf("[%d %[1]d 11] left out row %d, where t is missing", chunkValues/2, rows+1); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNamesStayTextInATable(t *testing.T) {
	k := &ir.Variable{Name: "k", Type: ir.Int, Shape: ir.Batched(), Classes: 4, Names: []string{"=1+1", "-1", "a,\"b\"", "@home"}}
	text := written(".csv", Set{{Variable: k, Values: []float32{0, 1, 2, 3}}})
	if want := "k\n'=1+1\n-1\n\"a,\"\"b\"\"\"\n'@home\n"; text != want {
		t.Errorf("wrote %q, want %q", text, want)
	}
	t.Chdir(t.TempDir())
	must(0, os.WriteFile("file", []byte(text), 0o600))
	if got := outcome(readAll([]string{"file"}, Need{Variables: []*ir.Variable{k}})); got != "[0 1 2 3]" {
		t.Errorf("read back %s", got)
	}
}

func TestATensorIsChosenByName(t *testing.T) {
	t.Chdir(t.TempDir())
	must(0, os.WriteFile("parts.npz", []byte(npz("y_train", npy("|u1", "1,", false, "\x01"), "y_test", npy("|u1", "1,", false, "\x02"))), 0o600))
	must(0, os.WriteFile("table.csv", []byte("kind\n1\n"), 0o600))
	for argument, want := range map[string]string{
		"kind=parts.npz:y_test": "[2]",
		"kind=parts.npz:y":      `parts.npz: no tensor is named y; the file has ["y_train", "y_test"]; choose one as kind=FILE:TENSOR`,
		"kind=table.csv:kind":   `table.csv: only NPZ and safetensors files have named tensors such as "kind"`,
	} {
		if got := outcome(readAll([]string{argument}, Need{Variables: []*ir.Variable{kind}})); got != want {
			t.Errorf("%s:\n got %s\nwant %s", argument, got, want)
		}
	}
}

func TestKeysInFoldersCanBeChosen(t *testing.T) {
	t.Chdir(t.TempDir())
	must(0, os.WriteFile("d.npz", []byte(npz("train/x", npy("|u1", "1,", false, "\x01"), "test/x", npy("|u1", "1,", false, "\x02"))), 0o600))
	need := ForPrediction(must(elaborate.Source("model.net", []byte("net N { input x; output y = x }"))))
	for argument, want := range map[string]string{
		"x=d.npz:train/x": "[1]",
		"x=d.npz:test/x":  "[2]",
		"x=d.npz:other/x": `d.npz: no tensor is named other/x; the file has ["train/x", "test/x"]`,
		"d.npz":           `d.npz: no tensor is named x; the file has ["train/x", "test/x"]; choose one as x=FILE:TENSOR`,
	} {
		if got := outcome(readAll([]string{argument}, need)); !strings.HasPrefix(got, want) {
			t.Errorf("%s gives %s, not %s", argument, got, want)
		}
	}
}
