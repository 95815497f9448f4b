// Package spelling prepares the runtime's matcher of class names, which has no tables of Unicode's forms.
package spelling

import (
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	rt "github.com/netc/netc/runtime"
)

// OneForm picks one of Unicode's ways to write an accent, and the usual width of a letter.
func OneForm(text string) string { return norm.NFC.String(width.Fold.String(text)) }

// Variants returns the other forms in which Unicode writes some names, as [rt.Classes] takes them.
func Variants(names []string) (variants []rt.Variant) {
	for class, name := range names {
		seen := map[string]bool{rt.Fold(name): true}
		usual := OneForm(name)
		for _, form := range []string{usual, norm.NFD.String(usual), width.Narrow.String(norm.NFD.String(usual))} {
			if folded := rt.Fold(form); !seen[folded] {
				seen[folded] = true
				variants = append(variants, rt.Variant{Text: form, Class: class})
			}
		}
	}
	return variants
}
