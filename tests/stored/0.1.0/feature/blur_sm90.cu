#include "edges.h"

__global__ void blur(float* out, int n, int window) {
  int i = clamp(threadIdx.x, n);
  if (i > window) return;
  out[i] = (out[i - 1] + out[i + 1]) / 2;
}
