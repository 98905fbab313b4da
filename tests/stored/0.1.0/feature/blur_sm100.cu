#include "edges.h"

__global__ void blur(float* out, int n) {
  int i = clamp(threadIdx.x, n);
  out[i] = (out[i - 1] + out[i + 1]) / 2;
}
