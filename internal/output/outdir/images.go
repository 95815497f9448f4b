package outdir

import (
	"slices"

	"github.com/netc/netc/codegen"
	"github.com/netc/netc/ir"
)

// imagesDir is where the private copy of package images goes. A folder named images would often be the user's data.
const imagesDir = "netc_images"

// privateImages returns a copy of package images, if the net has a use for it. Only a program that imports it links the decoders.
func privateImages(model *ir.Model) ([]codegen.File, error) {
	inputs := slices.Clone(model.Inputs)
	for _, entry := range model.Entries {
		inputs = append(inputs, entry.Inputs...)
	}
	if !slices.ContainsFunc(inputs, func(v *ir.Variable) bool { return v.Image != nil }) {
		return nil, nil
	}
	library, err := loadLibrary("images")
	if err != nil {
		return nil, err
	}
	return privateCopy(imagesDir, library, library.Exports())
}
