package starter

import "math"

// correlation is Pearson's, from running moments that keep their precision however far the values are from 0.
type correlation struct {
	count, meanX, meanY float64
	xx, yy, xy          float64
}

func (c *correlation) add(x, y float64) {
	c.count++
	dx, dy := x-c.meanX, y-c.meanY
	c.meanX, c.meanY = c.meanX+dx/c.count, c.meanY+dy/c.count
	c.xx += dx * (x - c.meanX)
	c.yy += dy * (y - c.meanY)
	c.xy += dx * (y - c.meanY)
}

func (c *correlation) value() float64 { return c.xy / math.Sqrt(c.xx*c.yy) }
