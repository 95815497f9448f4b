package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/netc/netc/codegen/cpu"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// tile is one of the runtime's functions for deep products of bytes.
type tile struct {
	weights ir.Type
	target  string // as the runtime spells it
}

func (t tile) name() string { return "Tile" + exported(t.weights.String()) + t.target }

// tileFor returns the one that serves a type of weights on a target. Short bytes have their own only where that is faster.
func tileFor(weights ir.Type, target string) tile {
	if weights == ir.Int7x4 && !cpu.ISANamed(target).Dot.GainsFromShortBytes() {
		weights = ir.Int8x4
	}
	return tile{weights, target}
}

// tilesOf returns the distinct tiles of a target.
func tilesOf(target string) (tiles []tile) {
	for _, weights := range plan.TileWeights {
		if t := tileFor(weights, target); t.weights == weights {
			tiles = append(tiles, t)
		}
	}
	return tiles
}

// TileName returns the runtime's name for the tile that serves a type of weights on one of its targets.
func TileName(weights ir.Type, target string) string { return tileFor(weights, target).name() }

// tileVariable names a package's table of the tiles for a type of weights.
func tileVariable(weights ir.Type) string { return "tile_" + weights.String() }

// multiply returns the call of a tile.
func (w *stageWriter) multiply(step *plan.Step, operands jen.Code) jen.Code {
	t, _ := step.Kernel.AsTile()
	if !slices.Contains(w.kernels.tiles, t.Weights) {
		w.kernels.tiles = append(w.kernels.tiles, t.Weights)
	}
	name := w.partName("Product")
	w.file.declare(jen.Var().Id(name).Op("=").Add(w.rt("Product").Values(
		field("Tile", jen.Op("&").Id(tileVariable(t.Weights))), scalar("Within", t.Within), scalar("Rows", t.Rows),
		scalar("Depth", t.Depth), scalar("Pitch", t.Pitch), scalar("Lead", t.Lead), scalar("Pace", t.Pace),
	)))
	return jen.Id("f").Dot("Multiply").Call(jen.Op("&").Id(name), operands)
}

// dispatchTiles declares the tables of tiles for an architecture. A private runtime gets only the tiles that they name.
func (g *generator) dispatchTiles(file *goFile, arch string) {
	for _, weights := range g.kernels.tiles {
		var code []jen.Code
		if g.wants(portable) {
			code = append(code, g.rt(portable).Op(":").Add(g.rt(TileName(weights, portable))))
		}
		for served, server := range g.servers(arch, cpu.Words) {
			code = append(code, g.rt(served).Op(":").Add(g.rt(TileName(weights, server))))
		}
		file.declare(jen.Var().Id(tileVariable(weights)).Op("=").Add(g.rt("Code").Values(code...)))
	}
}
