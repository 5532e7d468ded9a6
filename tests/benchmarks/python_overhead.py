"""What a call from tensor to tensor costs beside its kernels. It needs PyTorch for CUDA."""

import time

import feldspar
import numpy as np
import torch


def report(name, call, profile, runs):
    call()
    times = []
    for _ in range(runs):
        torch.cuda.synchronize()
        began = time.perf_counter()
        call()
        wall_s = time.perf_counter() - began
        times.append((wall_s, sum(stage["busy_s"] for stage in profile()["stages"])))
    wall_ms, kernels_ms = 1000 * np.median(times, axis=0)
    print(f"{name}: {wall_ms:.3f} ms, of which kernels {kernels_ms:.3f} ms", flush=True)


def measure(side, runs):
    lengths = {"source_to_axis": 1000, "source_to_detector": 1500, "pixel": 400 / side}
    geometry = feldspar.Geometry.circular(np.arange(side) * 360 / side, side, side, **lengths)
    grid = feldspar.Grid((side,) * 3, 264 / side)
    place = (torch.arange(side, device="cuda") - (side - 1) / 2) * grid.spacing[0]
    ball = 0.02 * (place[:, None, None] ** 2 + place[:, None] ** 2 + place**2 < 100**2).float()
    A = feldspar.Projector(geometry, grid)
    views = A(ball)

    def fdk():
        return feldspar.reconstruct(views, geometry, grid, mask=False)

    report(f"FDK of {side}³", fdk, feldspar.last_profile, runs)
    print("  water reads", fdk()[side // 2, side // 2, side // 4 : side // 2].mean().item())
    report(f"A of {side}³", lambda: A(ball), A.last_profile, runs if side < 512 else 1)
    if side < 512:
        report(f"A.T of {side}³", lambda: A.T(views), A.last_profile, runs)


measure(64, 200)
measure(1024, 3)
