//go:build libcuda

package main

import "C"

import (
	"slices"
	"unsafe"

	"github.com/netc/netc/internal/tests/emulator"
)

type graph struct {
	nodes   []emulator.Node
	handles []handle
}

type executableGraph struct {
	nodes   []emulator.Node
	context *context
}

//export cuGraphCreate
func cuGraphCreate(h *handle, _ uint32) int32 {
	return inContext("cuGraphCreate", func(*context) { *h = register(&graph{}) })
}

//export cuGraphAddKernelNode_v2
func cuGraphAddKernelNode_v2(h *handle, to handle, dependencies *handle, count uintptr, params unsafe.Pointer) int32 {
	return inContext("cuGraphAddKernelNode", func(c *context) {
		g, node := lookup[graph](to), (*kernelParams)(params).node(c)
		for _, dependency := range unsafe.Slice(dependencies, count) {
			index := slices.Index(g.handles, dependency)
			require(index >= 0 && !slices.Contains(node.After, index), invalidValue)
			node.After = append(node.After, index)
		}
		*h = register(&node)
		g.nodes = append(g.nodes, node)
		g.handles = append(g.handles, *h)
	})
}

//export cuGraphInstantiateWithFlags
func cuGraphInstantiateWithFlags(h *handle, of handle, _ uint64) int32 {
	return inContext("cuGraphInstantiateWithFlags", func(c *context) {
		*h = register(&executableGraph{lookup[graph](of).nodes, c})
	})
}

//export cuGraphLaunch
func cuGraphLaunch(h, stream handle) int32 {
	return inContext("cuGraphLaunch", func(c *context) {
		g := lookup[executableGraph](h)
		require(g.context == c, invalidHandle)
		c.stream(stream).submit(func() error { return c.LaunchGraph(g.nodes) })
	})
}

//export cuGraphDestroy
func cuGraphDestroy(h handle) int32 { return destroy[graph]("cuGraphDestroy", h) }

//export cuGraphExecDestroy
func cuGraphExecDestroy(h handle) int32 { return destroy[executableGraph]("cuGraphExecDestroy", h) }
