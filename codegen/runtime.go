package codegen

// RuntimeName is what generated code calls the runtime, whose own name is also that of a standard package.
const RuntimeName = "rt"
