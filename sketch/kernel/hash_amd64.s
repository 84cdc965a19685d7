//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "vector_amd64.h"

#define CONSTANTS \
	SPLAT64(const_hashOffset, Z20); \
	SPLAT64(const_hashFirst, Z21); \
	SPLAT64(const_hashSecond, Z22); \
	SPLAT64(const_hashThird, Z23)

// STIR is stir up to its last step: the result is x xor t.
#define STIR(x, t) \
	VPMULLQ Z21, x, x; \
	VPSRLQ $32, x, t; \
	VPXORQ t, x, x; \
	VPMULLQ Z22, x, x; \
	VPSRLQ $29, x, t

#define SETTLE(x, t) \
	VPMULLQ Z23, x, x; \
	VPSRLQ $32, x, t; \
	VPXORQ t, x, x

TEXT ·hashWords(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ words+8(FP), SI
	MOVQ n+16(FP), CX
	CONSTANTS

rows:
	VPADDQ    (SI), Z20, Z0
	STIR(Z0, Z1)
	VPXORQ    Z1, Z0, Z0
	SETTLE(Z0, Z1)
	VMOVDQU64 Z0, (DI)
	ADDQ      $64, SI
	ADDQ      $64, DI
	SUBQ      $8, CX
	JNZ       rows
	VZEROUPPER
	RET

// START begins the hashes of eight strings, and counts the bits that each has left.
#define START(offset, h, left) \
	VMOVDQU64 offset(DX), Z0; \
	VPSRLQ $32, Z0, left; \
	VPSUBD Z0, left, left; \
	VPANDQ Z27, left, left; \
	VPSUBQ Z25, left, h; \
	VPMULLQ Z20, h, h; \
	VPSLLQ $3, left, left

// WORD takes a word, less what lies past a string's end, into each hash that has bits left.
#define WORD(w, h, left) \
	VPCMPGTQ Z24, left, K1; \
	VPSLLVQ left, Z25, Z0; \
	VPTERNLOGQ $0x9a, h, Z0, w; \
	STIR(w, Z0); \
	VPXORQ Z0, w, K1, h; \
	VPSUBQ Z26, left, left

// ANYLEFT clears the zero flag if a string has bits left.
#define ANYLEFT VPMAXSQ Z16, Z17, Z0; VPCMPGTQ Z24, Z0, K1; KORTESTB K1, K1

TEXT ·hashStrings(SB), NOSPLIT, $128-32
	MOVQ   dst+0(FP), DI
	MOVQ   data+8(FP), SI
	MOVQ   spans+16(FP), DX
	MOVQ   n+24(FP), CX
	CONSTANTS
	HALVES
	VPXORQ Z24, Z24, Z24
	SPLAT64(-1, Z25)
	SPLAT64(64, Z26)
	SPLAT64(0xffffffff, Z27)
	SPLAT32(32, Z29)
	SCRATCH

rows:
	SPANS
	START(0, Z14, Z16)
	START(64, Z15, Z17)
	FIRST

round:
	WORD(Z4, Z14, Z16)
	WORD(Z8, Z15, Z17)
	WORD(Z5, Z14, Z16)
	WORD(Z9, Z15, Z17)
	ANYLEFT
	JZ  settle
	WORD(Z6, Z14, Z16)
	WORD(Z10, Z15, Z17)
	WORD(Z7, Z14, Z16)
	WORD(Z11, Z15, Z17)
	ANYLEFT
	JZ  settle
	NEXT
	JMP round

settle:
	SETTLE(Z14, Z0)
	SETTLE(Z15, Z1)
	VMOVDQU64 Z14, (DI)
	VMOVDQU64 Z15, 64(DI)
	ADDQ      $128, DX
	ADDQ      $128, DI
	SUBQ      $16, CX
	JNZ       rows
	VZEROUPPER
	RET

TEXT ·linkAll(SB), NOSPLIT, $0-24
	MOVQ hashes+0(FP), DI
	MOVQ column+8(FP), SI
	MOVQ n+16(FP), CX
	SPLAT64(const_hashChain, Z2)

rows:
	VMOVDQU64 (DI), Z0
	VPSRLQ    $31, Z0, Z1
	VPXORQ    Z1, Z0, Z0
	VPMULLQ   Z2, Z0, Z0
	VPADDQ    (SI), Z0, Z0
	VMOVDQU64 Z0, (DI)
	ADDQ      $64, SI
	ADDQ      $64, DI
	SUBQ      $8, CX
	JNZ       rows
	VZEROUPPER
	RET
