package data_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/text/unicode/norm"

	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/passes/elaborate"
)

// reading is a file, the statements of a net that reads it, and its rows or a part of its error.
type reading struct{ net, file, want string }

func (r reading) check(t *testing.T) {
	t.Helper()
	got, err := r.rows(t)
	if err != nil && (r.want == "" || !strings.Contains(err.Error(), r.want)) || err == nil && got != r.want {
		t.Errorf("%s\n%.200q\ngot %s (%v), want %s", r.net, r.file, got, err, r.want)
	}
}

func (r reading) rows(t *testing.T) (string, error) {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(r.file), 0o600); err != nil {
		t.Fatal(err)
	}
	return rowsOf(t, r.net, path)
}

func rowsOf(t *testing.T, net string, arguments ...string) (string, error) {
	model, err := elaborate.Source("model.net", []byte("net N {\n"+net+"\n}"))
	if err != nil {
		return "", err
	}
	need := data.ForLoss(model)
	sources, err := data.ParseSources(arguments, need.Variables)
	if err != nil {
		t.Fatal(err)
	}
	reader, err := data.Open(sources, need)
	if err != nil {
		return "", err
	}
	defer reader.Close()
	set, err := reader.Head(math.MaxInt)
	if err != nil {
		return "", err
	}
	var rows []string
	for row := range set.Rows() {
		var values []string
		for _, column := range set {
			values = append(values, strings.Trim(fmt.Sprint(column.Row(row)), "[]"))
		}
		rows = append(rows, strings.Join(values, ", "))
	}
	return strings.Join(rows, "; "), nil
}

func TestTimes(t *testing.T) {
	const net = "input t time; output t"
	for _, cell := range []string{
		"2024-01-31 14:05", "2024-01-31T14:05:00-08:00", "31/01/2024 2:05 pm", "1/31/24 14:05", `"Jan 31, 2024, 2:05` + "\u202f" + `PM"`,
		"31.01.2024 14:05:00", "20240131T140500Z", "202401311405", "1706709900", "1706709900000", "2024年1月31日 14:05",
	} {
		reading{net, "t\n" + cell, "19753 50700"}.check(t)
	}
	for _, r := range []reading{
		{net, "t\n01/02/2024\n01/03/2024\n13/01/2024", "19754 0; 19783 0; 19735 0"},
		{net, "t\n01/02/2024\n01/13/2024", "19724 0; 19735 0"},
		{net, "t\n01/01/2024\n01/02/2024", `line 3, column t: "01/02/2024" could be read in two ways`},
		{net, "t\n24-01-31", "could be read in two ways"},
		{net, "t\n13/01/2024\n01/13/2024", `line 3, column t: "01/13/2024" is not a date in the order "dmy"`},
		{net, "t\n2024-02-30", "is not a date"},
		{net, "t\n2024-01-31 25:00", "is not a date"},
		{net, "t\n45322", "is not a date"},
		{net, "t\nNaT", "pass t through fill_missing"},
		{net, "t\n1969-12-31 23:00", "-1 82800"},
		{`input t time(order: "mdy"); output t`, "t\n01/02/2024", "19724 0"},
		{"input t time; output y = fill_missing(t)", "t\nNA", "NaN NaN"},
		{`input t time from ["y", "m", "d", "h"]; output t`, "y,m,d,h\n2024,1,2.0,3", "19724 10800"},
		{`input t time from ["Date", "Time"]; output t`, "Time,Date\n2:05 PM,31/1/2024", "19753 50700"},
	} {
		r.check(t)
	}
}

func TestAmounts(t *testing.T) {
	const net = "input a amount; output a"
	for want, cells := range map[string][]string{
		"1200.5":           {"$1,200.50", "1.200,50 €", "CHF 1'200.50", "1 200,5 kr", "US$ 1200.5", "Rs.1,200.50", "1.2005e3"},
		"-300":             {"($300)", "-$300", "$-300.00", "300-", "−300"},
		"0.125":            {"12.5%", "12,5 %", ".125"},
		"120000":           {"$120,000", "₹1,20,000"},
		"is not an amount": {"$1.2k", "12 kg", "1,20,0", "--3", "1-2", "$", "3 $ 4"},
		"in two ways":      {"1.200 €"},
	} {
		for _, cell := range cells {
			reading{net, "a,b\n\"" + cell + "\",1", want}.check(t)
		}
	}
	for _, r := range []reading{
		{net, "a;b\n1.200;1\n3,5;1", "1200; 3.5"},
		{net, "a;b\n1.200;1", "in two ways"},
		{`input a amount(decimal: ","); output a`, "a;b\n1.200;1", "1200"},
		{net, "a;b\n3.5;1\n3,5;1", `line 3, column a: "3,5" is not an amount with the decimal mark "."`},
		{net, "a\n$3\n€4", "is in €, but cells above it are in $"},
		{net, "a\n3%\n0\n4", "line 4, column a: with \"4\", some cells have a percent sign"},
	} {
		r.check(t)
	}
}

// The hashes are spelt out, since weights that have been trained depend on them.
func TestStrings(t *testing.T) {
	for _, r := range []reading{
		{`input c category("Oslo", "é", "7"); output c`, "c,x\n OSLO ,1\ne\u0301,1\n7.0,1\nnew,1\n,1", "0; 1; 2; 3; 3"},
		{"input c hashed(1000); output c", "c\nab-1\nAB-1\nab-2\nNA", "345; 345; 958; 999"},
		{"input c [4] words(1000); output c", "c\nGood; GOOD day\n\"\"\na b c d e", "459 459 460 0; 0 0 0 0; 219 765 386 184"},
		{"input c [n <= 8] words(1000, pairs: true, letters: 3); output c", "c\nGood day\n!\n太小", "459 460 998 661 765 100; 0; 254 365 483"},
		{"input c hashed(9), x; output c, x", "c,x\na,1\nb,2\nTotal,3", "looks like a row of totals"},
		{"input c hashed(9); output c", "c\ncaf\xe9", "is not UTF-8"},
	} {
		r.check(t)
	}
}

