package data

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

var (
	size      = &ir.Variable{Name: "leaf_size", Shape: ir.Batched(2)}
	kind      = &ir.Variable{Name: "kind", Type: ir.Int, Shape: ir.Batched(), Classes: 3}
	variables = []*ir.Variable{size, kind}
	leaves    = Set{{Variable: size, Values: []float32{1.5, -2, 3.125, 40}}, {Variable: kind, Values: []float32{2, 0}}}
)

const (
	header    = "leaf_size0,leaf_size1,kind\n"
	plain     = header + "1.5,-2,2\n3.125,40,0\n"
	idxSizes  = "\x00\x00\x0d\x02\x00\x00\x00\x02\x00\x00\x00\x02\x3f\xc0\x00\x00\xc0\x00\x00\x00\x40\x48\x00\x00\x42\x20\x00\x00"
	idxKinds  = "\x00\x00\x08\x01\x00\x00\x00\x02\x02\x00"
	sizeTable = "1.5,-2\n3.125,40\n"
)

// file is a data argument: the file's content, and the name that it is bound to, if any.
type file struct{ name, content string }

func read(t *testing.T, files ...file) (Set, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	var arguments []string
	for i, f := range files {
		path := fmt.Sprint("file", i)
		if err := os.WriteFile(path, []byte(f.content), 0o600); err != nil {
			t.Fatal(err)
		}
		arguments = append(arguments, strings.TrimPrefix(f.name+"="+path, "="))
	}
	return readAll(arguments, Need{Variables: variables})
}

func readAll(arguments []string, need Need) (Set, error) {
	sources, err := ParseSources(arguments, need.Variables)
	if err != nil {
		return nil, err
	}
	r, err := Open(sources, need)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return r.Head(math.MaxInt)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func zipped(content string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	must(w.Write([]byte(content)))
	must(0, w.Close())
	return out.String()
}

// written returns the file that a set gives when it comes a row at a time, or else the error.
func written(extension string, set Set) string {
	dir := must(os.MkdirTemp("", "netc"))
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "file"+extension)
	p := Predictions{Rows: set.Rows(), Chunks: func(yield func(Set, error) bool) {
		for row := 0; row < set.Rows() && yield(set.Pick([]int{row}), nil); {
			row++
		}
	}}
	if err := p.Save(context.Background(), path); err != nil {
		return err.Error()
	}
	content := must(os.ReadFile(path))
	if isSafetensors(content) {
		return tensors(must(safetensors.Parse(content)).Tensors...) // in the runtime's spacing
	}
	return string(content)
}

func tensors(list ...safetensors.Tensor) string {
	var out bytes.Buffer
	must((&safetensors.File{Tensors: list}).WriteTo(&out))
	return out.String()
}

func TestEverySpellingGivesTheSameSet(t *testing.T) {
	for name, files := range map[string][]file{
		"plain":                 {{"", plain}},
		"byte-order mark":       {{"", "\ufeff" + plain}},
		"CRLF":                  {{"", strings.ReplaceAll(plain, "\n", "\r\n")}},
		"CR":                    {{"", strings.ReplaceAll(plain, "\n", "\r")}},
		"no last newline":       {{"", strings.TrimSpace(plain)}},
		"UTF-16":                {{"", must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain))}},
		"gzip":                  {{"", zipped(plain)}},
		"decimal commas":        {{"", "sep=;\n" + strings.NewReplacer(",", ";", ".", ",").Replace(plain)}},
		"quoted commas":         {{"", header + "\"1,5\",-2,2\n\"3,125\",40,0\n"}},
		"title and blanks":      {{"", "Leaves, by \"kind\n\n,,\n" + header + "1.5,-2,2,,\n,,\n\n3.125,40,0\n,,\n"}},
		"loose header":          {{"", ",KIND ,\"a\nnote\", Leaf Size 1,leaf-size[0],\n0,2.0,x,−2, 1.5 \n1,FALSE,\"y,\nz\",4e1,3.125\n"}},
		"exact name wins":       {{"", "Kind,leaf_size0,leaf_size1,kind\nx,1.5,-2,2\ny,3.125,40,0\n"}},
		"written CSV":           {{"", written(".csv", leaves)}},
		"written TSV":           {{"", written(".tsv", leaves)}},
		"written tensors":       {{"", written(".safetensors", leaves)}},
		"IDX":                   {{"kind", zipped(idxKinds)}, {"leaf_size", idxSizes}},
		"bound tables":          {{"leaf_size", sizeTable}, {"kind", "label\n2\n0\n"}},
		"bound, decimal commas": {{"leaf_size", "1,5;-2\n3,125;40\n"}, {"kind", "2\n0\n"}},
		"bound and rest":        {{"", plain}, {"kind", tensors(safetensors.FromFloats("y", []int{2, 1}, []float32{2, 0}))}},
	} {
		t.Run(name, func(t *testing.T) {
			if got, err := read(t, files...); err != nil || !reflect.DeepEqual(got, leaves) {
				t.Errorf("got %v, %v; want %v", got, err, leaves)
			}
		})
	}
}

