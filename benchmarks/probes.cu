// One kernel K a line, for benchmarks/hardware, which includes CUDA's headers.
__global__ void K(unsigned* p) { *p = __reduce_add_sync(~0u, *p); }
__global__ void K(int* p) { int v = p[1]; *p = __reduce_max_sync(0xffffffff, v + 1); }
__global__ void K(unsigned* p) { *p = __reduce_xor_sync(__activemask(), *p); }
__global__ void K(unsigned* p) { *p = __match_any_sync(~0u, *p); }
__global__ void K(int* p) { *p = __shfl_xor_sync(~0u, *p, 1); }
__global__ void K(int* p) { *p = __shfl_down(*p, 1); }
__global__ void K(int* p) { *p = __ballot(*p); }
__global__ void K(int* p) { *p = __dp4a(p[1], p[2], 0); }
__global__ void K(int* p) { *p = __vimax3_s32(p[1], p[2], p[3]); }
__global__ void K() { __nanosleep(20); }
__global__ void K(__nv_bfloat16* p, __nv_bfloat16 a) { *p = __hfma(a, a, a); }
__global__ void K(nv_bfloat16* p) { p[0] = __hfma(p[1], p[2], p[3]); }
__global__ void K(__nv_bfloat162* p) { const __nv_bfloat162 a = p[1], b = p[2]; *p = __hfma2(b, b, a); }
__global__ void K(__nv_bfloat16* p, float x) { *p = __hfma(__float2bfloat16(x), *p, *p); }
__global__ void K(__nv_bfloat162* p) { auto a = p[1]; *p = __hfma2_relu(a, a, a); }
__global__ void K(__nv_bfloat162* p) { *p = __hadd2(p[1], p[2]); }
__global__ void K(__nv_bfloat16* p) { *p = __hmax(p[1], p[2]); }
__global__ void K(__nv_bfloat16* p) { *p = hexp(p[1]); }
__global__ void K(__nv_bfloat162* p) { *p = __hcmadd(p[1], p[2], p[3]); }
__global__ void K(half* p, half a) { *p = __hfma(a, a, a); }
__global__ void K(half2* p) { *p = __hfma2_relu(p[1], p[2], p[3]); }
__global__ void K(half2* p) { *p = __hmax2(p[1], p[2]); }
__global__ void K(half2* p) { *p = h2exp(p[1]); }
__global__ void K(half* p) { using T = __half; T a = p[1]; *p = __hfma_sat(a, a, a); }
__global__ void K(half* p, float x) { *p = __float2half(x); }
__global__ void K(float* p) { atomicAdd(p, 1.0f); }
__global__ void K(double* p, int i) { atomicAdd(&p[i], 1.0); }
__global__ void K(float4* p, float4 v) { atomicAdd(p + threadIdx.x, v); }
__global__ void K(float* p) { atomicAdd(reinterpret_cast<float2*>(p), make_float2(1, 2)); }
__global__ void K(float* p, float4 v) { atomicAdd((float4*)(p + 4), v); }
__global__ void K(void* p, half2 v) { atomicAdd(static_cast<half2*>(p), v); }
__global__ void K(half v) { __shared__ half sums[32]; atomicAdd(&sums[threadIdx.x], v); }
__global__ void K(__nv_bfloat162* __restrict__ p) { atomicAdd(p, p[1]); }
__global__ void K(int* p) { atomicAdd_block(p, 1); }
__global__ void K(unsigned* p) { atomicMax_system(p, 1u); }
__global__ void K(unsigned short* p, unsigned short a) { atomicCAS(p, a, a); }
__global__ void K(unsigned* p) { atomicCAS(p, 0u, 1u); }
__global__ void K() { cudaGridDependencySynchronize(); }
__global__ void K() { cudaTriggerProgrammaticLaunchCompletion(); }
__global__ void __cluster_dims__(4) K(int* p) { *p = 1; }
__global__ void __launch_bounds__(128) K(__grid_constant__ const int4 v, int* p) { *p = v.x; }
__global__ void K(unsigned* p) { *p = __clusterRelativeBlockRank(); }
__global__ void K() { __cluster_barrier_arrive(); __cluster_barrier_wait(); }
__global__ void K() { __threadfence_cluster(); }
__global__ void K(unsigned* p) { namespace cg = cooperative_groups; *p = cg::this_cluster().block_rank(); }
__global__ void K() { cooperative_groups::this_thread_block().sync(); }
__global__ void K(float2* p) { *p = __ffma2_rn(p[1], p[2], p[3]); }
__global__ void K(float2* p) { *p = __fadd2_rn(p[1], p[2]); }
__global__ void K(float* p) { *p = __expf(*p) + __fmaf_rn(p[1], p[2], p[3]); }
__global__ void K(int* p) { __shared__ int s[4]; __pipeline_memcpy_async(s, p, 16); __pipeline_commit(); }
__global__ void K(__nv_fp8_e4m3* p, float x) { *p = __nv_fp8_e4m3(x); }
__global__ void K(__nv_fp4_e2m1* p, float x) { *p = __nv_fp4_e2m1(x); }
__global__ void K(unsigned char* p, float x) { *p = __nv_cvt_float_to_e8m0(x, __NV_SATFINITE, cudaRoundZero); }
__global__ void K(half* p) { using namespace nvcuda; wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a; wmma::load_matrix_sync(a, p, 16); *p = a.x[0]; }
__global__ void K(nv_bfloat16* p) { using namespace nvcuda; wmma::fragment<wmma::matrix_b, 32, 8, 16, nv_bfloat16, wmma::col_major> b; wmma::load_matrix_sync(b, p, 16); *p = b.x[0]; }
__global__ void K(float* p) { using namespace nvcuda; wmma::fragment<wmma::matrix_a, 16, 16, 8, wmma::precision::tf32, wmma::row_major> a; wmma::load_matrix_sync(a, p, 16); *p = a.x[0]; }
__global__ void K(double4_32a* p) { p[0] = p[1]; }
__global__ void K(int* p) { *p = __ldcs(p + 1) + __ldg(p + 2); }
