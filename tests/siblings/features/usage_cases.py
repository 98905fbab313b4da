"""Pairs as in port_cases: `+` is only in sm90, and `-` only in sm100."""

LACKING = {
    "cu: an early return is all there is to it": """
         void run(float* x, float softcap) {
           load(x);
        +  if (softcap) return;
           store(x);
         }
    """,
    "cu: a call that only sounds like a discard": """
         void run(float* x, float softcap) {
           load(x);
        +  zero_unused_rows(x, softcap);
         }
    """,
    "rs: a call whose result is discarded": """
         fn run(x: f32, softcap: f32) {
             load(x);
        +    let _ = clamp(softcap);
         }
    """,
    "a reset with no warning": """
         def run(x, softcap):
        +    if softcap > 50:
        +        softcap = None
             clamp(x, softcap)
    """,
    "handed on and never used": """
         def kern(x, n, softcap):
             load(x)
        +    if n > 4:
        +        clamp(x, softcap)
             store(x)
         def launch(x, softcap):
             kern(x, 1, softcap)
    """,
    "cu: cast to void": """
         __global__ void kern(float* x, int softcap, int n) {
        -  (void)softcap;
           float v = x[n];
        +  if (n > softcap) v = 0;
           x[n] = v;
         }
    """,
    "deleted": """
         def kern(x, n, softcap):
        -    del softcap  # not yet
             v = load(x)
        +    v = mask(v, softcap)
             store(x, v)
    """,
    "rs: discarded": """
         fn kern(x: &mut [f32], softcap: usize) {
        -    let _ = softcap;
             let mut v = x[0];
        +    v = mask(v, softcap);
             x[0] = v;
         }
    """,
    "only warned about": """
         def kern(x, n, softcap):
        -    if softcap:
        -        warnings.warn("softcap is ignored on sm100")
             v = load(x)
        +    if softcap:
        +        v = mask(v, softcap)
             store(x, v)
    """,
    "warned about and switched off": """
         def k(x, softcap):
        -    if softcap:
        -        log.warning("ignored")
        -        softcap = None
             load(x)
        +    mask(x, softcap)
             store(x)
    """,
    "only in a message that is built": """
         def k(x, softcap):
        -    msg = "ignoring {}".format(softcap)
             load(x)
        +    mask(x, softcap)
    """,
    "passed as None": """
         def kern(x, n, softcap):
             v = load(x)
        +    v = attend(v, softcap=softcap)
        -    v = attend(v, softcap=None)
             store(x, v)
    """,
    "cu: in dead code": """
         __global__ void kern(float* x, int softcap, int n) {
           float v = x[n];
        -#if 0
           if (n > softcap) v = 0;
        -#endif
           x[n] = v;
         }
    """,
    "an empty branch": """
         def k(x, softcap):
             load(x)
             if softcap:
        +        mask(x)
        -        pass  # TODO
             store(x)
    """,
    "cu: empty braces": """
         void k(float* x, int softcap) {
           load(x);
           if (softcap > 0) {
        +    mask(x);
        -    // TODO
           }
           store(x);
         }
    """,
    "a local that nothing reads": """
         def kern(x, n, softcap):
             lo = n - softcap
             v = load(x)
        +    for i in range(lo, n):
        -    for i in range(n):
                 go(x, i)
    """,
    "cu: a field that is unpacked and dropped": """
         void k(float* x, P p) {
           const int w = p.softcap;
           load(x);
        +  if (w > 0) mask(x, w);
           store(x);
         }
    """,
    "cu: one of two guards": """
         __global__ void kern(float* x, int softcap, int n) {
           for (int i = 0; i < n; i += 4) {
             if (i < n - softcap) continue;
             main_body(x, i);
           }
           for (int i = n & ~3; i < n; ++i) {
        +    if (i < n - softcap) continue;
             tail(x, i);
           }
         }
    """,
    "one of two calls": """
         def kern(x, n, softcap):
             v = attend(x, n, softcap=softcap)
             for i in range(n):
        +        v = attend(v, i, softcap=softcap)
        -        v = attend(v, i)
             store(x, v)
    """,
}

