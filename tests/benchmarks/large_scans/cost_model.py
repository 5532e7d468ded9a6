"""The cost model of docs/performance.md: 4096³ voxels from 3,900 views of 4096² pixels."""

import math

SIDE, VIEWS = 4096, 3900
# The field of view's radius over the source's distance, as in the standard cases.
FAN = 0.13
# From `feldspar bench industrial --json` on an H100, and from dd on its disk.
UPDATES_PER_S = 2085e9
FILTERED_PIXELS_PER_S = 31e9
UPLOAD_BYTES_PER_S = 36e9
DISK_BYTES_PER_S = 1.2e9
# Assumed: a parallel file system.
BYTES_PER_S_EACH, BYTES_PER_S_ALL = 5e9, 100e9
THICKEST_SLAB = 384  # Two of them fit an H100.


def rows_read(thickness):
    """A slab's shadow is taller than the slab, the more so the farther it is from the middle."""
    rows = 0
    for low in range(-SIDE // 2, SIDE // 2, thickness):
        shadow = [z / (1 + side * FAN) for z in (low, low + thickness) for side in (-1, 1)]
        rows += min(max(shadow), SIDE / 2) - max(min(shadow), -SIDE / 2)
    return rows


print("| GPUs | Slabs | Read | GPU work | One disk | Parallel file system |")
print("| --- " * 6 + "|")
for gpus in (1, 2, 4, 8, 16, 32, 64):
    thickness = min(THICKEST_SLAB, SIDE // min(4 * gpus, 64))
    pixels = rows_read(thickness) * SIDE * VIEWS
    kernels_s = SIDE**3 * VIEWS / UPDATES_PER_S + pixels / FILTERED_PIXELS_PER_S
    gpu_s = max(kernels_s, 2 * pixels / UPLOAD_BYTES_PER_S) / gpus
    stored_bytes = 2 * pixels + 4 * SIDE**3
    disk_s, parallel_s = (
        max(gpu_s, stored_bytes / rate)
        for rate in (DISK_BYTES_PER_S, min(gpus * BYTES_PER_S_EACH, BYTES_PER_S_ALL))
    )
    print(
        f"| {gpus} | {math.ceil(SIDE / thickness)} | {2 * pixels / 1e9:.0f} GB | {gpu_s:.1f} s "
        f"| {disk_s:.0f} s | {parallel_s:.0f} s |"
    )
