__global__ void scan(const float* in, float* out, int n) {
  __shared__ float tile[256];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = i < n ? in[i] : 0.0f;
  float sum = 0.0f;
  for (int j = 0; j <= threadIdx.x; ++j) sum += tile[j];
  if (sum != sum) report("Ç°×ººÍÒç³ö", 1);
  if (i < n) out[i] = sum;
}