func TestErrorsNameThePlaceAndTheCause(t *testing.T) {
	sizes := safetensors.FromFloats("leaf_size", []int{1, 2}, []float32{1, 2})
	for want, files := range map[string][]file{
		`file0: the file is empty`:    {{"", ""}},
		`file0: the file has no rows`: {{"", header}},
		`line 1: the header lacks leaf_size0; it has "leaf_size1", "leaf_size2", "kind"`: {{"", "leaf_size1,leaf_size2,kind\n1,2,0\n"}},
		`line 1: columns 3 and 4 are both named kind`:                                    {{"", "leaf_size0,leaf_size1,kind,kind\n"}},
		`file0: line 4, column leaf_size1: "big" is not a number`:                        {{"", "Title\n" + header + "1,2,0\n1,big,0\n"}},
		`line 2, column leaf_size0: the value is missing ("NA")`:                         {{"", header + "NA,2,0\n"}},
		`line 2, column leaf_size1: "1e50" is not a finite 32-bit number`:                {{"", header + "1,1e50,0\n"}},
		`line 2, column kind: "3" is not a class from 0 to 2`:                            {{"", header + "1,2,3\n"}},
		`line 2, column kind: "0.5" is not a class`:                                      {{"", header + "1,2,0.5\n"}},
		`line 2 has 4 cells, but the table has 3 columns`:                                {{"", header + "1,5,2,0\n"}},
		`line 4 has 2 cells`:                                         {{"", plain + "1,2"}},
		`"1,234.5" is not a plain number`:                            {{"", header + "\"1,234.5\",2,0\n"}},
		`"1,234" (line 2, column leaf_size0) could have`:             {{"", header + "\"1,234\",2,0\n"}},
		`"1.234" (line 2, column leaf_size0) has a point, but "2,5"`: {{"", "leaf_size0;leaf_size1;kind\n1.234;2,5;0\n"}},
		`truncated or corrupt archive`:                               {{"", "PK\x03\x04"}},
		`is not a table, a tensor file or an image`:                  {{"", "ORC1\x15\x00"}},
		`unexpected EOF`:                                             {{"", zipped(plain)[:50]}},
		`the file holds one tensor`:                                  {{"", idxKinds}},
		`truncated: it ends in row 2 of 2`:                           {{"kind", idxKinds[:9]}, {"leaf_size", idxSizes}},
		`ends inside its header`:                                     {{"kind", idxKinds[:6]}},
		`shape [2], but leaf_size needs`:                             {{"leaf_size", idxKinds}},
		`line 1: the header lacks kind`:                              {{"leaf_size", sizeTable}, {"kind", "1,0\n2,0\n"}},
		`no file supplies leaf_size`:                                 {{"kind", idxKinds}},
		`file1 has 1 rows, but file0 has more`:                       {{"kind", idxKinds}, {"leaf_size", "1,2\n"}},
		`no input or target "knd"`:                                   {{"knd", idxKinds}},
		`file0 and file1 would supply`:                               {{"", plain}, {"", plain}},
		`no tensor is named kind`:                                    {{"", tensors(sizes)}},
		`kind has 2 rows, but leaf_size has 1`:                       {{"", tensors(sizes, safetensors.FromFloats("kind", []int{2}, []float32{0, 1}))}},
		`row 1, kind: NaN is not a class`:                            {{"", tensors(sizes, safetensors.FromFloats("kind", []int{1}, []float32{float32(math.NaN())}))}},
	} {
		t.Run(want, func(t *testing.T) {
			if _, err := read(t, files...); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got error %v", err)
			}
		})
	}
}

func TestChannelsLastIsNotTakenForChannelsFirst(t *testing.T) {
	if image := ir.Dims(28, 28); !sameOrder(image, ir.Dims(784)) || !sameOrder(image, ir.Dims(1, 28, 28)) {
		t.Error("[28, 28] should fill [784] and [1, 28, 28]")
	}
	if sameOrder(ir.Dims(32, 32, 3), ir.Dims(3, 32, 32)) {
		t.Error("[32, 32, 3] should not fill [3, 32, 32]")
	}
}

// FuzzDecode checks that any file gives either an error or whole rows of usable values.
func FuzzDecode(f *testing.F) {
	for _, seed := range []string{
		plain, sizeTable, idxSizes, written(".safetensors", leaves),
		npy("<f2", "1, 2", true, "\x00\x3c\x00\x40"), npz("x", npy("|u1", "1, 2", false, "ab")), zipped(plain),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		path := filepath.Join(t.TempDir(), "file")
		must(0, os.WriteFile(path, content, 0o600))
		set, err := readAll([]string{size.Name + "=" + path}, Need{Variables: []*ir.Variable{size}})
		if err != nil {
			return
		}
		if slices.ContainsFunc(set[0].Values, func(x float32) bool { return isNaN(x * 0) }) || len(set[0].Values)%2 != 0 {
			t.Errorf("read %v", set[0].Values)
		}
	})
}
