//go:build libcuda

package main

import "C"

import "log"

// A status is a CUresult. It unwinds from where it arises to the entry point.
type status int32

const (
	invalidValue   status = 1
	outOfMemory    status = 2
	notInitialized status = 3
	noDevice       status = 100
	invalidDevice  status = 101
	invalidContext status = 201
	invalidPTX     status = 218
	invalidHandle  status = 400
	notFound       status = 500
	notReady       status = 600
	illegalAddress status = 700
)

var descriptions = map[status]string{
	invalidValue:   "invalid argument",
	outOfMemory:    "out of memory",
	notInitialized: "the driver is not initialised",
	noDevice:       "no CUDA-capable device is detected",
	invalidDevice:  "invalid device ordinal",
	invalidContext: "invalid device context",
	invalidPTX:     "the PTX does not compile",
	invalidHandle:  "invalid resource handle",
	notFound:       "named symbol not found",
	notReady:       "device not ready",
	illegalAddress: "a kernel or a copy has faulted",
}

func require(holds bool, otherwise status) {
	if !holds {
		panic(otherwise)
	}
}

// check also prints the cause, for which a status has no room.
func check(err error, otherwise status) {
	if err != nil {
		log.Print(err)
		panic(otherwise)
	}
}

//export cuGetErrorString
func cuGetErrorString(code int32, text **C.char) int32 {
	return call("cuGetErrorString", func() {
		*text = nil
		description, known := descriptions[status(code)]
		require(known, invalidValue)
		*text = C.CString(description)
	})
}
