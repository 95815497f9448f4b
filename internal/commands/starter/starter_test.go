package starter

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/netc/netc/internal/input/data"
)

// cells gives a column's cell in each row.
type cells func(row int) string

func cycle(values ...string) cells { return func(row int) string { return values[row%len(values)] } }

// numbered prints the row's number in each of some formats in turn.
func numbered(formats ...string) cells {
	return func(row int) string { return fmt.Sprintf(cycle(formats...)(row), row) }
}

func (c cells) but(row int, value string) cells {
	return func(i int) string {
		if i == row {
			return value
		}
		return c(i)
	}
}

var measured cells = func(row int) string { return fmt.Sprint(float64(row*37%101) / 4) }

// netFor returns the source for a table, after it has checked that the net can read that table.
func netFor(t *testing.T, table string, o Options) (string, error) {
	t.Helper()
	o.Path = filepath.Join(t.TempDir(), "table.csv")
	if err := os.WriteFile(o.Path, []byte(table), 0o600); err != nil {
		t.Fatal(err)
	}
	net, err := For(o)
	if err != nil {
		if strings.Contains(err.Error(), "does not compile") {
			t.Error(err)
		}
		return "", err
	}
	model, err := net.compile()
	if err == nil {
		var r *data.Reader
		if r, err = data.Open([]data.Source{{Path: o.Path}}, data.ForLoss(model)); err == nil {
			r.Close()
		}
	}
	if err != nil {
		t.Errorf("%v, for\n%s", err, net.Source)
	}
	return string(net.Source), nil
}

// tableWith has a column before two others, which are named size and answer.
func tableWith(header string, column cells) string {
	var text strings.Builder
	w := csv.NewWriter(&text)
	records := [][]string{{header, "size", "answer"}}
	for row := range 200 {
		records = append(records, []string{column(row), measured(row + 1), cycle("a", "b", "b", "a", "b", "a", "a")(row)})
	}
	_ = w.WriteAll(records) // to memory
	return text.String()
}

func check(t *testing.T, table string, o Options, want string) {
	t.Helper()
	got, err := netFor(t, table, o)
	if err != nil {
		got = err.Error()
	}
	if !strings.Contains(got, want) {
		t.Errorf("want %q in\n%s", want, got)
	}
}

