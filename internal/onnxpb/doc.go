// Package onnxpb holds the Go bindings of the ONNX file format.
//
// They are generated from onnx.proto of ONNX 1.21.0 (https://github.com/onnx/onnx), which the ONNX project's
// contributors publish under the Apache License 2.0; see LICENSE in this folder. To follow a newer release, run this
// here, with protoc and protoc-gen-go installed and ONNX naming the folder that holds its onnx.proto:
//
//	protoc -I $ONNX --go_out=. --go_opt=paths=source_relative \
//		--go_opt=Monnx.proto=github.com/netc/netc/internal/onnxpb onnx.proto
package onnxpb
