package data

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/netc/netc/passes/elaborate"
)

func TestRoundingIsRefusedWhereItShows(t *testing.T) {
	t.Chdir(t.TempDir())
	const near, far = "1700000001,1700000031\n1700000002,1700000040", "123456789,1001\n923456789,7"
	for _, c := range []struct{ body, rows, want string }{
		{"output y = b - a", near, "row 1, a: a float rounds 1700000001 to 1700000000"},
		{"output y = b - a", "1,2\n9007199254740992,9007199254740993", "row 2, b"},
		{"output y = b - a", "1700000000,1700000031.5", "row 1, b"},
		{"output y = (b / 60 - fill_missing(a) / 60) |> concat |> dense(1)", near, "changes the result"},
		{"output y = a % 7", near, "row 1, a"},
		{"output y = a < b", near, "row 1, a"},
		{"output y = sin(b)", near, "row 1, b"},
		{"output y = int64(b)", "0,16777217", "row 1, b"},
		{"target b; output y = standardise(a) |> concat |> dense(1); loss mse(y, b)", "1700000001,1\n1700000901,2\n1700000060,3", "blurs numbers that are at most 900 apart"},
		{"output y = b - a", far, ""},
		{"output y = b - a", "1700000000,1700000128", ""},
		{"output y = log(1 + a) + b / 7 |> concat |> dense(1)", near, ""},
		{"target b; output y = standardise(a) |> concat |> dense(1); loss mse(y, b)", far, ""},
	} {
		inputs := "input a, b"
		if strings.HasPrefix(c.body, "target") {
			inputs = "input a"
		}
		model := must(elaborate.Source("m.net", fmt.Appendf(nil, "net M { %s; %s }", inputs, c.body)))
		if err := os.WriteFile("t.csv", []byte("a,b\n"+c.rows), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := readAll([]string{"t.csv"}, ForLoss(model)); (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s on %q: the error is %v, not %q", c.body, c.rows, err, c.want)
		}
	}
}
