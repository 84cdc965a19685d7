// SPLAT32 and SPLAT64 put a constant in every lane.
#define SPLAT32(value, z) MOVL $(value), AX; VPBROADCASTD AX, z
#define SPLAT64(value, z) MOVQ $(value), AX; VPBROADCASTQ AX, z

// LANES puts 0 to 15 in z.
#define LANES(x, z) \
	MOVQ $0x0706050403020100, AX; \
	VMOVQ AX, x; \
	MOVQ $0x0f0e0d0c0b0a0908, AX; \
	VPINSRQ $1, AX, x, x; \
	VPMOVZXBD x, z

// REDUCE puts in AX the result of op over the 32-bit lanes of Z0. It uses Z1.
#define REDUCE(op) \
	VEXTRACTI64X4 $1, Z0, Y1; \
	op Y1, Y0, Y0; \
	VEXTRACTI128 $1, Y0, X1; \
	op X1, X0, X0; \
	VPSHUFD $0x4e, X0, X1; \
	op X1, X0, X0; \
	VPSHUFD $0xb1, X0, X1; \
	op X1, X0, X0; \
	VMOVD X0, AX

// AT_MOST sets K1 for the lanes of a and b that do not exceed a limit.
#define AT_MOST(limit, a, b) VPCMPUQ $2, limit, a, K1; VPCMPUQ $2, limit, b, K2; KUNPCKBW K1, K2, K1

// KEEP appends the lanes of z that K1 names to the BX values at base.
#define KEEP(z, base) VPCOMPRESSD.Z z, K1, Z0; VMOVDQU32 Z0, (base)(BX*4)

// KEPT adds their number to BX.
#define KEPT KMOVW K1, AX; POPCNTL AX, AX; ADDQ AX, BX

// HALVES makes Z30 and Z31 the permutations that pick the low and the high
// halves of the words in two vectors.
#define HALVES \
	LANES(X0, Z30); \
	VPADDD Z30, Z30, Z30; \
	SPLAT32(1, Z31); \
	VPADDD Z30, Z31, Z31

// PICK puts into z the halves of a and b that a permutation names.
#define PICK(permutation, a, b, z) VMOVDQA64 permutation, z; VPERMI2D b, a, z

// LOAD2 loads 32 bytes of two strings. SI is the data, and their offsets lie step bytes apart at base.
#define LOAD2(base, step, i, j, y, z) \
	MOVL (step*(i))(base), AX; \
	MOVL (step*(j))(base), BX; \
	VMOVDQU (SI)(AX*1), y; \
	VINSERTI64X4 $1, (SI)(BX*1), z, z

// LOAD8 loads 32 bytes of eight strings from the i'th on, so that w0 has the
// first word of each, w1 the second, and so on. It uses Z0 to Z3.
#define LOAD8(base, step, i, w0, w1, w2, w3) \
	LOAD2(base, step, i+0, i+2, Y0, Z0); \
	LOAD2(base, step, i+1, i+3, Y1, Z1); \
	LOAD2(base, step, i+4, i+6, Y2, Z2); \
	LOAD2(base, step, i+5, i+7, Y3, Z3); \
	VPUNPCKLQDQ Z1, Z0, w2; \
	VPUNPCKHQDQ Z1, Z0, w3; \
	VPUNPCKLQDQ Z3, Z2, Z0; \
	VPUNPCKHQDQ Z3, Z2, Z1; \
	VSHUFI64X2 $0x88, Z0, w2, w0; \
	VSHUFI64X2 $0xdd, Z0, w2, w2; \
	VSHUFI64X2 $0x88, Z1, w3, w1; \
	VSHUFI64X2 $0xdd, Z1, w3, w3

// SPANS loads the starts of sixteen strings from (DX) into Z12, and their ends into Z13.
#define SPANS \
	VMOVDQU64 (DX), Z0; \
	VMOVDQU64 64(DX), Z1; \
	PICK(Z30, Z0, Z1, Z12); \
	PICK(Z31, Z0, Z1, Z13)

// FIRST loads the first 32 bytes of those strings into Z4 to Z7 and Z8 to Z11.
#define FIRST LOAD8(DX, 8, 0, Z4, Z5, Z6, Z7); LOAD8(DX, 8, 8, Z8, Z9, Z10, Z11)

// NEXT moves on by Z29, which holds 32 in each lane, and loads the next. A
// string that has ended is read at its end, which the padding allows.
#define NEXT \
	VPADDD Z29, Z12, Z12; \
	VPMINUD Z13, Z12, Z12; \
	VMOVDQA32 Z12, (R8); \
	LOAD8(R8, 4, 0, Z4, Z5, Z6, Z7); \
	LOAD8(R8, 4, 8, Z8, Z9, Z10, Z11)

// SCRATCH points R8 at a whole cache line of a frame of 128 bytes: a load waits long for a store that straddles two.
#define SCRATCH LEAQ 63(SP), R8; ANDQ $-64, R8

// PMOD replaces eight hashes with their remainders. Z2 has the divisor, Z3 its inverse, and Z4 a half.
// The quotient is (hash + 1/2) / divisor, rounded down: the half keeps it far
// enough from a whole number for a double's error not to matter.
#define PMOD(at) \
	VCVTDQ2PD at, Z0; \
	VADDPD Z4, Z0, Z1; \
	VMULPD Z3, Z1, Z1; \
	VRNDSCALEPD $9, Z1, Z1; \
	VFNMADD231PD Z2, Z1, Z0; \
	VCVTTPD2DQ Z0, Y0; \
	VMOVDQU Y0, at
