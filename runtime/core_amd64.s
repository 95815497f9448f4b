//go:build !purego

// func staysPut(p unsafe.Pointer) bool
// A goroutine's descriptor starts with the bounds of its stack, where cgo looks for them too.
TEXT ·staysPut(SB), $0-9
	MOVQ  (TLS), AX
	MOVQ  p+0(FP), BX
	MOVQ  8(AX), CX
	SUBQ  0(AX), BX
	SUBQ  0(AX), CX
	CMPQ  BX, CX
	SETCC ret+8(FP)
	RET

// func pause()
TEXT ·pause(SB), $0-0
	PAUSE
	RET

// func prepareToWrite(memory []byte)
TEXT ·prepareToWrite(SB), $0-24
	MOVQ memory_base+0(FP), AX
	MOVQ memory_len+8(FP), CX

line:
	BYTE $0x0f; BYTE $0x0d; BYTE $0x08 // PREFETCHW (AX)
	ADDQ $64, AX
	SUBQ $64, CX
	JG   line
	RET
