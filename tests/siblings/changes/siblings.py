"""Two small kernels of each language, and a way to commit them as a family."""

from textwrap import dedent

CUDA = dedent("""\
    #include "tiles.cuh"

    constexpr int kTile = 64;

    __global__ void scale_sm90(const float* in, float* out, int rows, int cols) {
      __shared__ float tile[kTile];
      int row = blockIdx.x;
      int col = threadIdx.x;
      int offset = row * cols + col;
      tile[col] = in[offset];
      float total = reduce(tile, kTile);
      if (col < cols) {
        out[offset] = tile[col] / total;
      }
    }
    """)

PYTHON = dedent("""\
    import gpu

    STAGES = 2


    def load(source, row, width):
        start = row * width
        tile = gpu.copy(source, start, size=width, cached=True)
        return tile


    def kernel_sm90(source, result, width):
        row = gpu.block()
        tile = load(source, row, width)
        for stage in range(STAGES):
            tile = gpu.step(tile, stage)
            gpu.trace(stage)
        result[row] = tile
    """)

RUST = dedent("""\
    pub fn launch_sm90(rows: u32, cols: u32) -> u32 {
        let blocks = rows / 8;
        let bytes = rows * cols;
        dispatch(blocks, bytes)
    }
    """)

TEXTS = {"cu": CUDA, "py": PYTHON, "rs": RUST}


def family(tree, suffix, ours=(), theirs=(), rules=""):
    """Commit `sm90.SUFFIX` and `sm100.SUFFIX`, each after its own `(old, new)` replacements."""
    source, sibling = f"sm90.{suffix}", f"sm100.{suffix}"
    tree.write(
        {
            "lockstep.toml": f'[family.scale]\nmembers = ["{source}", "{sibling}"]\n{rules}',
            source: replaced(TEXTS[suffix], ours).encode(),
            sibling: replaced(TEXTS[suffix].replace("sm90", "sm100"), theirs).encode(),
        }
    )
    tree.commit()
    return source, sibling


def replaced(text, replacements):
    for old, new in replacements:
        assert old in text, old
        text = text.replace(old, new)
    return text