func TestUnicodeFormsGiveTheSameClasses(t *testing.T) {
	const text = "Très Việt İyi ἄλφα Йод ガイド 한국어"
	net := `input c hashed(9999), w [64] words(9999, pairs: true, letters: [2, 3]) from "c"; output c, w`
	composed, err := reading{net: net, file: "c\n" + text}.rows(t)
	if err != nil {
		t.Fatal(err)
	}
	reading{net, "c\n" + norm.NFD.String(text), composed}.check(t)
}

func TestWindows(t *testing.T) {
	const (
		ports  = `input past [2] from "v" at [-1, 0]; target next from "v" at 1; loss mse(sum(past) * dense(past, 1), next); output past; `
		byTime = ports + `train time: "t"`
		three  = "1 2, 3"
	)
	for _, times := range [][]string{
		{"1", "2", "3"}, {"0.1", "0.2", "0.3"}, {"2022", "2023", "2024"}, {"2024-01", "2024-02", "2024-03"},
		{"2024-01-31", "2024-02-29", "2024-03-31"}, {"2024-03-07", "2024-03-08", "2024-03-11"},
		{"2024-03-31T01:00+01:00", "2024-03-31T03:00+02:00", "2024-03-31T04:00+02:00"},
	} {
		reading{byTime, fmt.Sprintf("t,v\n%s,3\n%s,1\n%s,2\n", times[2], times[0], times[1]), three}.check(t)
	}
	const gap = "t,v\n1,1\n2,2\n3,3\n5,5\n6,6\n7,7\n8,\n"
	for _, r := range []reading{
		{ports, "v\n1\n2\n3\n4", "1 2, 3; 2 3, 4"},
		{byTime, gap, "1 2, 3; 5 6, 7"},
		{byTime + `, every: "row"`, gap, "1 2, 3; 2 3, 5; 3 5, 6; 5 6, 7"},
		{strings.Replace(byTime, "loss", "past = fill_missing(past); loss", 1), gap, "NaN 1, 2; 1 2, 3; NaN 5, 6; 5 6, 7"},
		{byTime + `, group: "g"`, "g,t,v\na,1,1\nb,1,7\na,2,2\nb,2,8\nb,3,9\na,3,3", "1 2, 3; 7 8, 9"},
		{byTime, "t,v\n1,1\n2,2\n1,7", "rows 1 and 3 have the same time"},
		{byTime, "t,v\n2024-01-01,1\n,2", "row 2 has no time"},
		{byTime + `, every: "hour"`, "t,v\n2024-01-01 00:00,1\n2024-01-01 00:15,2", "less than a step apart"},
		{byTime, "t,v\n1,1", "past is missing in every row"},
		{`input c [2] category("a") at [-1, 0]; input id int64 at 0; output c, id`, "c,id\na,1\nb,2", "1 0, 1; 0 1, 2"},
		{`input past [2] from "v" at [0, 1]; target next from "v" at 1; output past`, "", "past would see the answer"},
		{`input past [3] at [0, 1]; output past`, "", "must start with 2"},
		{"input text [n <= 2] byte; target next [n] byte at 1; output text", "\ufeffab\r\ncde", "97 98, 98 10; 10 99, 99 100"},
	} {
		r.check(t)
	}
}

func TestJSONAndParquet(t *testing.T) {
	const (
		net  = `input t time, a amount from "cost.net", v [2], c category("x"); output t, v, c; output y = fill_missing(a)`
		want = "19753 50700, 1.25, 1 2.5, 0; 19754 0, NaN, 3 4, 1"
		one  = `{"t": "2024-01-31 14:05", "cost": {"net": 1.25}, "v": [1, 2.5], "c": "x", "tags": []}`
		two  = `{"v": [[3], [4]], "t": 1706745600000, "c": null, "tags": [1, 2]}`
	)
	type cost struct {
		Net int64 `parquet:"net,decimal(2:10)"`
	}
	type row struct {
		T    time.Time `parquet:"t,timestamp(microsecond)"`
		Cost *cost     `parquet:"cost,optional"`
		V    []float32 `parquet:"v,list"`
		C    string    `parquet:"c,dict,zstd"`
	}
	var file bytes.Buffer
	if err := parquet.Write(&file, []row{
		{time.Date(2024, 1, 31, 14, 5, 0, 0, time.UTC), &cost{125}, []float32{1, 2.5}, "x"},
		{time.Date(2024, 2, 1, 0, 0, 0, 0, time.UTC), nil, []float32{3, 4}, ""},
	}); err != nil {
		t.Fatal(err)
	}
	for _, r := range []reading{
		{net, one + "\n" + two + "\n", want},
		{net, "\ufeff" + one + "\r\n\r\n" + two, want},
		{net, "[\n  " + one + ",\n  " + two + "\n]\n", want},
		{net, "[" + one, "ends before its array does"},
		{net, one + "\n" + two[:20], "ends in the middle of row 2"},
		{net, one + "\n" + strings.Replace(two, "[3]", `["three"]`, 1), `row 2, column v[0]: "three" is not a number`},
		{net, file.String(), want},
		{net, file.String()[:file.Len()-9], "damaged or cut short"},
	} {
		r.check(t)
	}
}
