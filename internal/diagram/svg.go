package diagram

import (
	"bytes"
	"encoding/xml"
	"fmt"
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
	between := max(26, min(d.extent/20, 60))
	if d.OfNeurons {
		between = max(90, d.extent/4)
	}
	end := float64(margin)
	for _, depth := range d.depths {
		d.middles, end = append(d.middles, end+depth/2), end+depth+between
	}
	return end - between + margin
}

func (d *drawing) point(across, along float64) string {
	x, y := d.turned(margin+across, along)
	return fmt.Sprintf("%.1f %.1f", x, y)
}

// edge goes straight through each rank, and from one rank to the next in a curve or, between neurons, a line.
func (d *drawing) edge(e Edge, route []*place) {
	first, last := route[0], route[len(route)-1]
	half, dashes := 0.5, ""
	if first.rank > last.rank {
		half, dashes = -0.5, ` stroke-dasharray="4 3"`
	}
	_, firstDepth := d.turned(d.Nodes[e.From].size())
	_, lastDepth := d.turned(d.Nodes[e.To].size())
	d.printf(`<path d="M%s`, d.point(first.across, d.middles[first.rank]+half*firstDepth))
	for i, to := range route[1:] {
		from := route[i]
		leaves, arrives := d.middles[from.rank]+half*d.depths[from.rank], d.middles[to.rank]-half*d.depths[to.rank]
		if to == last {
			arrives = d.middles[to.rank] - half*lastDepth
		}
		if middle := (leaves + arrives) / 2; !d.OfNeurons {
			d.printf("L%sC%s %s ", d.point(from.across, leaves), d.point(from.across, middle), d.point(to.across, middle))
		} else if i > 0 {
			d.printf("L%sL", d.point(from.across, leaves))
		} else {
			d.printf("L")
		}
		d.printf("%s", d.point(to.across, arrives))
	}
	d.printf(`" marker-end="url(#tip)"%s/>`+"\n", dashes)
}

func (d *drawing) node(n Node, at *place) {
	x, y := d.turned(margin+at.across, d.middles[at.rank])
	width, height := n.size()
	radius := 5.0
	if d.OfNeurons {
		radius = height / 2
	}
	d.printf(`<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" rx="%.1f" fill="%s" stroke="#59636e"/>`+"\n",
		x-width/2, y-height/2, width, height, radius, n.Role.fill())
	colour := "#1f2328"
	for i, line := range n.Lines {
		baseline := y - height/2 + padding/2 + float64(i)*lineHeight + fontSize - 0.5
		d.printf(`<text x="%.1f" y="%.1f" fill="%s">%s</text>`+"\n", x, baseline, colour, escape(line))
		colour = "#59636e"
	}
}

func escape(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder never fails
	return escaped.String()
}
