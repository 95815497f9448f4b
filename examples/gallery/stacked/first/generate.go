// Package first trains the first layer of the stack.
package first

//go:generate go tool netc build model.net --runtime github.com/netc/netc/runtime
