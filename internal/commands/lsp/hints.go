package lsp

import (
	"context"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"go.lsp.dev/protocol"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/internal/commands/lsp/symbols"
	"github.com/netc/netc/passes/elaborate"
)

// InlayHint follows each name that gets a tensor or declares parameters, and the net's name with the total.
func (s *server) InlayHint(ctx context.Context, params *protocol.InlayHintParams) ([]protocol.InlayHint, error) {
	v, err := s.view(ctx, params.TextDocument)
	if err != nil {
		return nil, err
	}
	found := v.values(ctx)
	from, to := v.lines.offset(params.Range.Start), v.lines.offset(params.Range.End)
	hints := []protocol.InlayHint{}
	follow := func(name dsl.Name, texts ...string) {
		if end := int(name.Pos.Offset) + len(name.Text); from <= end && end <= to {
			hints = append(hints, hint(v.lines.position(end), texts))
		}
	}
	if net := v.soundNet(); net != nil {
		follow(*net.Name, parameters(elaborate.ParameterCount(v.inspection.Weights)))
	}
	for _, r := range v.file.References {
		if seen := found.at(r.Pos); seen != nil && r.IsDefinition() && deservesHint(r, seen) {
			follow(r.Name, spell(seen)...)
		}
	}
	return hints, nil
}

// hint shows the first of some texts, since all would push the code out of sight.
func hint(at protocol.Position, texts []string) protocol.InlayHint {
	h := protocol.InlayHint{Position: at, Label: protocol.String(texts[0]), Kind: protocol.InlayHintKindType, PaddingLeft: new(true)}
	if len(texts) > 1 {
		h.Label = protocol.String(texts[0] + " | …")
		h.Tooltip = protocol.String(strings.Join(texts, "\n"))
	}
	return h
}

// soundNet returns the document's net, if that is known to have no faults.
func (a *analysis) soundNet() *dsl.Net {
	if !isClosed(a.inspected) || a.wasCancelled || len(a.faults) > 0 {
		return nil
	}
	for _, s := range a.file.Body {
		if net, ok := s.(*dsl.Net); ok {
			return net
		}
	}
	return nil
}

// deservesHint leaves out values that are known at compile time, and inputs and targets, which show their shapes.
func deservesHint(r symbols.Reference, seen *elaborate.Sightings) bool {
	if _, isData := r.Symbol.Statement.(*dsl.Data); isData && r.Pos == r.Symbol.Name.Pos {
		return false
	}
	return slices.ContainsFunc(seen.Values, func(s elaborate.Sighting) bool { return s.IsTensor || s.Parameters > 0 })
}

// spell describes each of the values that a place has had.
func spell(seen *elaborate.Sightings) (texts []string) {
	for _, value := range seen.Values {
		text := value.Text
		if value.Parameters > 0 {
			text += ", " + parameters(value.Parameters)
		}
		texts = append(texts, text)
	}
	if seen.HasMore {
		texts = append(texts, "…")
	}
	return texts
}

func parameters(count int) string {
	return humanize.Comma(int64(count)) + " " + english.PluralWord(count, "parameter", "")
}