func TestInputs(t *testing.T) {
	for _, test := range []struct {
		header string
		column cells
		want   string
	}{
		{"Body Mass (g)", measured.but(3, "NA").but(4, "-"), "missing in 2 rows.\n\tinput body_mass_g\n"},
		{"2nd °C", measured, `input x2nd_c from "2nd °C"`},
		{"SIZE", measured, `input size from "SIZE"`},
		{"size", measured, "no column can serve as an input"},
		{"true", measured, `input true_2 from "true"`},
		{"input", measured, "input input\n"},
		{"classes", measured, "input classes\n"},
		{"relu", measured, "input relu\n"},
		{"two\nlines", measured, "input two_lines\n"},
		{"members", measured, `input members_2 from "members"`},
		{"depth", cycle("1", "", "2.5"), "is_missing(depth)"},
		{"sex", cycle("male", "male", "Male ", "female", ""), `input sex category("female", "male")`},
		{"region", cycle("EU", "NA", ""), `input region category("EU", "NA")`},
		{"grade", cycle("a", "A", "10", "9.0"), `category("9", "10", "a", "A")`},
		{"strand", cycle("+", "-"), `category("-", "+")`},
		{"odd", cycle(`{x}`, `a"\`, "c\r\nd"), `category("\{x}", "a\"\\", "c d")`},
		{"store_id", cycle("17", "4", "230"), `input store_id category("4", "17", "230")`},
		{"town", everyFew("t%d", 4), "input town category(town_values)"},
		{"town", everyFew("t%d", 4), "embedding(town, 8,"},
		{"day", cycle("2024-01-31", "2024-02-01 10:00"), "input day time\n"},
		{"day", cycle("1/2/2024", "31/1/2024"), `input day time(order: "dmy")`},
		{"Start Date", numbered("45%03d"), "input start_date\n"},
		{"price", numbered("$%d.50"), "input price amount"},
		{"discount", cycle("5%", "10%", ""), "input discount amount"},
		{"gain", numbered("%d.5", "(%d.5)"), "input gain amount"},
		{"gain", numbered("%d.5", "1,%03d.5"), "input gain amount"},
		{"mass", cycle("3,750", "980"), "input mass amount"},
		{"remark", cycle("", "NA").but(8, "did not finish the course"), "bag(remark, 16"},
		{"remark", numbered("第%d号订单没有送到"), "input remark [32] words(1024, pairs: true)"},
		{"copy", cycle("x", "y", "y", "x", "y", "x", "x"), "// Its value alone tells the target."},

		{"", numbered("%d"), "column 1: it has no name"},
		{"n", numbered("%d"), "n: it numbers the rows"},
		{"customerID", numbered("7%d"), "customerID: its values hardly recur"},
		{"name", numbered("person %d"), "name: its values hardly recur"},
		{"invoice", numbered("INV%03d"), "invoice: its values hardly recur"},
		{"day", cycle("1/2/2024", "3/2/2024"), "day: its times cannot be read"},
		{"weight", numbered("%d kg"), "weight: its numbers cannot be read (line 2, column weight"},
		{"unit", cycle("kg"), "unit: it is the same in every row"},
		{"unused", cycle("", "NA"), "unused: it has no values"},

		{"depth", measured.but(5, "deep"), `line 7, column depth: "deep" is not a number; mend it`},
		{"price", numbered("%d.5", "$%d.5", "€%d.5"), `line 4, column price: "€2.5" is in €, but cells above it are in $`},
		{"city", cycle("K\xf6ln", "Bonn"), `line 2, column city: "K\xf6ln" is not UTF-8`},
	} {
		check(t, tableWith(test.header, test.column), Options{Target: "answer"}, test.want)
	}
}

func TestTargets(t *testing.T) {
	const regression = ", mse)"
	for _, test := range []struct {
		header string
		column cells
		task   Task
		want   string
	}{
		{"y", measured.but(0, ""), "", regression},
		{"y", cycle("3", "5", "6", "9"), "", regression},
		{"y", cycle("3", "5", "6", "9"), Classification, `target y class("3", "5", "6", "9")`},
		{"y", cycle("0", "1.0", "2", "NA"), "", "missing in 50 rows.\n\ttarget y class(3)"},
		{"y", cycle("0", "1", "2"), Regression, regression},
		{"y", cycle("-1", "1"), "", `target y class("-1", "1")`},
		{"y", cycle("TRUE", "FALSE"), "", `target y class("FALSE", "TRUE")`},
		{"y", cycle("None", "Mild"), "", `target y class("Mild", "None")`},
		{"rating", cycle("1", "2", "3", "4", "5"), "", regression},
		{"y", func(row int) string { return measured(row + 1) }, "", "// Its correlation with the target is 1.000."},
		{"y", cycle("a", "b"), Regression, `line 2, column y: "a" is not a number`},
		{"y", numbered("%d%%"), "", "target y amount"},
		{"y", cycle("a"), "", "nothing to learn"},
	} {
		check(t, tableWith(test.header, test.column), Options{Target: test.header, Task: test.task}, test.want)
	}
}

func TestOptionsAndVectors(t *testing.T) {
	table := "y,V1,V2,V3,V4,V5,V6,V7,V8,w\n1.5,1,2,3,4,5,6,7,8,1\n2,1,,3,4,5,6,7,9,2\n3,1,2,3,4,5,6,7,9,2\n"
	check(t, table, Options{Target: "Y"}, `input v [8] from "V1"`)
	check(t, table, Options{Target: "y", Ignore: []string{"W"}}, "numbers = v\n")
	check(t, table, Options{Target: "y", Ignore: []string{"u"}}, `there is no column "u" to ignore`)
	check(t, table, Options{Target: "z"}, `the header lacks z; it has "y", "V1"`)
}

func TestEverySpellingGivesTheSameNet(t *testing.T) {
	plain := tableWith("depth", measured.but(3, "NA"))
	want, _ := netFor(t, plain, Options{Target: "answer"})
	for name, table := range map[string]string{
		"Excel":          "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"decimal commas": strings.NewReplacer(",", ";", ".", ",").Replace(plain),
		"header":         strings.Replace(plain, "depth,size,answer", "Depth , SIZE,Answer", 1),
		"title":          "Answer\n\n" + plain,
		"blank rows":     strings.ReplaceAll(plain, "b\n", "b\n,,\n\n"),
		"missing":        strings.Replace(plain, "NA", "#N/A", 1),
	} {
		if got, err := netFor(t, table, Options{Target: "answer"}); got != want || err != nil {
			t.Errorf("%s: got %v and\n%s\nwant\n%s", name, err, got, want)
		}
	}
}

// FuzzTable checks that any table gives either an error or a net that compiles and reads it.
func FuzzTable(f *testing.F) {
	f.Add("a,b,y\n1,x,0\n2.5,y,1\n,x,1\n")
	f.Add("title\nA b;\"c\";Y\n1,5;{;2\n2;\\;3\n3;{;4,25\n")
	f.Add("a,y\n\x01,0\nb,1\n")
	f.Fuzz(func(t *testing.T, table string) {
		_, _ = netFor(t, table, Options{Target: "y"})
	})
}
