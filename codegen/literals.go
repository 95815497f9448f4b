package codegen

import (
	"fmt"

	"github.com/dave/jennifer/jen"
)

// The functions here build composite literals. A field that would be zero is nil, which jennifer leaves out.

// rows returns the braces of a literal with one element on each line.
func rows(elements ...jen.Code) *jen.Statement {
	return jen.Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, elements...)
}

// someRows returns elements that stand among others in rows.
func someRows(elements ...jen.Code) *jen.Statement {
	return jen.Custom(jen.Options{Separator: ",\n"}, elements...)
}

func field(name string, value *jen.Statement) *jen.Statement {
	if value == nil {
		return nil
	}
	return jen.Id(name).Op(":").Add(value)
}

func scalar[T bool | int | string](name string, value T) *jen.Statement {
	var zero T
	if value == zero {
		return nil
	}
	return field(name, jen.Lit(value))
}

// number is scalar for an untyped constant, with the digits that its own type needs.
func number[T ~float32 | ~float64](name string, value T) *jen.Statement {
	if value == 0 {
		return nil
	}
	return field(name, jen.Id(fmt.Sprint(value)))
}

func integers(name string, values []int) *jen.Statement {
	return slice(name, jen.Int(), each(values, func(value int) jen.Code { return jen.Lit(value) }))
}

// slice returns a field that lists its elements on one line.
func slice(name string, elementType *jen.Statement, elements []jen.Code) *jen.Statement {
	if len(elements) == 0 {
		return nil
	}
	return field(name, jen.Index().Add(elementType).Values(elements...))
}

// table returns a field that lists its elements one to a line.
func table(name string, elementType *jen.Statement, elements []jen.Code) *jen.Statement {
	if len(elements) == 0 {
		return nil
	}
	return field(name, jen.Index().Add(elementType, rows(elements...)))
}

func dictionary(name string, entries map[string]string) *jen.Statement {
	if len(entries) == 0 {
		return nil
	}
	return field(name, stringMap(entries))
}

func stringMap(entries map[string]string) *jen.Statement {
	dict := jen.Dict{}
	for key, value := range entries {
		dict[jen.Lit(key)] = jen.Lit(value)
	}
	return jen.Map(jen.String()).String().Values(dict)
}

// pointerTo returns the address of a variable, or nil unless that exists.
func pointerTo(variable string, exists bool) *jen.Statement {
	if !exists {
		return nil
	}
	return jen.Op("&").Id(variable)
}

func each[T any](items []T, write func(T) jen.Code) []jen.Code {
	codes := make([]jen.Code, len(items))
	for i, item := range items {
		codes[i] = write(item)
	}
	return codes
}
