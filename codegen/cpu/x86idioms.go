package cpu

import (
	"fmt"
	"strings"
)

// idiom is a run of instructions that nearly every function has, as a macro that a file defines once.
type idiom struct{ name, parameters, body string }

var (
	argsToAX     = idiom{"ARGS", "", "MOVQ args+0(FP),AX"}
	zeroRegister = idiom{"ZERO", "r", "VXORPS r,r,r"}
	advanceBy    = idiom{"ADVANCE", "pointer,stride,count", "IMUL3Q $stride,count,AX; ADDQ AX,pointer"}
	openLoop     = idiom{"FOR", "counter,step,top,end", "SUBQ $step,counter; JLT end; top:"}
	closeLoop    = idiom{"NEXT", "counter,step,top,end", "SUBQ $step,counter; JGE top; end:; ADDQ $step,counter"}

	// flushDenormals sets the flush-to-zero and denormals-are-zero bits, and keeps the caller's mode in a slot.
	flushDenormals = idiom{"FLUSH", "slot", "VSTMXCSR slot(SP); MOVL slot(SP),AX; ORL $0x8040,AX; MOVL AX,slot+4(SP); VLDMXCSR slot+4(SP)"}
)

// definition has a line for each instruction, since go vet reads those that name an argument.
func (i idiom) definition() string {
	return fmt.Sprintf("#define %s(%s)\\\n%s\n", i.name, i.parameters, strings.ReplaceAll(i.body, "; ", "\\\n"))
}

// call writes an idiom.
func (x *x86Func) call(i idiom, arguments ...string) {
	x.idioms[i.name] = i
	x.function.emit(i.name + "(" + strings.Join(arguments, ",") + ")")
}
