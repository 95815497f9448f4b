package onnx

import (
	"fmt"
	"strings"
	"testing"
)

const operatorsPreface = `# ONNX operators

netc imports these %d operators, at opsets %d to %d. Any other operator, attribute or listed value is
[refused](onnx.md#what-is-refused). Inputs that decide a shape, such as axes, pads and scales, must be known at import.
` + "`go test ./internal/input/onnx -update`" + ` writes this page from the importer's own table.

| Operator | Attributes, with their values where only some are allowed | Notes |
|---|---|---|
`

func TestOperatorsAreDocumented(t *testing.T) {
	page := fmt.Appendf(nil, operatorsPreface, len(operators), firstOpset, lastOpset)
	for _, op := range operators {
		var attributes []string
		for attribute := range strings.FieldsSeq(op.attributes) {
			name, choices, restricted := strings.Cut(attribute, "=")
			if name = "`" + name + "`"; restricted {
				name += " (" + strings.ReplaceAll(choices, "|", ", ") + ")"
			}
			attributes = append(attributes, name)
		}
		page = fmt.Appendf(page, "| %s | %s | %s |\n", op.name, strings.Join(attributes, ", "), op.note)
	}
	checkGolden(t, "../../../docs/operators.md", page)
}
