// Package detector is generated from PP-OCR's detector, which finds how likely each pixel is to lie in a line of text.
package detector
