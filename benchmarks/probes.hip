// One kernel K a line, for benchmarks/hardware, which defines `vec`.
__global__ void K(vec<float, 16>* c, vec<_Float16, 4> a) { *c = __builtin_amdgcn_mfma_f32_32x32x8f16(a, a, *c, 0, 0, 0); }
__global__ void K(vec<float, 4>* c, vec<short, 4> a) { *c = __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(a, a, *c, 0, 0, 0); }
__global__ void K(vec<float, 4>* c, vec<short, 2> a) { *c = __builtin_amdgcn_mfma_f32_16x16x8bf16(a, a, *c, 0, 0, 0); }
__global__ void K(vec<int, 4>* c, long a) { *c = __builtin_amdgcn_mfma_i32_16x16x32_i8(a, a, *c, 0, 0, 0); }
__global__ void K(vec<int, 4>* c, int a) { *c = __builtin_amdgcn_mfma_i32_16x16x16i8(a, a, *c, 0, 0, 0); }
__global__ void K(vec<float, 4>* c, vec<float, 2> a) { *c = __builtin_amdgcn_mfma_f32_16x16x8_xf32(a, a, *c, 0, 0, 0); }
__global__ void K(vec<float, 4>* c, long a) { *c = __builtin_amdgcn_mfma_f32_16x16x32_fp8_bf8(a, a, *c, 0, 0, 0); }
__global__ void K(vec<double, 4>* c, double a) { *c = __builtin_amdgcn_mfma_f64_16x16x4f64(a, a, *c, 0, 0, 0); }
__global__ void K(vec<float, 4>* c, vec<_Float16, 8> a) { *c = __builtin_amdgcn_mfma_f32_16x16x32_f16(a, a, *c, 0, 0, 0); }
__global__ void K(vec<float, 8>* c, vec<_Float16, 16> a) { *c = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, a, *c); }
__global__ void K(vec<float, 4>* c, vec<_Float16, 16> a) { *c = __builtin_amdgcn_wmma_f32_16x16x16_f16_w64(a, a, *c); }
__global__ void K(vec<float, 8>* c, vec<_Float16, 8> a) { *c = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(a, a, *c); }
__global__ void K(int* p) { *p = __builtin_amdgcn_sdot4(p[1], p[2], *p, false); }
__global__ void K(int* p) { *p = __builtin_amdgcn_sudot4(true, p[1], true, p[2], *p, false); }
__global__ void K(unsigned* p) { *p = __builtin_amdgcn_udot8(p[1], p[2], *p, false); }
__global__ void K(float* p, vec<_Float16, 2> a) { *p = __builtin_amdgcn_fdot2(a, a, *p, false); }
__global__ void K(int* p, float x) { *p = __builtin_amdgcn_cvt_pk_fp8_f32(x, x, *p, false); }
__global__ void K(float* p, int x) { *p = __builtin_amdgcn_cvt_f32_bf8(x, 1); }
__global__ void K(unsigned* p, float x) { *p = __builtin_amdgcn_cvt_scalef32_pk_fp4_f32(*p, x, x, x, 0); }
__global__ void K(unsigned* p) { *p = __builtin_amdgcn_permlanex16(*p, p[1], 0, 0, false, false); }
__global__ void K(unsigned* p) { *p = __builtin_amdgcn_permlane64(p[__builtin_amdgcn_workitem_id_x()]); }
__global__ void K(int* p) { *p = __builtin_amdgcn_mov_dpp8(p[__builtin_amdgcn_workitem_id_x()], 1); }
__global__ void K(int* p) { *p = __builtin_amdgcn_ds_bpermute(p[1], p[2]); }
__global__ void K(unsigned* p) { *p = __builtin_amdgcn_perm(p[1], p[2], p[3]); }
__global__ void K(int* p) { *p = __builtin_amdgcn_readfirstlane(p[1]); }
__global__ void K(unsigned long* p) { *p = __builtin_amdgcn_s_memtime(); }
__global__ void K(unsigned long* p) { *p = __builtin_amdgcn_s_memrealtime(); }
__global__ void K() { __builtin_amdgcn_s_barrier(); }
__global__ void K() { __builtin_amdgcn_s_barrier_signal(-1); }
__global__ void K() { __builtin_amdgcn_s_dcache_wb(); }
__global__ void K() { __builtin_amdgcn_s_sleep(1); __builtin_amdgcn_sched_barrier(0); }
__global__ void K() { __builtin_amdgcn_buffer_wbinvl1_vol(); }
__global__ void K(float* p) { *p = __builtin_amdgcn_rcpf(p[1]) + __builtin_amdgcn_fmed3f(p[2], p[3], p[4]); }
__global__ void K(unsigned* p) { *p = __builtin_amdgcn_s_sendmsg_rtn(128); }
__global__ void K(unsigned* p) { *p = __builtin_amdgcn_prng_b32(p[1]); }
__global__ void K(float* p) { *p = __builtin_amdgcn_tanhf(p[1]); }
