package diagram

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"math"
	"strings"

	"github.com/mattn/go-runewidth"
)

// Sizes in pixels. The font is monospaced, so that the width of a text is known without it.
const (
	fontSize   = 12
	glyphWidth = 0.61 * fontSize
	lineHeight = 15
	padding    = 8
	margin     = 20
	tipLength  = 8
)

// drawing is a layout on a page.
type drawing struct {
	*Graph
	*layout
	bytes.Buffer
	middles, depths []float64 // of each rank, along the flow
}

// SVG returns a picture of the graph, unless that is too large.
func (g *Graph) SVG() ([]byte, error) {
	d := &drawing{Graph: g}
	var err error
	if d.layout, err = newLayout(g, func(n Node) float64 {
		breadth, _ := d.turned(n.size())
		return breadth
	}); err != nil {
		return nil, err
	}
	width, height := d.turned(d.extent+2*margin, d.spaceRanks())
	d.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f" `, width, height)
	d.printf(`font-family="monospace" font-size="%d" text-anchor="middle">`+"\n<title>%s</title>\n", fontSize, escape(g.Name))
	d.printf(`<marker id="tip" viewBox="0 0 8 6" refX="8" refY="3" markerWidth="8" markerHeight="6" orient="auto">` +
		`<path d="M0 0L8 3L0 6z" fill="#59636e"/></marker>` + "\n" + `<rect width="100%%" height="100%%" fill="white"/>` + "\n")
	d.printf(`<g fill="none" stroke="#59636e">` + "\n")
	for i, e := range g.Edges {
		d.edge(e, d.routes[i])
	}
	d.printf("</g>\n")
	for i, n := range g.Nodes {
		d.node(n, d.nodes[i])
	}
	d.printf("</svg>\n")
	return d.Bytes(), nil
}

func (d *drawing) printf(format string, args ...any) { fmt.Fprintf(d, format, args...) }

// turned converts between distances across and along the flow, and x and y.
func (d *drawing) turned(a, b float64) (float64, float64) {
	if d.OfNeurons {
		return b, a
	}
	return a, b
}

func (n Node) size() (width, height float64) {
	for _, line := range n.Lines {
		width = max(width, glyphWidth*float64(runewidth.StringWidth(line)))
	}
	height = lineHeight*float64(len(n.Lines)) + padding
	return max(width+2*padding, height), height
}

// spaceRanks places the ranks along the flow, and returns the length of the page.
func (d *drawing) spaceRanks() float64 {
	d.depths = make([]float64, len(d.ranks))
	for i, n := range d.Nodes {
		_, depth := d.turned(n.size())
		d.depths[d.nodes[i].rank] = max(d.depths[d.nodes[i].rank], depth)
	}
	between := max(30, min(d.extent/20, 60))
	if d.OfNeurons {
		between = max(90, d.extent/4)
	}
	end := float64(margin)
	for _, depth := range d.depths {
		d.middles = append(d.middles, end+depth/2)
		end += depth + between
	}
	return end - between + margin
}

func (d *drawing) point(across, along float64) string {
	x, y := d.turned(margin+across, along)
	return fmt.Sprintf("%.1f %.1f", x, y)
}

func (d *drawing) radius(n Node) float64 {
	if _, height := n.size(); d.OfNeurons {
		return height / 2
	}
	return 5
}

// port returns where an edge that comes from or goes to some other position meets the outline of a node: on the side
// that direction, 1 or -1, points to, and leaning towards that position so that arrowheads keep apart.
func (d *drawing) port(node int, other, direction float64) (across, along float64) {
	at := d.nodes[node]
	radius := d.radius(d.Nodes[node])
	breadth, depth := d.turned(d.Nodes[node].size())
	lean := 0.4 * breadth * math.Tanh((other-at.across)/(breadth+60))
	intoCorner := max(math.Abs(lean)-(breadth/2-radius), 0)
	inset := radius - math.Sqrt(radius*radius-intoCorner*intoCorner)
	return at.across + lean, d.middles[at.rank] + direction*(depth/2-inset)
}

// edge goes straight through each rank, and from one rank to the next in a curve or, between neurons, a line.
func (d *drawing) edge(e Edge, route []*place) {
	direction, aside, dashes := 1.0, 0.0, ""
	if route[0].rank > route[len(route)-1].rank {
		direction, aside, dashes = -1, 60, ` stroke-dasharray="4 3"` // aside of any edge that goes the other way
	}
	across, along := d.port(e.From, route[1].across+aside, direction)
	d.printf(`<path d="M%s`, d.point(across, along))
	for i, to := range route[1:] {
		from := route[i]
		leaves := d.middles[from.rank] + direction*d.depths[from.rank]/2
		next := to.across
		enters := d.middles[to.rank] - direction*d.depths[to.rank]/2
		arrives := enters
		if i == len(route)-2 {
			next, arrives = d.port(e.To, from.across+aside, -direction)
			enters -= direction * tipLength // so that the arrowhead is straight
		}
		if i > 0 || !d.OfNeurons {
			d.printf("L%s", d.point(across, leaves))
		}
		if middle := (leaves + enters) / 2; !d.OfNeurons {
			d.printf("C%s %s %s", d.point(across, middle), d.point(next, middle), d.point(next, enters))
		}
		d.printf("L%s", d.point(next, arrives))
		across = next
	}
	d.printf(`" marker-end="url(#tip)"%s/>`+"\n", dashes)
}

func (d *drawing) node(n Node, at *place) {
	x, y := d.turned(margin+at.across, d.middles[at.rank])
	width, height := n.size()
	d.printf(`<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" rx="%.1f" fill="%s" stroke="#59636e"/>`+"\n",
		x-width/2, y-height/2, width, height, d.radius(n), n.Role.fill())
	for i, line := range n.Lines {
		colour := "#1f2328"
		baseline := y - height/2 + padding/2 + float64(i)*lineHeight + fontSize - 0.5
		if i > 0 && i == len(n.Lines)-1 {
			colour = "#59636e"
		}
		d.printf(`<text x="%.1f" y="%.1f" fill="%s">%s</text>`+"\n", x, baseline, colour, escape(line))
	}
}

func escape(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder never fails
	return escaped.String()
}
