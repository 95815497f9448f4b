package bundle

import (
	"bytes"
	"cmp"
	"fmt"
	"go/format"
	"path"
	"slices"
	"strings"
)

// origin is the file that a declaration comes from.
type origin struct {
	path       string
	constraint string // its //go:build line and the blank line after it, if any
}

// platform is equal for files that can be merged.
type platform struct{ suffix, constraint string }

// platform takes all that follows an underscore in the name for a system or an architecture.
func (o origin) platform() platform {
	name := path.Base(o.path)
	if i := strings.Index(name, "_"); i >= 0 {
		return platform{name[i:], o.constraint}
	}
	return platform{path.Ext(name), o.constraint}
}

var everywhere = platform{suffix: ".go"}

// Bundle returns the text of each file by its name. The code for all platforms is in a file named after the
// package, and the rest in files named after the first of their originals. Comments are left out.
func (l *Library) Bundle(needs Needs) (map[string][]byte, error) {
	groups := map[platform][]*declaration{}
	for _, d := range l.reach(needs) {
		groups[d.platform()] = append(groups[d.platform()], d)
	}
	files := map[string][]byte{}
	for platform, group := range groups {
		name := strings.ReplaceAll(group[0].path, "/", "-")
		if platform == everywhere {
			name = l.root.Name() + ".go"
		}
		text := bytes.NewBufferString(platform.constraint)
		if err := l.write(text, group); err != nil {
			return nil, fmt.Errorf("bundling %s: %w", name, err)
		}
		files[name] = text.Bytes()
	}
	return files, nil
}

func (l *Library) write(text *bytes.Buffer, group []*declaration) error {
	if group[0].node == nil {
		for _, d := range group {
			text.WriteString(d.assembly)
		}
		return nil
	}
	fmt.Fprintf(text, "package %s\n", l.root.Name())
	writeImports(text, group)
	for _, d := range group {
		text.WriteString("\n" + d.directives)
		if err := format.Node(text, l.fileSet, d.node); err != nil {
			return err
		}
		text.WriteString("\n")
	}
	return nil
}

func writeImports(text *bytes.Buffer, group []*declaration) {
	var specs []importSpec
	for _, d := range group {
		specs = append(specs, d.imports...)
	}
	if specs == nil {
		return
	}
	slices.SortFunc(specs, func(a, b importSpec) int { return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.name, b.name)) })
	text.WriteString("\nimport (\n")
	for _, spec := range slices.Compact(specs) {
		fmt.Fprintf(text, "\t%s\n", strings.TrimSpace(fmt.Sprintf("%s %q", spec.name, spec.path)))
	}
	text.WriteString(")\n")
}
