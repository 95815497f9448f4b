// Package command is what the benchmark's programs share: their common flags, and the running of other programs.
package command

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"regexp"

	"github.com/netc/netc/benchmark/internal/report"
)

var (
	// Only matches the names of what is to be timed.
	Only = regexp.MustCompile("")

	table, chart string
)

// Main parses the common flags and the program's own, and ends the process if run fails.
func Main(run func() error) {
	flag.Func("only", "time only what matches this `regexp`, in any case", func(pattern string) (err error) {
		Only, err = regexp.Compile("(?i)" + pattern)
		return err
	})
	flag.StringVar(&table, "table", "", "also write the Markdown to this `file`")
	flag.StringVar(&chart, "chart", "", "draw the chart in this `file`, ending in .svg, .png or .pdf")
	flag.Parse()
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

// Require fails unless each of these flags has a value, and no argument follows the flags.
func Require(flags ...string) error {
	if flag.NArg() > 0 {
		return fmt.Errorf("%s is not a flag; -help lists those", flag.Arg(0))
	}
	for _, name := range flags {
		if flag.Lookup(name).Value.String() == "" {
			return fmt.Errorf("-%s is required; -help lists the flags", name)
		}
	}
	return nil
}

// Publish prints a report's Markdown, and writes the files that -table and -chart name.
func Publish(r report.Report) (err error) {
	fmt.Print(r.Markdown())
	if table != "" {
		err = os.WriteFile(table, []byte(r.Markdown()), 0o644)
	}
	if chart != "" {
		err = errors.Join(err, r.Chart().Save(chart))
	}
	return err
}

// Execute shows what a program says only if it fails.
func Execute(program *exec.Cmd) error {
	if said, err := program.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, said)
	}
	return nil
}

// Netc executes the netc of this clone.
func Netc(arguments ...string) error {
	return Execute(exec.Command("go", append([]string{"tool", "netc"}, arguments...)...))
}
