"""Small kernels to lay out in many ways, with no rules."""

from textwrap import indent

STEPS = """\
const int row = blockIdx.x * kRows + threadIdx.y;
const int lane = threadIdx.x % kLanes;
const int offset = row * stride + lane;
float total = seed_for(row, lane);
tile[lane] = source[offset] * gain[row];
total += reduce_lanes(tile, kLanes);
const float mean = total / static_cast<float>(width);
const float spread = fmaxf(tile[lane] - mean, floor_value);
result[offset] = spread * rsqrtf(mean + epsilon);
counts[row] = static_cast<int>(width - lane);
"""
STORE = "tile[lane] = source[offset] * gain[row];"
BARRIER = STORE, f"{STORE}\n  __syncthreads();"
PLAIN = "mean + epsilon", "mean + 2 * epsilon"
PARAMETERS = "const float* source, const float* gain, float* result, int stride, int width"

PYTHON_STEPS = """\
row = gpu.block() * ROWS + gpu.warp()
offset = row * stride + gpu.lane()
tile = gpu.load(source, offset, width)
total = gpu.reduce(tile, axis=0)
mean = total / gpu.to_float(width)
spread = gpu.maximum(tile - mean, FLOOR)
scaled = spread * gpu.rsqrt(mean + epsilon)
gpu.store(result, offset, scaled)
"""


def kernel(name, steps=STEPS, head="__global__ void"):
    return f"{head} {name}({PARAMETERS}) {{\n{indent(steps, '  ')}}}\n\n"


def function(name, steps=PYTHON_STEPS, margin=""):
    text = f"def {name}(source, result, stride, width, epsilon):\n{indent(steps, '    ')}\n"
    return indent(text, margin)


def filler(subject, lines=30):
    return "".join(f"{subject}_{n} = prepare_{subject}({n}, width);\n" for n in range(lines))


def edit_first(tree, path, old, new, times=1):
    text = tree.read(path)
    assert old in text
    return tree.write({path: text.replace(old, new, times).encode()})


def places(findings):
    return [(s["path"], s["symbol"]) for finding in findings for s in finding["sites"]]
