package bundle

import (
	"bytes"
	"cmp"
	"fmt"
	"go/build"
	"go/format"
	"io"
	"path"
	"slices"
	"strings"
)

// origin is the file that a declaration comes from.
type origin struct {
	path     string
	platform platform
}

// platform is equal for files that can be merged.
type platform struct {
	suffix     string // of the name
	constraint string // the //go:build line and the blank line after it, if any
}

func platformOf(name, text string) platform {
	constraint := buildLine.FindString(text)
	if _, suffix, _ := strings.Cut(name, "_"); namesPlatform(name) {
		return platform{suffix, constraint}
	}
	return platform{path.Ext(name), constraint}
}

// namesPlatform reports whether a file's name ends in a system or an architecture.
func namesPlatform(name string) bool {
	nowhere := build.Context{OpenFile: func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil }}
	matches, _ := nowhere.MatchFile("", name) // an error means no match
	return !matches
}

var everywhere = platform{suffix: ".go"}

// Bundle returns the text of each file by its name. The code for all platforms is in a file named after the
// package, and the rest in files named after the last of their originals. Comments are left out.
func (l *Library) Bundle(needs Needs) (map[string][]byte, error) {
	groups := map[platform][]*declaration{}
	for _, d := range l.reach(needs) {
		groups[d.platform] = append(groups[d.platform], d)
	}
	files := map[string][]byte{}
	for platform, group := range groups {
		name := strings.ReplaceAll(group[len(group)-1].path, "/", "-")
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
