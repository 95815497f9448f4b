package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mitchellh/go-wordwrap"
	"github.com/spf13/cobra"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/internal/commands/reference"
)

func docCommand() *cobra.Command {
	var withSource bool
	command := &cobra.Command{
		Use:   "doc [NAME]",
		Short: "Describe a layer, a loss, an optimiser or a statement",
		Long:  "Doc prints the declaration and the comment of a name in the standard library. Without a name, it lists them all.",
		Example: `  netc doc
  netc doc conv
  netc doc lstm_cell --source`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return slices.Sorted(maps.Keys(topics(reference.Sections(), false))), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: failing(func(args []string) error { return printDoc(args, withSource) }),
	}
	command.Flags().BoolVar(&withSource, "source", false, "print the layer's source too")
	return command
}

func printDoc(args []string, withSource bool) error {
	sections := reference.Sections()
	if len(args) == 0 {
		for _, section := range sections {
			var names []string
			for _, e := range section.Entries {
				names = append(names, e.Name)
			}
			fmt.Print(section.Title, "\n", paragraph(strings.Join(names, " ")), "\n")
		}
		return nil
	}
	known := topics(sections, withSource)
	text, ok := known[args[0]]
	if !ok {
		return fmt.Errorf("the library has no %q%s\nRun 'netc doc' for a list", args[0], dsl.Translate(args[0], maps.Keys(known)))
	}
	fmt.Print(text)
	return nil
}

// topics returns the text for each name that doc knows.
func topics(sections []reference.Section, withSource bool) map[string]string {
	texts := map[string]string{}
	for _, e := range reference.Statements() {
		texts[e.Name] = e.Declaration + "\n" + paragraph(e.Doc)
	}
	for _, section := range sections {
		for _, e := range section.Entries {
			heading := e.Keyword + " " + e.Declaration
			if withSource {
				heading = e.Source
			}
			texts[e.Name] = heading + "\n" + paragraph(e.Doc) + "\n" + section.Title + "\n" + paragraph(section.Introduction)
		}
	}
	return texts
}

// paragraph fills text into indented lines.
func paragraph(text string) string {
	const indent, width = "    ", 76
	return indent + strings.ReplaceAll(wordwrap.WrapString(strings.ReplaceAll(text, "\n", " "), width), "\n", "\n"+indent) + "\n"
}
