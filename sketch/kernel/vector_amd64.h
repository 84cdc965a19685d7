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

// HALVES makes Z30 and Z31 the permutations that pick the low and the high
// halves of the words in two vectors.
#define HALVES \
	LANES(X0, Z30); \
	VPADDD Z30, Z30, Z30; \
	SPLAT32(1, Z31); \
	VPADDD Z30, Z31, Z31

// PICK puts into z the halves of a and b that a permutation names.
#define PICK(permutation, a, b, z) VMOVDQA64 permutation, z; VPERMI2D b, a, z

// LOAD2 loads 32 bytes of two strings. SI is the data, and the frame holds their offsets.
#define LOAD2(i, j, y, z) \
	MOVL (4*(i))(SP), AX; \
	MOVL (4*(j))(SP), BX; \
	VMOVDQU (SI)(AX*1), y; \
	VINSERTI64X4 $1, (SI)(BX*1), z, z

// LOAD8 loads 32 bytes of eight strings from the i'th on, so that w0 has the
// first word of each, w1 the second, and so on. It uses Z0 to Z3.
#define LOAD8(i, w0, w1, w2, w3) \
	LOAD2(i+0, i+2, Y0, Z0); \
	LOAD2(i+1, i+3, Y1, Z1); \
	LOAD2(i+4, i+6, Y2, Z2); \
	LOAD2(i+5, i+7, Y3, Z3); \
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

// ROUND loads the next 32 bytes of those strings into Z4 to Z7 and Z8 to Z11,
// and moves on by Z29, which holds 32 in each lane. A string that has ended is
// read at its end, which the padding allows.
#define ROUND \
	VMOVDQU32 Z12, (SP); \
	LOAD8(0, Z4, Z5, Z6, Z7); \
	LOAD8(8, Z8, Z9, Z10, Z11); \
	VPADDD Z29, Z12, Z12; \
	VPMINUD Z13, Z12, Z12
