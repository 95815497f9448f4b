// Package clothes is the net that is trained first, on many pictures.
package clothes

//go:generate go tool netc build model.net --runtime github.com/netc/netc/runtime
