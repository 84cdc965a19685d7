//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "vector_amd64.h"

TEXT ·below(SB), NOSPLIT, $0-40
	MOVQ         dst+0(FP), DI
	MOVQ         hashes+8(FP), SI
	MOVQ         n+16(FP), CX
	VPBROADCASTQ limit+24(FP), Z3
	LANES(X4, Z4)
	SPLAT32(16, Z5)
	XORQ         BX, BX

rows:
	VMOVDQU64 (SI), Z0
	VMOVDQU64 64(SI), Z1
	AT_MOST(Z3, Z0, Z1)
	KEEP(Z4, DI)
	KEPT
	VPADDD    Z5, Z4, Z4
	ADDQ      $128, SI
	SUBQ      $16, CX
	JNZ       rows
	MOVQ      BX, ret+32(FP)
	VZEROUPPER
	RET

TEXT ·above(SB), NOSPLIT, $0-48
	MOVQ places+0(FP), DI
	MOVQ values+8(FP), DX
	MOVQ counts+16(FP), SI
	MOVQ n+24(FP), CX
	MOVL limit+32(FP), AX
	VPBROADCASTD AX, Z2
	LANES(X4, Z4)
	SPLAT32(16, Z5)
	XORQ BX, BX

rows:
	VMOVDQU32 (SI), Z1
	VPCMPUD   $6, Z2, Z1, K1
	KEEP(Z4, DI)
	KEEP(Z1, DX)
	KEPT
	VPADDD    Z5, Z4, Z4
	ADDQ      $64, SI
	SUBQ      $16, CX
	JNZ       rows
	MOVQ      BX, ret+40(FP)
	VZEROUPPER
	RET

TEXT ·greatest(SB), NOSPLIT, $0-20
	MOVQ   values+0(FP), SI
	MOVQ   n+8(FP), CX
	VPXORD Z0, Z0, Z0

rows:
	VPMAXUD (SI), Z0, Z0
	ADDQ    $64, SI
	SUBQ    $16, CX
	JNZ     rows
	REDUCE(VPMAXUD)
	MOVL    AX, ret+16(FP)
	VZEROUPPER
	RET

TEXT ·drain(SB), NOSPLIT, $0-28
	MOVQ   dst+0(FP), DI
	MOVQ   src+8(FP), SI
	MOVQ   n+16(FP), CX
	VPXORD Z0, Z0, Z0
	VPXORD Z1, Z1, Z1

rows:
	VMOVDQU32 (SI), Z2
	VPADDD    Z2, Z0, Z0
	VPADDD    (DI), Z2, Z2
	VMOVDQU32 Z2, (DI)
	VMOVDQU32 Z1, (SI)
	ADDQ      $64, SI
	ADDQ      $64, DI
	SUBQ      $16, CX
	JNZ       rows
	REDUCE(VPADDD)
	MOVL      AX, ret+24(FP)
	VZEROUPPER
	RET

TEXT ·extend(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX

rows:
	VPMOVSXDQ (SI), Z0
	VMOVDQU64 Z0, (DI)
	ADDQ      $32, SI
	ADDQ      $64, DI
	SUBQ      $8, CX
	JNZ       rows
	VZEROUPPER
	RET

TEXT ·fill(SB), NOSPLIT, $0-20
	MOVQ         values+0(FP), DI
	MOVQ         n+8(FP), CX
	MOVL         v+16(FP), AX
	VPBROADCASTD AX, Z0

rows:
	VMOVDQU32 Z0, (DI)
	ADDQ      $64, DI
	SUBQ      $16, CX
	JNZ       rows
	VZEROUPPER
	RET

// FOLD leaves in each lane of z the result of op over all eight.
#define FOLD(op, z) \
	VALIGNQ $4, z, z, Z2; \
	op Z2, z, z; \
	VALIGNQ $2, z, z, Z2; \
	op Z2, z, z; \
	VALIGNQ $1, z, z, Z2; \
	op Z2, z, z

TEXT ·bounds(SB), NOSPLIT, $0-32
	MOVQ      words+0(FP), SI
	MOVQ      n+8(FP), CX
	VMOVDQU64 (SI), Z0
	VMOVDQA64 Z0, Z1

rows:
	VMOVDQU64 (SI), Z2
	VPMINSQ   64(SI), Z2, Z3
	VPMAXSQ   64(SI), Z2, Z4
	VPMINSQ   Z3, Z0, Z0
	VPMAXSQ   Z4, Z1, Z1
	ADDQ      $128, SI
	SUBQ      $16, CX
	JNZ       rows
	FOLD(VPMINSQ, Z0)
	FOLD(VPMAXSQ, Z1)
	VMOVQ     X0, low+16(FP)
	VMOVQ     X1, high+24(FP)
	VZEROUPPER
	RET

// STRANGE sets k for each of eight rows whose owner is at least Z2, and is not its own tag.
#define STRANGE(offset, k) \
	VMOVDQU64 offset(DX), Z1; \
	VPCMPUQ $5, Z2, Z1, K3; \
	VPORQ offset(SI), Z3, Z0; \
	VPCMPUQ $4, Z0, Z1, K3, k

TEXT ·strangers(SB), NOSPLIT, $0-48
	MOVQ         dst+0(FP), DI
	MOVQ         hashes+8(FP), SI
	MOVQ         owners+16(FP), DX
	MOVQ         n+24(FP), CX
	VPBROADCASTQ least+32(FP), Z2
	SPLAT64(const_tagBits, Z3)
	LANES(X4, Z4)
	SPLAT32(16, Z5)
	XORQ         BX, BX

rows:
	STRANGE(0, K1)
	STRANGE(64, K2)
	KUNPCKBW K1, K2, K1
	KEEP(Z4, DI)
	KEPT
	VPADDD   Z5, Z4, Z4
	ADDQ     $128, SI
	ADDQ     $128, DX
	SUBQ     $16, CX
	JNZ      rows
	MOVQ     BX, ret+40(FP)
	VZEROUPPER
	RET
