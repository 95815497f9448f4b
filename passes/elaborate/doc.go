// Package elaborate turns source into a checked ir.Model by running it: loops, conditions and layer
// calls happen at compile time, and operations on tensors leave nodes in a graph.
//
// An elaborator runs the net once for prediction, and again for training and for streaming if those would differ.
// Each run is a pass, and within a pass the net and each call of a layer has a frame.
//
// # The interpreter
//
//	elaborate.go   the passes over a net
//	module.go      files and imports
//	scope.go       what names mean
//	value.go       the kinds of value; list.go and convert.go work on them
//	expression.go  evaluation; operator.go and subscript.go do the arithmetic and the indexing
//	callable.go    layers as values, and the shared statement
//	call.go        the frame of a call; arguments.go binds its arguments, and tuning.go takes the options for its weights
//	builtins.go    the layers that the library declares without a body; extremes.go and augmentation.go hold some
//	statement.go   execution; placement.go says where a statement may stand, and options.go reads its options
//	report.go      how a fault becomes a diagnostic; hints.go adds advice
//	inspect.go     the values that an editor shows
//
// # The statements
//
//	control.go   assignment, const, if, for, require, return
//	data.go      input, target
//	output.go    output, entry
//	weights.go   param, buffer, statistic
//	update.go    update
//	state.go     state
//	scan.go      scan
//	over.go      over, and the definitions within it
//	gradient.go  gradient
//	neurons.go   neurons, and edges
//	loss.go      loss, objective
//	train.go     train; descent.go builds the step that it plans, and optimizer.go each parameter's update
//
// # The parts
//
// The packages under internal know nothing of frames, scopes or values. Each uses only those above it.
//
//	fault     a mistake in the source
//	budget    the limits on time, memory and depth
//	shapes    arithmetic on shapes and run-time lengths
//	tensors   nodes for operations on one example, with the batch added
//	analysis  facts about nodes: their bounds, and what reaches them
//	naming    the names of weights
//	neurons   single neurons, gathered into dense and sparse steps
//
// # Faults
//
// Code that finds a mistake panics with a fault.Fault. The nearest frame.attempt reports it and yields poison, a value
// that silences the faults that would follow, so one run finds all independent mistakes. Code that can carry on
// calls frame.report instead.
package elaborate
