//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "vector_amd64.h"

// CELL counts a row in its cell, and shifts into R12 whether it is late. It leaves the weight in BX.
#define CELL(i) \
	MOVWLZX (8*(i)+6)(SI), AX; \
	MOVL (4*(i))(R9), BX; \
	MOVL (R10)(AX*4), DX; \
	ADDL BX, DX; \
	MOVL DX, (R10)(AX*4); \
	CMPL R13, DX; \
	RCRL $1, R12

// BOTH also counts it in the fine cells.
#define BOTH(i) CELL(i); MOVL (4*(i))(R8), AX; ADDL BX, (R11)(AX*4)

#define FOUR(row, i) row(i); row(i+1); row(i+2); row(i+3)
#define SIXTEEN(row) FOUR(row, 0); FOUR(row, 4); FOUR(row, 8); FOUR(row, 12)

// APPEND appends to a slice of the Counter the lanes of z that k names.
#define APPEND(compress, size, z, k, slice) \
	compress z, k, Z0; \
	MOVQ slice(DI), DX; \
	MOVQ (slice+8)(DI), BX; \
	VMOVDQU32 Z0, (DX)(BX*size); \
	KMOVW k, AX; \
	POPCNTL AX, AX; \
	ADDQ AX, BX; \
	MOVQ BX, (slice+8)(DI)

#define APPEND32(z, k, slice) APPEND(VPCOMPRESSD.Z, 4, z, k, slice)

// APPEND64 does so with the hashes, in Z10 and Z11.
#define APPEND64(k, slice) \
	KMOVB k, K3; \
	APPEND(VPCOMPRESSQ.Z, 8, Z10, K3, slice); \
	KSHIFTRW $8, k, K3; \
	APPEND(VPCOMPRESSQ.Z, 8, Z11, K3, slice)

TEXT ·count(SB), NOSPLIT, $0-56
	MOVQ         c+0(FP), DI
	MOVQ         hashes+8(FP), SI
	MOVQ         spark+16(FP), R8
	MOVQ         weights+24(FP), R9
	MOVQ         n+32(FP), CX
	VBROADCASTSD divisor+40(FP), Z2
	VBROADCASTSD inverse+48(FP), Z3
	SPLAT64(0x3fe0000000000000, Z4)
	MOVQ         Counter_Cells(DI), R10
	MOVQ         Counter_Fine(DI), R11
	MOVL         Counter_Slack(DI), R13
	VPBROADCASTQ Counter_SampleLimit(DI), Z5
	VPBROADCASTQ Counter_RankLimit(DI), Z6
	LANES(X7, Z7)
	SPLAT32(16, Z8)
	TESTQ        R8, R8
	JZ           rows
	PMOD(0(R8))
	PMOD(32(R8))

rows:
	VMOVDQU64 (SI), Z10
	VMOVDQU64 64(SI), Z11
	AT_MOST(Z5, Z10, Z11)
	APPEND32(Z7, K1, Counter_Sampled)
	VPSLLQ    $const_RankShift, Z10, Z0
	VPSLLQ    $const_RankShift, Z11, Z1
	AT_MOST(Z6, Z0, Z1)
	APPEND32(Z7, K1, Counter_Rising)
	TESTQ     R8, R8
	JNZ       both
	SIXTEEN(CELL)
	JMP       split

both:
	// The next rows' places are worked out while these are counted.
	CMPQ CX, $16
	JEQ  last
	PMOD(64(R8))
	PMOD(96(R8))

last:
	SIXTEEN(BOTH)
	ADDQ $64, R8

split:
	SHRL      $16, R12
	KMOVW     R12, K1
	KNOTW     K1, K2
	JNZ some
	MOVQ Counter_Early(DI), DX
	MOVQ (Counter_Early+8)(DI), BX
	VMOVDQU64 Z10, (DX)(BX*8)
	VMOVDQU64 Z11, 64(DX)(BX*8)
	ADDQ $16, (Counter_Early+8)(DI)
	JMP weights
some:
	APPEND32(Z7, K1, Counter_LateRows)
	APPEND64(K1, Counter_Late)
	APPEND64(K2, Counter_Early)
weights:
	CMPB      Counter_KeepWeights(DI), $0
	JEQ       next
	VMOVDQU32 (R9), Z1
	APPEND32(Z1, K2, Counter_EarlyWeights)

next:
	VPADDD Z8, Z7, Z7
	ADDQ   $128, SI
	ADDQ   $64, R9
	SUBQ   $16, CX
	JNZ    rows
	VZEROUPPER
	RET
