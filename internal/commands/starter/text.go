package starter

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/netc/netc/internal/input/data"
)

// textPlan fills in text.net.tmpl.
type textPlan struct {
	Name, File string
	Bytes      int64
	recipe
}

func isPlainText(path string) bool {
	return slices.Contains([]string{".txt", ".text", ".md"}, strings.ToLower(filepath.Ext(path)))
}

func forText(o Options, base *published) (*Net, error) {
	const fewestBytes = 10 * textPiece // so that a piece can validate
	info, err := os.Stat(o.Path)
	switch {
	case err != nil:
		return nil, err
	case o.describesColumns():
		return nil, errNoTarget
	case base != nil:
		return nil, errors.New("--from needs labelled examples; to have a language model learn a text, give its folder to netc train")
	case info.Size() < fewestBytes:
		return nil, fmt.Errorf("a text needs at least %d bytes to learn from; if this is a table, %w", fewestBytes, errNoTarget)
	}
	plan := &textPlan{netName(o.Path), data.Plain(filepath.Base(o.Path)), info.Size(), textRecipe(int(info.Size()))}
	return render("text", plan)
}

// Piece is how many bytes training takes together.
func (*textPlan) Piece() int { return textPiece }

func (p *textPlan) notes() []string {
	return []string{fmt.Sprintf("predicts each next byte of a text of %s; for a table, give --target COLUMN", humanize.Bytes(uint64(p.Bytes)))}
}
