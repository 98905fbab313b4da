"""Pairs as in port_cases, in which a port changes a signature."""

CALLERS_LEFT_BEHIND = {
    "a wrapper": """
        +def kern(x, softcap, n):
        -def kern(x, n):
             v = load(x)
        +    v = mask(v, softcap)
             store(x, v)
        -def warm(x):
        -    return functools.partial(kern, x, 1)
    """,
    "cu: a pointer": """
        +__global__ void kern(float* x, int softcap, int n) {
        -__global__ void kern(float* x, int n) {
           float v = x[n];
        +  if (n > softcap) v = 0;
           x[n] = v;
         }
         void launch(float* x, int n) {
           auto k = &kern;
        +  k<<<1, 32>>>(x, 128, n);
        -  k<<<1, 32>>>(x, n);
         }
    """,
    "a constructor": """
         class K:
        +    def __init__(self, n, softcap):
        -    def __init__(self, n):
                 self.n = n
        +        self.softcap = softcap
             def __call__(self, x):
                 v = load(x)
        +        v = mask(v, self.softcap)
                 store(x, v)
        -def warm():
        -    return K(1)
    """,
    "cu: a template argument": """
        +template <int N, bool SOFTCAP>
        -template <int N>
         __global__ void kern(float* x, int n) {
           float v = x[n];
        +  if constexpr (SOFTCAP) { v = 0; }
           x[n] = v;
         }
         void launch(float* x, int n) {
        +  kern<4, true><<<1, 32>>>(x, n);
        -  kern<4><<<1, 32>>>(x, n);
         }
    """,
    "cu: a macro": """
        +__device__ void kern(float* x, int softcap, int n) {
        -__device__ void kern(float* x, int n) {
           float v = x[n];
        +  if (n > softcap) v = 0;
           x[n] = v;
         }
        -#define RUN(x) kern(x, 1)
        -template __device__ void other(float*);
    """,
    "cu: a value that names no symbol": """
        +__global__ void kern(float* x, int softcap, int n) {
        -__global__ void kern(float* x, int n) {
           float v = x[n];
        +  if (n > softcap) v = 0;
           x[n] = v;
         }
         void launch(float* x, int n, Params p) {
        +  kern<<<1, 32>>>(x, p.left, n);
        -  kern<<<1, 32>>>(x, n);
         }
    """,
    "cu: an instantiation": """
         template <int N>
        +__global__ void kern(float* x, float softcap) {
        -__global__ void kern(float* x) {
           load(x);
        +  clamp(x, softcap);
         }
        +template __global__ void kern<4>(float*, float);
        -template __global__ void kern<4>(float*);
    """,
    "cu: a prototype": """
        -void kern(float* x);
        +void kern(float* x, float softcap) {
        -void kern(float* x) {
           load(x);
        +  clamp(x, softcap);
         }
    """,
}

CALLERS_SERVED = {
    "a launch with a grid": """
         @triton.jit
        +def kern(x, n, softcap, BLOCK: tl.constexpr):
        -def kern(x, n, BLOCK: tl.constexpr):
             v = tl.load(x)
        +    v = tl.where(n < softcap, v, 0)
             tl.store(x, v)
        +def launch(x, n, softcap):
        +    kern[(n,)](x, n, softcap, BLOCK=64)
        -def launch(x, n):
        -    kern[(n,)](x, n, BLOCK=128)
    """,
    "cu: an array of arguments": """
        +__global__ void kern(float* x, int softcap, int n) {
        -__global__ void kern(float* x, int n) {
           float v = x[n];
        +  if (n > softcap) v = 0;
           x[n] = v;
         }
        +void launch(float* x, int n, int softcap) {
        +  void* args[] = {&x, &softcap, &n};
        -void launch(float* x, int n) {
        -  void* args[] = {&x, &n};
           cudaLaunchKernel((void*)kern, 1, 32, args, 0, 0);
         }
    """,
    "a default": """
        +def kern(x, n, softcap=0):
        -def kern(x, n):
             v = load(x)
        +    v = mask(v, softcap)
             store(x, v)
        -def warm(x):
        -    kern(x, 1)
    """,
}
