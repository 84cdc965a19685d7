//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// These loops take one row at a time, in half of the compiler's instructions.
// SI is the end of the hashes, and CX counts up to zero from minus their number.

#define BEGIN \
	MOVL Cells_Slack(DI), R8; \
	LEAQ (SI)(CX*8), SI; \
	MOVQ CX, R9; \
	NEGQ CX; \
	XORL R10, R10

// CHECK leaves if the row is a stranger in cell BX, whose count has been
// compared with the slack. A light cell reads the first owner, which stays in
// the cache, and then stands its own hash in for it.
#define CHECK \
	CMOVQLS R10, BX; \
	MOVQ (SI)(CX*8), R11; \
	MOVQ Cells_Owners(DI)(BX*8), AX; \
	CMOVQLS R11, AX; \
	CMPQ AX, R11; \
	JNE done; \
	INCQ CX

TEXT ·countCells(SB), NOSPLIT, $0-40
	MOVQ c+0(FP), DI
	MOVQ hashes+8(FP), SI
	MOVQ weights+16(FP), DX
	MOVQ n+24(FP), CX
	LEAQ (DX)(CX*4), DX
	BEGIN
	PCALIGN $64

row:
	MOVWLZX 6(SI)(CX*8), BX
	MOVL    (DX)(CX*4), AX
	ADDL    Cells_Counts(DI)(BX*4), AX
	MOVL    AX, Cells_Counts(DI)(BX*4)
	CMPL    AX, R8
	CHECK
	JNZ     row

done:
	ADDQ R9, CX
	MOVQ CX, ret+32(FP)
	RET

TEXT ·findStranger(SB), NOSPLIT, $0-32
	MOVQ c+0(FP), DI
	MOVQ hashes+8(FP), SI
	MOVQ n+16(FP), CX
	BEGIN
	PCALIGN $64

row:
	MOVWLZX 6(SI)(CX*8), BX
	CMPL    Cells_Counts(DI)(BX*4), R8
	CHECK
	JNZ     row

done:
	ADDQ R9, CX
	MOVQ CX, ret+24(FP)
	RET
