// Package reader is generated from PP-OCR's recogniser, which scores every character at each step along a line.
package reader
