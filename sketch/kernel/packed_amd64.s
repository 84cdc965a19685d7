//go:build !purego

#include "textflag.h"
#include "vector_amd64.h"

// UNPACK puts the next sixteen values in Z0. Each is made of the two 32-bit
// words that it lies in, which Z2 and Z3 name and Z4 and Z5 shift.
#define UNPACK \
	VMOVDQU32 (SI), Z1; \
	VPERMD Z1, Z2, Z0; \
	VPERMD Z1, Z3, Z1; \
	VPSRLVD Z4, Z0, Z0; \
	VPSLLVD Z5, Z1, Z1; \
	VPTERNLOGD $0xa8, Z6, Z1, Z0

TEXT ·unpack(SB), NOSPLIT, $0-36
	MOVQ         dst+0(FP), DI
	MOVQ         data+8(FP), SI
	MOVQ         n+16(FP), CX
	MOVQ         width+24(FP), DX
	LANES(X7, Z7)
	VPBROADCASTD DX, Z1
	VPMULLD      Z1, Z7, Z4
	SPLAT32(1, Z3)
	VPSLLVD      Z1, Z3, Z6
	VPSUBD       Z3, Z6, Z6
	VPSRLD       $5, Z4, Z2
	SPLAT32(32, Z5)
	VPSUBD       Z3, Z5, Z1
	VPADDD       Z2, Z3, Z3
	VPANDD       Z1, Z4, Z4
	VPSUBD       Z4, Z5, Z5
	VPXORD       Z8, Z8, Z8
	JMP          more

rows:
	UNPACK
	VMOVDQU32 Z0, (DI)
	VPMAXUD   Z0, Z8, Z8
	LEAQ      (SI)(DX*2), SI
	ADDQ      $64, DI
	SUBQ      $16, CX

more:
	CMPQ CX, $16
	JA   rows

	VPBROADCASTD CX, Z0
	VPCMPGTD     Z7, Z0, K1
	UNPACK
	VMOVDQU32    Z0, K1, (DI)
	VPMAXUD      Z0, Z8, K1, Z8
	VMOVDQA32    Z8, Z0
	REDUCE(VPMAXUD)
	MOVL         AX, ret+32(FP)
	VZEROUPPER
	RET
