package main

import (
	"log"
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/netc/netc/examples/gallery/internal/digits"
)

// principalComponents returns the directions in which the digits vary most.
func principalComponents(training []digits.Digit, count int) []digits.Image {
	var analysis stat.PC
	if !analysis.PrincipalComponents(matrix(digits.Images(training)), nil) {
		log.Fatal("the principal component analysis failed")
	}
	var vectors mat.Dense
	analysis.VectorsTo(&vectors)
	components := make([]digits.Image, count)
	for i := range components {
		for p := range components[i] {
			components[i][p] = float32(vectors.At(p, i))
		}
	}
	return components
}

// widestAngle returns the greatest principal angle, in degrees, between the spans of two equally large bases.
func widestAngle(a, b []digits.Image) float64 {
	var overlap mat.Dense
	overlap.Mul(orthonormal(a).T(), orthonormal(b))
	cosines := decompose(&overlap).Values(nil)
	return math.Acos(min(cosines[len(cosines)-1], 1)) * 180 / math.Pi
}

// orthonormal returns orthonormal columns with the span of a basis.
func orthonormal(basis []digits.Image) *mat.Dense {
	var columns mat.Dense
	decompose(matrix(basis)).VTo(&columns)
	return &columns
}

func decompose(m mat.Matrix) *mat.SVD {
	var svd mat.SVD
	if !svd.Factorize(m, mat.SVDThin) {
		log.Fatal("the singular value decomposition failed")
	}
	return &svd
}

// matrix has a row for each image.
func matrix(images []digits.Image) *mat.Dense {
	m := mat.NewDense(len(images), len(images[0]), nil)
	m.Apply(func(i, p int, _ float64) float64 { return float64(images[i][p]) }, m)
	return m
}
