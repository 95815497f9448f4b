package ir

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
)

// contract copies tiles of its operands into matrices and multiplies those, which lets it check whole networks.
func (in *Interpreter) contract(n *Node, a, b []float64) []float64 {
	domain, result := in.concrete(n.Domain), make([]float64, in.concrete(n.Shape).Len())
	if domain.Len() == 0 {
		return result
	}
	atA, atB, at := in.offset(n, 0), in.offset(n, 1), in.offset(n, 2)
	var rows, columns, summed, outer []int // axes
	for axis := range domain {
		switch {
		case atB.Steps[axis] == 0:
			rows = append(rows, axis)
		case atA.Steps[axis] == 0:
			columns = append(columns, axis)
		case at.Steps[axis] == 0:
			summed = append(summed, axis)
		default:
			outer = append(outer, axis)
		}
	}
	x := newWindow(a, atA, domain, outer, rows, summed)
	y := newWindow(b, atB, domain, outer, columns, summed)
	product := newWindow(result, at, domain, outer, rows, columns)
	for which := range product.starts {
		for down := range blocks(len(product.rows), tileSize) {
			for across := range blocks(len(product.columns), tileSize) {
				tile := product.tile(down, across)
				clear(tile.Data)
				for along := range blocks(len(x.columns), tileSize) {
					blas64.Gemm(blas.NoTrans, blas.Trans, 1, x.load(which, down, along), y.load(which, across, along), 1, tile)
				}
				product.add(which, down, across)
			}
		}
	}
	return result
}

// tileSize is the most rows or columns of a matrix: enough that copying it is little beside the product.
const tileSize = 512

// window sees a tensor as some matrices: an element is at the sum of an offset from each list.
type window struct {
	tensor                []float64
	starts, rows, columns []int
	buffer                []float64 // holds a tile of one of them
}

func newWindow(tensor []float64, at Affine, domain Shape, outer, rows, columns []int) window {
	along := func(axes []int, offset int) []int {
		part := Affine{Offset: offset}
		for _, axis := range axes {
			part.Steps = append(part.Steps, at.Steps[axis])
		}
		return part.Over(domain.Pick(axes))
	}
	w := window{tensor: tensor, starts: along(outer, at.Offset), rows: along(rows, 0), columns: along(columns, 0)}
	w.buffer = make([]float64, min(len(w.rows), tileSize)*min(len(w.columns), tileSize))
	return w
}

// tile returns the buffer as a matrix.
func (w window) tile(rows, columns block) blas64.General {
	height, width := rows.end-rows.start, columns.end-columns.start
	return blas64.General{Rows: height, Cols: width, Stride: width, Data: w.buffer[:height*width]}
}

// load copies a tile into the buffer.
func (w window) load(which int, rows, columns block) blas64.General {
	tile := w.tile(rows, columns)
	for i, row := range w.rows[rows.start:rows.end] {
		start, elements := w.starts[which]+row, tile.Data[i*tile.Stride:]
		for j, column := range w.columns[columns.start:columns.end] {
			elements[j] = w.tensor[start+column]
		}
	}
	return tile
}

// add adds the buffer to a tile.
func (w window) add(which int, rows, columns block) {
	tile := w.tile(rows, columns)
	for i, row := range w.rows[rows.start:rows.end] {
		start, elements := w.starts[which]+row, tile.Data[i*tile.Stride:]
		for j, column := range w.columns[columns.start:columns.end] {
			w.tensor[start+column] += elements[j]
		}
	}
}
