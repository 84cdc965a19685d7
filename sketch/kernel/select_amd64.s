//go:build !purego

#include "textflag.h"
#include "vector_amd64.h"

TEXT ·within(SB), NOSPLIT, $0-40
	MOVQ         pass+0(FP), DI
	MOVQ         words+8(FP), SI
	MOVQ         n+16(FP), CX
	VPBROADCASTQ low+24(FP), Z2
	VPBROADCASTQ span+32(FP), Z3
	SPLAT32(1, Z4)

rows:
	VMOVDQU64   (SI), Z0
	VMOVDQU64   64(SI), Z1
	VPSUBQ      Z2, Z0, Z0
	VPSUBQ      Z2, Z1, Z1
	VPCMPUQ     $2, Z3, Z0, K1
	VPCMPUQ     $2, Z3, Z1, K2
	KUNPCKBW    K1, K2, K1
	VMOVDQA32.Z Z4, K1, Z0
	VPMOVDB     Z0, X0
	VMOVDQU     X0, (DI)
	ADDQ        $128, SI
	ADDQ        $16, DI
	SUBQ        $16, CX
	JNZ         rows
	VZEROUPPER
	RET

TEXT ·passing(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ pass+8(FP), SI
	MOVQ n+16(FP), CX
	LANES(X4, Z4)
	SPLAT32(16, Z5)
	XORQ BX, BX

rows:
	VPMOVZXBD (SI), Z1
	VPTESTMD  Z1, Z1, K1
	KEEP(Z4, DI)
	KEPT
	VPADDD    Z5, Z4, Z4
	ADDQ      $16, SI
	SUBQ      $16, CX
	JNZ       rows
	MOVQ      BX, ret+24(FP)
	VZEROUPPER
	RET
