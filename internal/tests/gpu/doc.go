// Package gpu tests the API of packages that are built for a GPU, against their own results on the CPU.
// It uses a real GPU if there is one, and otherwise the emulated driver.
package gpu
