package bundle

import (
	"go/ast"
	"go/token"
	"go/types"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
)

// symbol is a name at the top of the bundle or, with a receiver, a method.
type symbol struct{ receiver, name string }

// anyType is the receiver of a method that is called through an interface, or on a value whose type is unknown.
const anyType = "?"

// declaration is the least part of a library that can be left out.
type declaration struct {
	origin
	node           ast.Decl // with its names as in the bundle; nil for an assembly file
	assembly       string
	directives     string
	declares, uses []symbol
	imports        []importSpec
}

// importSpec is an import, with a name only if that is not the package's own.
type importSpec struct{ name, path string }

// declare adds the declarations of a file.
func (l *loader) declare(pkg *types.Package, file sourceFile) {
	for _, node := range file.Decls {
		if group, ok := node.(*ast.GenDecl); ok && group.Tok == token.IMPORT {
			continue
		}
		directives := directivesAtEnd(file.lines[:l.fileSet.Position(node.Pos()).Line-1])
		r := resolver{loader: l, pkg: pkg, file: file, d: &declaration{origin: file.origin, node: node, directives: directives}}
		r.d.declares = r.declaredBy(node)
		astutil.Apply(node, r.visit, nil)
		for _, spec := range file.Imports {
			if spec.Name != nil && spec.Name.Name == "_" {
				r.d.imports = append(r.d.imports, importSpec{"_", strings.Trim(spec.Path.Value, `"`)})
			}
		}
		l.declarations = append(l.declarations, r.d)
	}
}

// directivesAtEnd returns the lines for the compiler in the comment that ends some lines.
func directivesAtEnd(lines []string) (directives string) {
	for i := len(lines) - 1; i >= 0 && strings.HasPrefix(lines[i], "//"); i-- {
		if strings.HasPrefix(lines[i], "//go:") {
			directives = lines[i] + "\n" + directives
		}
	}
	return directives
}

// resolver notes what a declaration uses, and gives its identifiers their names in the bundle.
type resolver struct {
	*loader
	pkg  *types.Package
	file sourceFile
	d    *declaration
}

func (r resolver) visit(c *astutil.Cursor) bool {
	switch node := c.Node().(type) {
	case *ast.SelectorExpr:
		r.selector(c, node)
	case *ast.InterfaceType:
		for _, method := range node.Methods.List {
			for _, name := range method.Names {
				r.use(symbol{anyType, name.Name})
			}
		}
	case *ast.Ident:
		r.identifier(node, c.Name() == "Sel")
	}
	return true
}

func (r resolver) use(s symbol) { r.d.uses = append(r.d.uses, s) }

// selector deals with a qualifier: that of a merged package goes, and any other needs an import.
func (r resolver) selector(c *astutil.Cursor, node *ast.SelectorExpr) {
	qualifier, ok := node.X.(*ast.Ident)
	if !ok {
		return
	}
	switch pkg := r.packageNamed(qualifier); {
	case pkg == nil:
	case r.isInLibrary(pkg.Path()):
		r.info.Uses[node.Sel] = pkg.Scope().Lookup(node.Sel.Name)
		c.Replace(node.Sel)
	default:
		r.importAs(qualifier, pkg)
	}
}

// packageNamed returns the imported package that an identifier stands for, or nil.
func (r resolver) packageNamed(name *ast.Ident) *types.Package {
	object := r.info.Uses[name]
	if object == nil {
		_, object = r.pkg.Scope().Innermost(r.file.Package).LookupParent(name.Name, token.NoPos)
	}
	if imported, ok := object.(*types.PkgName); ok {
		return imported.Imported()
	}
	return nil
}

// importAs imports a package, under another name if other files give this one to another package.
func (r resolver) importAs(name *ast.Ident, pkg *types.Package) {
	base := name.Name
	for n := 2; r.imported[name.Name] != "" && r.imported[name.Name] != pkg.Path(); n++ {
		name.Name = base + strconv.Itoa(n)
	}
	r.imported[name.Name] = pkg.Path()
	spec := importSpec{path: pkg.Path()}
	if name.Name != pkg.Name() {
		spec.name = name.Name
	}
	r.d.imports = append(r.d.imports, spec)
}

func (r resolver) identifier(name *ast.Ident, isSelected bool) {
	if _, isDefinition := r.info.Defs[name]; isDefinition && r.info.Uses[name] == nil {
		return
	}
	object := r.info.Uses[name]
	if object == nil && isSelected {
		r.use(symbol{anyType, name.Name})
		return
	}
	if object == nil {
		object = r.pkg.Scope().Lookup(name.Name)
	}
	if field, ok := object.(*types.Var); ok && field.Embedded() {
		object = typeName(field.Type())
	}
	if object == nil || object.Pkg() == nil {
		return
	}
	if function, ok := object.(*types.Func); ok && function.Signature().Recv() != nil {
		r.use(methodSymbol(r.importPath, function))
	} else if object.Parent() == object.Pkg().Scope() {
		name.Name = bundledName(r.importPath, object.Pkg(), object.Name())
		r.use(symbol{name: name.Name})
	}
}

// declaredBy renames what a declaration declares, and returns it.
func (r resolver) declaredBy(node ast.Decl) (symbols []symbol) {
	var names []*ast.Ident
	switch node := node.(type) {
	case *ast.FuncDecl:
		if node.Recv != nil {
			return []symbol{methodSymbol(r.importPath, r.info.Defs[node.Name].(*types.Func))}
		}
		names = append(names, node.Name)
	case *ast.GenDecl:
		for _, spec := range node.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, spec.Name)
			case *ast.ValueSpec:
				names = append(names, spec.Names...)
			}
		}
	}
	for _, name := range names {
		r.info.Defs[name] = nil // the type checker omits a name that another platform's file has declared
		name.Name = bundledName(r.importPath, r.pkg, name.Name)
		symbols = append(symbols, symbol{name: name.Name})
	}
	return symbols
}

// bundledName returns what a package's name becomes in the bundle of the library at root.
func bundledName(root string, pkg *types.Package, name string) string {
	if pkg.Path() == root || name == "init" || name == "_" {
		return name
	}
	return pkg.Name() + "_" + name
}

func methodSymbol(root string, method *types.Func) symbol {
	receiver := method.Signature().Recv().Type()
	if types.IsInterface(receiver) {
		return symbol{anyType, method.Name()}
	}
	return symbol{bundledName(root, method.Pkg(), typeName(receiver).Name()), method.Name()}
}

// typeName returns the name of a type or of what it points to, or nil if it has none.
func typeName(t types.Type) types.Object {
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := t.(interface{ Obj() *types.TypeName }); ok {
		return named.Obj()
	}
	return nil
}
