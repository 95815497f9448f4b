// Package onnx turns an ONNX model into netc source and weights.
//
// [File] parses the model, declares its inputs, converts its nodes in the order of the graph, and prints the terms of
// package term that its outputs have become. A node that cannot be expressed exactly is refused, and one error lists them all.
//
// Start with importer.go. The first word of each other file's name is its group:
//
//	file         the protobuf, its stored tensors and the files beside it
//	graph        scopes and the walk over their nodes; a graph cut at some tensors, or before its classifier
//	node         one node, and how an operator reads its inputs and attributes
//	operators    the tables of the standard domain, ai.onnx.ml and com.microsoft
//	op           the conversions that those name, by family; op_ml and op_microsoft serve the last two
//	tensor       what conversions compute with: a term seen in ONNX's shape, with the batch somewhere in it
//	port         the net's inputs and outputs: open sizes, media, a decoder's caches, and data files in the model's shapes
//	weights      the weights file of the result
//	refusals     the error, and the flags that would get past it
//
// A new operator is a row in a table of operators, and a function in the op file of its family.
// Package forest lays trees out as tables.
package onnx
