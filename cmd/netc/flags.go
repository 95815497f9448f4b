package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/netc/netc/internal/output/report"
	"github.com/netc/netc/passes"
)

// This file declares the flags that several commands share.

func dataFlag(command *cobra.Command, files *[]string) {
	// An array, unlike a slice, leaves commas in file names alone.
	command.Flags().StringArrayVar(files, "data", nil,
		"a CSV, NPZ, NPY, safetensors or IDX `FILE`, or pictures or WAV files, alone or in a folder; or NAME=FILE[:TENSOR], repeated, for each input and target")
}

func requiredDataFlag(command *cobra.Command, files *[]string) {
	dataFlag(command, files)
	cobra.CheckErr(command.MarkFlagRequired("data"))
}

func weightsFlag(command *cobra.Command, path *string) {
	command.Flags().StringVar(path, "weights", "", "read the weights from `FILE` (default: beside the source)")
}

func threadsFlag(command *cobra.Command, threads *count) {
	command.Flags().Var(threads, "threads", "use at most N threads (default: one for each core)")
}

func plotFlag(command *cobra.Command, path *string, what string) {
	command.Flags().Func("plot", "draw "+what+" in a PNG, SVG or PDF `FILE`", checked(path, report.CheckPicture))
}

// checked sets a string flag, whose fault is then one of the command line.
func checked(value *string, check func(string) error) func(string) error {
	return func(given string) error {
		*value = given
		return check(given)
	}
}

func jsonFlag(command *cobra.Command, asJSON *bool) {
	command.Flags().BoolVar(asJSON, "json", false, "print the result as JSON")
}

// printResult prints a report in the form that --json chose.
func printResult(result fmt.Stringer, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(os.Stdout).Encode(result)
	}
	_, err := fmt.Println(result)
	return err
}

// count is a flag that takes a positive number. It stays 0 if it is not given.
type count int

func (c *count) Type() string   { return "N" }
func (c *count) String() string { return strconv.Itoa(int(*c)) }

func (c *count) Set(text string) error {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 1 {
		return errors.New("it must be a whole number, 1 or more")
	}
	*c = count(n)
	return nil
}

// fraction is a flag that takes a number between 0 and 1. It stays 0 if it is not given.
type fraction float64

func (f *fraction) Type() string   { return "FRACTION" }
func (f *fraction) String() string { return fmt.Sprint(float64(*f)) }

func (f *fraction) Set(text string) error {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || !(0 < value && value < 1) {
		return errors.New("it must be a fraction between 0 and 1, such as 0.2")
	}
	*f = fraction(value)
	return nil
}

// pass is a flag that names one of the compiler's passes.
type pass string

func printIRFlag(command *cobra.Command, p *pass) {
	command.Flags().Var(p, "print-ir", "print each program after a pass: "+strings.Join(passes.Names(), ", "))
}

func (p *pass) Type() string   { return "PASS" }
func (p *pass) String() string { return string(*p) }

func (p *pass) Set(name string) error {
	if !slices.Contains(passes.Names(), name) {
		return errors.New("the passes are " + strings.Join(passes.Names(), ", "))
	}
	*p = pass(name)
	return nil
}

// trace prints the results of the chosen pass. It is nil if there is none.
func (p *pass) trace() passes.Trace {
	if *p == "" {
		return nil
	}
	return func(program, name string, result fmt.Stringer) {
		if name == string(*p) {
			fmt.Printf("// %s, after %s\n%s\n", program, name, result)
		}
	}
}
