// Package digits reads the 8×8 handwritten digits of examples/digits, whose README credits them.
package digits

import (
	"encoding/csv"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"

	"github.com/netc/netc/examples/gallery/internal/must"
)

// Image is 8 rows of 8 pixels, from 0 for paper to 1 for ink.
type Image = [64]float32

// Digit is an image and what it shows.
type Digit struct {
	Pixels Image
	Label  int32
}

// Load returns a fifth of the digits for testing and the rest for training, always shuffled alike.
// It must run in an example's folder.
func Load() (training, test []Digit) {
	file := must.Get(os.Open("../../digits/digits.csv"))
	defer file.Close()
	var all []Digit
	for _, row := range must.Get(csv.NewReader(file).ReadAll())[1:] {
		d := Digit{Label: int32(must.Get(strconv.Atoi(row[64])))}
		for p := range d.Pixels {
			d.Pixels[p] = float32(must.Get(strconv.Atoi(row[p]))) / 16
		}
		all = append(all, d)
	}
	rand.New(rand.NewPCG(1, 0)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all[len(all)/5:], all[:len(all)/5]
}

// Map returns what convert makes of each digit.
func Map[T any](digits []Digit, convert func(Digit) T) []T {
	results := make([]T, len(digits))
	for i, d := range digits {
		results[i] = convert(d)
	}
	return results
}

// Images returns the pixels of each digit.
func Images(digits []Digit) []Image {
	return Map(digits, func(d Digit) Image { return d.Pixels })
}

// Distance is the Euclidean distance of two images, or of two codes.
func Distance(a, b []float32) float64 {
	var sum float32
	for i := range a {
		sum += (a[i] - b[i]) * (a[i] - b[i])
	}
	return math.Sqrt(float64(sum))
}

// Error is the root of the mean squared difference between the pixels of two lists of images.
func Error(got, want []Image) float64 {
	var sum float64
	for i := range got {
		sum += math.Pow(Distance(got[i][:], want[i][:]), 2)
	}
	return math.Sqrt(sum / float64(64*len(got)))
}

// Nearest returns the digit that is most like an image, and their distance.
func Nearest(digits []Digit, image Image) (nearest Digit, distance float64) {
	distance = math.Inf(1)
	for _, d := range digits {
		if next := Distance(d.Pixels[:], image[:]); next < distance {
			nearest, distance = d, next
		}
	}
	return nearest, distance
}

// Rows returns each row of a weight of the shape [n, 64] as an image.
func Rows(weight []float32) (images []Image) {
	for row := range slices.Chunk(weight, len(Image{})) {
		images = append(images, Image(row))
	}
	return images
}
