package outdir

import (
	"slices"

	"golang.org/x/mod/modfile"

	"github.com/netc/netc/codegen"
)

// LacksPurego reports whether the module around dir has yet to require what a package that is built for a GPU imports.
func LacksPurego(dir string) bool {
	goMod, text, _, err := findModule(dir)
	if err != nil {
		return true
	}
	file, err := modfile.ParseLax(goMod, text, nil)
	return err != nil || !slices.ContainsFunc(file.Require, func(r *modfile.Require) bool { return r.Mod.Path == codegen.Purego })
}
