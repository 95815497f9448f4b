package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"

	"github.com/netc/netc/parser"
	"github.com/netc/netc/runtime/atomicfile"
)

type fmtOptions struct{ list, write, diff bool }

func fmtCommand() *cobra.Command {
	var o fmtOptions
	command := &cobra.Command{
		Use:   "fmt [PATH...]",
		Short: "Put .net files into the canonical format",
		Long: `Fmt formats each file, and every .net file under each folder, or else standard input.
Without a flag it prints the result and changes nothing.`,
		Example: `  netc fmt -w .
  netc fmt -d model.net`,
		Args: func(_ *cobra.Command, args []string) error {
			if o.write && len(args) == 0 {
				return errors.New("-w needs a file or a folder to write to")
			}
			return nil
		},
		ValidArgsFunction: cobra.FixedCompletions([]string{"net"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE:              failing(o.formatAll),
	}
	flags := command.Flags()
	flags.BoolVarP(&o.list, "list", "l", false, "list the files whose format differs")
	flags.BoolVarP(&o.write, "write", "w", false, "write the result back to each file")
	flags.BoolVarP(&o.diff, "diff", "d", false, "print the differences, and fail if there are any")
	return command
}

// formatAll goes on past a faulty file, and reports them all.
func (o *fmtOptions) formatAll(paths []string) error {
	if len(paths) == 0 {
		text, err := readSource(os.Stdin)
		if err != nil {
			return err
		}
		return o.format("<standard input>", text)
	}
	var faults []error
	for _, root := range paths {
		if filepath.Base(root) == "..." { // as the go command has it
			root = filepath.Dir(root)
		}
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			faults = append(faults, o.formatFile(root))
			continue
		}
		// With a final separator, the walk enters a root that is a symbolic link.
		faults = append(faults, filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && isSource(path) && !strings.HasPrefix(entry.Name(), ".") {
				err = o.formatFile(path)
			}
			faults = append(faults, err)
			return nil
		}))
	}
	return errors.Join(faults...)
}

func (o *fmtOptions) formatFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	text, err := readSource(file)
	file.Close()
	if err != nil {
		return err
	}
	return o.format(path, text)
}

// readSource stops just past the parser's limit, which the parser then reports.
func readSource(r io.Reader) ([]byte, error) { return io.ReadAll(io.LimitReader(r, parser.MaxBytes+1)) }

func (o *fmtOptions) format(path string, text []byte) error {
	formatted, err := parser.Format(path, text)
	switch {
	case err != nil:
		return err
	case *o == fmtOptions{}:
		_, err = os.Stdout.Write(formatted)
		return err
	case bytes.Equal(text, formatted):
		return nil
	}
	if o.list {
		fmt.Println(path)
	}
	if o.diff {
		fmt.Printf("%s", diff.Diff(path+".orig", text, path, formatted))
	}
	switch {
	case o.write:
		return replaceFile(path, formatted)
	case o.diff:
		return fmt.Errorf("%s is not formatted", path)
	}
	return nil
}

// replaceFile keeps any symbolic link to a file.
func replaceFile(path string, content []byte) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return atomicfile.WriteFile(path, content)
}