REFUSING = {
    "cu: returns false": """
         bool run(float* x, int softcap) {
        -  if (softcap > 0) return false;
           load(x);
        +  if (softcap > 0) mask(x, softcap);
           store(x);
           return true;
         }
    """,
    "rs: returns None": """
         fn run(x: &[f32], softcap: usize) -> Option<f32> {
        -    if softcap > 0 { return None; }
             let mut v = load(x);
        +    if softcap > 0 { v = mask(v, softcap); }
             Some(v)
         }
    """,
    "any value but a sentinel": """
         def k(x, softcap):
        -    if softcap != (-1, -1):
        -        raise NotImplementedError("no")
             load(x)
        +    mask(x, softcap)
             store(x)
    """,
    "in the other branch": """
         def k(x, softcap):
             if softcap is None:
                 plain(x)
             else:
        +        banded(x)
        -        raise NotImplementedError("no")
    """,
}

OWN_WAYS = {
    "a local that is only printed": """
         def run(x, softcap):
             limit = softcap + 1
        +    print(limit)
             clamp(x, softcap)
    """,
    "through a local": """
         def kern(x, n, cfg):
        -    w = cfg.softcap
             v = load(x)
        +    if cfg.softcap:
        +        v = mask(v, cfg.softcap)
        +    store(x, v, cfg.softcap)
        -    if w:
        -        v = mask(v, w)
        -    store(x, v, w)
    """,
    "cu: as a loop": """
         __global__ void kern(float* x, int softcap, int n) {
        +  x[0] = mask(x[0], softcap);
        +  x[1] = mask(x[1], softcap);
        -  for (int i = 0; i < 2; ++i) x[i] = mask(x[i], softcap);
           __syncthreads();
         }
    """,
    "cu: in a struct": """
        +__device__ float sc(float x, int softcap) { return x > softcap ? 0 : x; }
        -__device__ float sc(float x, const P& p) { return x > p.softcap ? 0 : x; }
         __global__ void kern(float* x, P p) {
        +  x[0] = sc(x[0], p.softcap);
        -  x[0] = sc(x[0], p);
         }
    """,
    "in a method": """
         class K:
        -    def cut(self, v):
        -        return where(idx < self.softcap, v, 0)
             def run(self, x):
                 v = load(x)
        +        v = where(idx < self.softcap, v, 0)
        -        v = self.cut(v)
                 store(x, v)
    """,
    "one call for two statements": """
         def run(x, n, softcap):
             v = load(x)
        +    lo = max(0, n - softcap)
        +    hi = min(n, n + softcap)
        -    lo, hi = band(n, softcap)
             store(x, v, lo, hi)
    """,
    "cu: as an expression": """
         __global__ void kern(float* x, int softcap, int n) {
        +  int lo = 0;
        +  if (softcap > 0) {
        +    lo = max(0, n - softcap);
        +  }
        -  const int lo = softcap > 0 ? max(0, n - softcap) : 0;
           for (int i = lo; i < n; ++i) x[i] = 0;
         }
    """,
    "spread": """
        +def launch(x, softcap=None):
        +    kern(x, softcap=softcap)
        -def launch(x, **kw):
        -    kern(x, **kw)
         def kern(x, softcap=None):
             mask(x, softcap)
    """,
    "in a function that it calls": """
        -def chain(x, n):
        -    grid = (n, SOFTCAP)
        -    start(x, grid)
         def host(x, n):
        +    grid = (n, SOFTCAP)
        +    start(x, grid)
        -    chain(x, n)
             finish(x, SOFTCAP)
    """,
}

BEYOND_THE_CALLS = {
    "a statement": """
         def kern(x, n, softcap):
             t = decode(x, softcap)
             load(t)
        +    t = clip(t, softcap)
             store(t)
    """,
    "zero by keyword": """
         def kern(x, n, softcap):
        +    t = decode(x, softcap=softcap)
        -    t = decode(x, softcap=0)
    """,
    "cu: zero by position": """
         __device__ int decode(int x, int softcap) { return x - softcap; }
         __global__ void kern(int x, int softcap) {
        +  go(decode(x, softcap));
        -  go(decode(x, 0));
         }
    """,
}
