package main

import (
	"errors"
	"flag"
	"os"

	"github.com/netc/netc/benchmark/internal/command"
	"github.com/netc/netc/benchmark/internal/peer"
	rt "github.com/netc/netc/runtime"
)

var (
	onnxRuntime = flag.String("onnxruntime", "", "the `file` of libonnxruntime (required without -avx2)")
	openVINO    = flag.String("openvino", "", "the `file` of libopenvino_c (required)")
	llama       = flag.String("llama", "", "the `file` of libllama (required)")
	isAVX2      = flag.Bool("avx2", false, "hold every engine to AVX2 and one thread")
)

// loadPeers starts with OpenVINO, which may bring a newer C++ library than the one that the others would load.
func loadPeers() ([]peer.Peer, error) {
	if *isAVX2 {
		return loadPeersOnAVX2()
	}
	if err := command.Require("onnxruntime", "openvino", "llama"); err != nil {
		return nil, err
	}
	vino, vinoErr := peer.OpenVINO(*openVINO)
	ort, ortErr := peer.ONNXRuntime(*onnxRuntime)
	llamaCpp, llamaErr := peer.Llama(*llama, "")
	return []peer.Peer{ort, vino, llamaCpp}, errors.Join(vinoErr, ortErr, llamaErr)
}

// loadPeersOnAVX2 holds netc's programs to AVX2 too. It leaves out ONNX Runtime, which has no such setting.
func loadPeersOnAVX2() ([]peer.Peer, error) {
	err := errors.Join(
		command.Require("openvino", "llama"),
		rt.SetTarget(rt.AVX2),
		os.Setenv("NETC_TARGET", rt.AVX2.String()),
		os.Setenv("ONEDNN_MAX_CPU_ISA", "AVX2"),
	)
	if err != nil {
		return nil, err
	}
	vino, vinoErr := peer.OpenVINO(*openVINO)
	llamaCpp, llamaErr := peer.Llama(*llama, "haswell")
	return []peer.Peer{vino, llamaCpp}, errors.Join(vinoErr, llamaErr)
}
