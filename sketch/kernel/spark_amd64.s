//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "vector_amd64.h"

#define CONSTANTS \
	HALVES; \
	SPLAT32(const_murmurFirst, Z20); \
	SPLAT32(const_murmurSecond, Z21); \
	SPLAT32(5, Z22); \
	SPLAT32(const_murmurAdd, Z23); \
	SPLAT32(const_murmurThird, Z24); \
	SPLAT32(const_murmurFourth, Z25); \
	SPLAT32(4, Z26); \
	KXNORW K1, K1, K1

// ABSORB takes the words in Z0 into the hashes in Z14, in the lanes that K1 names.
#define ABSORB \
	VPMULLD Z20, Z0, Z0; \
	VPROLD $15, Z0, Z0; \
	VPMULLD Z21, Z0, Z0; \
	VPXORD Z14, Z0, Z0; \
	VPROLD $13, Z0, Z0; \
	VPMULLD Z22, Z0, Z0; \
	VPADDD Z23, Z0, K1, Z14

#define SHIFTXOR(bits) VPSRLD $bits, Z14, Z0; VPXORD Z0, Z14, Z14

// FINISH ends and stores the hashes, and counts their rows off CX.
#define FINISH(sizes) \
	VPXORD sizes, Z14, Z14; \
	SHIFTXOR(16); \
	VPMULLD Z24, Z14, Z14; \
	SHIFTXOR(13); \
	VPMULLD Z25, Z14, Z14; \
	SHIFTXOR(16); \
	VMOVDQU32 Z14, (DI); \
	ADDQ $64, DI; \
	ADDQ $128, DX; \
	SUBQ $16, CX

TEXT ·sparkInts(SB), NOSPLIT, $0-24
	MOVQ hashes+0(FP), DI
	MOVQ words+8(FP), DX
	MOVQ n+16(FP), CX
	CONSTANTS

rows:
	VMOVDQU32 (DI), Z14
	VMOVDQU64 (DX), Z1
	PICK(Z30, Z1, 64(DX), Z0)
	ABSORB
	FINISH(Z26)
	JNZ       rows
	VZEROUPPER
	RET

TEXT ·sparkLongs(SB), NOSPLIT, $0-24
	MOVQ hashes+0(FP), DI
	MOVQ words+8(FP), DX
	MOVQ n+16(FP), CX
	CONSTANTS
	SPLAT32(8, Z27)

rows:
	VMOVDQU32 (DI), Z14
	VMOVDQU64 (DX), Z1
	VMOVDQU64 64(DX), Z2
	PICK(Z30, Z1, Z2, Z0)
	ABSORB
	PICK(Z31, Z1, Z2, Z0)
	ABSORB
	FINISH(Z27)
	JNZ       rows
	VZEROUPPER
	RET

// HALF absorbs four bytes of each string that has so many left, which Z16
// counts. Z17 keeps the last four bytes that a string reaches into.
#define HALF(permutation, a, b) \
	PICK(permutation, a, b, Z0); \
	VPCMPGTD Z28, Z16, K2; \
	VMOVDQA32 Z0, K2, Z17; \
	VPCMPGTD Z27, Z16, K1; \
	ABSORB; \
	VPSUBD Z26, Z16, Z16

#define WORD(a, b) HALF(Z30, a, b); HALF(Z31, a, b)

// ANYLEFT clears the zero flag if a string has bytes left.
#define ANYLEFT VPCMPGTD Z28, Z16, K2; KORTESTW K2, K2

// TAIL absorbs the next byte of Z17 where Z16 says that one is left.
#define TAIL(shift) \
	VPCMPGTD Z28, Z16, K1; \
	VPSLLD $shift, Z17, Z0; \
	VPSRAD $24, Z0, Z0; \
	ABSORB; \
	VPSUBD Z19, Z16, Z16

TEXT ·sparkStrings(SB), NOSPLIT, $128-32
	MOVQ   hashes+0(FP), DI
	MOVQ   data+8(FP), SI
	MOVQ   spans+16(FP), DX
	MOVQ   n+24(FP), CX
	CONSTANTS
	SPLAT32(1, Z19)
	SPLAT32(3, Z27)
	VPXORD Z28, Z28, Z28
	SPLAT32(32, Z29)
	SCRATCH
	KXORW K3, K3, K3

rows:
	VMOVDQU32 (DI), Z14
	SPANS
	VPSUBD    Z12, Z13, Z15
	VMOVDQA32 Z15, Z16
	VPXORD    Z17, Z17, Z17
	FIRST

round:
	WORD(Z4, Z8)
	WORD(Z5, Z9)
	ANYLEFT
	JZ  tails
	WORD(Z6, Z10)
	WORD(Z7, Z11)
	ANYLEFT
	JZ  tails
	NEXT
	JMP round

tails:
	// Once a string has had a tail, all are taken to: a guess for each sixteen would often be wrong.
	VPANDD Z27, Z15, Z16
	VPTESTMD Z16, Z16, K2
	KORW   K2, K3, K3
	KORTESTW K3, K3
	JZ     finish
	TAIL(24)
	TAIL(16)
	TAIL(8)

finish:
	FINISH(Z15)
	JNZ    rows
	VZEROUPPER
	RET

TEXT ·pmod(SB), NOSPLIT, $0-32
	MOVQ         hashes+0(FP), DI
	MOVQ         n+8(FP), CX
	VBROADCASTSD divisor+16(FP), Z2
	VBROADCASTSD inverse+24(FP), Z3
	SPLAT64(0x3fe0000000000000, Z4)

rows:
	PMOD((DI))
	ADDQ $32, DI
	SUBQ $8, CX
	JNZ  rows
	VZEROUPPER
	RET
