package main

import (
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/netc/netc/internal/commands/lsp"
)

func lspCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "lsp",
		Short: "Serve an editor with errors, shapes, completion and renaming",
		Long: "Lsp speaks the Language Server Protocol on its standard input and output. An editor starts it;\n" +
			"docs/editor.md has the settings for VS Code and Neovim.",
		Example: "  netc lsp",
		Args:    cobra.NoArgs,
		RunE: failing(func([]string) error {
			return lsp.Serve(context.Background(), standardStreams{os.Stdin, os.Stdout}, version())
		}),
	}
	command.Flags().Bool("stdio", true, "has no effect; some editors always pass it")
	return command
}

type standardStreams struct {
	io.Reader
	io.WriteCloser
}
