package codegen

import "github.com/netc/netc/ir"

// EntryMethods returns the name of the method that the generated Model has for each of a net's entries.
func EntryMethods(model *ir.Model) (methods []string) {
	for _, entry := range nameAll(model, true).entries {
		methods = append(methods, entry.Method)
	}
	return methods
}
