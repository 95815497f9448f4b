package emulator

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A Module is the kernels of one PTX text.
type Module struct {
	// Target is the least compute capability that runs them, such as 80.
	Target  int
	text    string
	kernels map[string]*Kernel
}

// Kernel returns the entry of that name, or nil.
func (m *Module) Kernel(name string) *Kernel { return m.kernels[name] }

// A Kernel is a decoded entry.
type Kernel struct {
	Name   string
	Params []Param

	module       *Module
	shared       []variable
	exactThreads [3]int // .reqntid
	mostThreads  int    // .maxntid
	code         []instruction
	slots        []slot
}

// A Param is the place of a parameter in [Launch.Params].
type Param struct{ Offset, Size int }

// A variable is an array in shared memory. The launch gives the size of a dynamic one.
type variable struct {
	name        string
	size, align int
	dynamic     bool
}

var (
	comment       = regexp.MustCompile(`//.*`)
	header        = regexp.MustCompile(`^\.(?:version\s+[\d.]+|address_size\s+64|target\s+sm_(\d+))`)
	entry         = regexp.MustCompile(`^(?:\.visible\s+)?\.entry\s+([\w$]+)\s*\(([^)]*)\)([^{]*)\{`)
	declaration   = regexp.MustCompile(`^(\.extern\s+)?\.(?:shared|param)\s+(?:\.align\s+(\d+)\s+)?\.[bsuf](\d+)\s+(?:\.ptr[\w.\s]*\s)?([\w$]+)(?:\[(\d*)\])?$`)
	threadsNeeded = regexp.MustCompile(`\.(reqntid|maxntid)\s+(\d+)(?:\s*,\s*(\d+))?(?:\s*,\s*(\d+))?`)
)

// Parse decodes a module. Whatever the emulator does not know is an error.
func Parse(text string) (*Module, error) {
	p := parser{rest: comment.ReplaceAllString(text, ""), line: 1}
	m := &Module{text: text, kernels: map[string]*Kernel{}}
	err := p.module(m)
	if err != nil {
		return nil, fmt.Errorf("PTX line %d: %w", p.line, err)
	}
	return m, nil
}

type parser struct {
	rest string
	line int
}

// take consumes n bytes.
func (p *parser) take(n int) {
	p.line += strings.Count(p.rest[:n], "\n")
	p.rest = p.rest[n:]
}

// more skips blanks, and reports whether anything follows.
func (p *parser) more() bool {
	p.take(len(p.rest) - len(strings.TrimLeft(p.rest, " \t\r\n")))
	return p.rest != ""
}

// match consumes a pattern, and returns its groups or nil.
func (p *parser) match(pattern *regexp.Regexp) []string {
	groups := pattern.FindStringSubmatch(p.rest)
	if groups != nil {
		p.take(len(groups[0]))
	}
	return groups
}

// statement consumes the text up to a semicolon.
func (p *parser) statement() string {
	text, _, _ := strings.Cut(p.rest, ";")
	p.take(min(len(text)+1, len(p.rest)))
	return strings.TrimSpace(text)
}

func (p *parser) module(m *Module) error {
	var shared []variable
	for p.more() {
		if groups := p.match(header); groups != nil {
			m.Target = number(groups[1], m.Target)
			continue
		}
		if groups := p.match(entry); groups != nil {
			if m.kernels[groups[1]] != nil {
				return fmt.Errorf("a second kernel is named %s", groups[1])
			}
			k, err := p.kernel(groups[1], groups[2], groups[3], shared)
			if err != nil {
				return err
			}
			k.module = m
			m.kernels[k.Name] = k
			continue
		}
		v, err := parseVariable(p.statement())
		if err != nil {
			return err
		}
		shared = append(shared, v)
	}
	return nil
}

func (p *parser) kernel(name, params, directives string, shared []variable) (*Kernel, error) {
	d := newDecoder(name, shared)
	for text := range strings.FieldsFuncSeq(strings.TrimSpace(params), func(r rune) bool { return r == ',' }) {
		v, err := parseVariable(text)
		if err != nil {
			return nil, err
		}
		d.declareParam(v)
	}
	for _, groups := range threadsNeeded.FindAllStringSubmatch(directives, -1) {
		threads := [3]int{number(groups[2], 1), number(groups[3], 1), number(groups[4], 1)}
		if groups[1] == "reqntid" {
			d.exactThreads = threads
		} else {
			d.mostThreads = volume(threads)
		}
	}
	err := p.body(d)
	if err != nil {
		return nil, err
	}
	return d.finish()
}

func (p *parser) body(d *decoder) error {
	for depth := 1; depth > 0; {
		if !p.more() {
			return fmt.Errorf("%s has no end", d.Name)
		}
		word := p.rest[:max(0, strings.IndexAny(p.rest, " \t\r\n;:"))]
		switch {
		case p.rest[0] == '{':
			p.take(1)
			depth++
		case p.rest[0] == '}':
			p.take(1)
			depth--
		case p.rest[len(word)] == ':' && !strings.Contains(word, "."):
			p.take(len(word) + 1)
			d.labels[word] = len(d.code)
		default:
			err := d.statement(p.statement(), p.line)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func parseVariable(text string) (variable, error) {
	groups := declaration.FindStringSubmatch(strings.TrimSpace(text))
	if groups == nil {
		return variable{}, fmt.Errorf("unknown declaration %q", text)
	}
	element := number(groups[3], 0) / 8
	return variable{
		name:    groups[4],
		size:    element * number(groups[5], 1),
		align:   number(groups[2], element),
		dynamic: groups[1] != "",
	}, nil
}

// number reads the digits of an optional group.
func number(digits string, absent int) int {
	n, err := strconv.Atoi(digits)
	if err != nil {
		return absent
	}
	return n
}

func volume(size [3]int) int { return size[0] * size[1] * size[2] }
