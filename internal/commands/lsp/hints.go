package lsp

import (
	"context"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"go.lsp.dev/protocol"

	"github.com/netc/netc/dsl"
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
	follow := func(name dsl.Name, label string) {
		if end := int(name.Pos.Offset) + len(name.Text); from <= end && end <= to {
			hints = append(hints, protocol.InlayHint{
				Position: v.lines.position(end), Label: protocol.String(label), Kind: protocol.InlayHintKindType, PaddingLeft: new(true),
			})
		}
	}
	if net := v.soundNet(); net != nil {
		follow(*net.Name, parameters(elaborate.ParameterCount(v.inspection.Weights)))
	}
	for _, r := range v.file.References {
		if seen := found.at(r.Pos); seen != nil && r.IsDefinition() && deservesHint(r.Symbol.Statement, r.Symbol.Name.Pos == r.Pos, seen) {
			follow(r.Name, strings.Join(spell(seen), " | "))
		}
	}
	return hints, nil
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
func deservesHint(declaration dsl.Statement, isFirst bool, seen *elaborate.Sightings) bool {
	if _, isData := declaration.(*dsl.Data); isData && isFirst {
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
