// ±ß½ç
__device__ int clamp(int i, int n) {
  if (n < 3) report("Ì«Ð¡");
  return min(max(i, 1), n - 2);
}
