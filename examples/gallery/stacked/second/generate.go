// Package second trains the second layer of the stack.
package second

//go:generate go tool netc build model.net --runtime github.com/netc/netc/runtime
