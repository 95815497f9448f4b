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
