"""SIRT in five lines, on 24 views of a ball. It compares the result with FDK's."""

import feldspar
import numpy as np

geometry = feldspar.Geometry.circular(
    np.arange(0, 360, 15), rows=48, columns=48, source_to_axis=300, source_to_detector=600, pixel=2
)
grid = feldspar.Grid(shape=(40, 40, 40), spacing=1)
z, y, x = np.indices(grid.shape) - 19.5
ball = 0.02 * (np.sqrt((x - 4) ** 2 + y**2 + z**2) < 10).astype(np.float32)
A = feldspar.Projector(geometry, grid)
measured = A(ball)

per_ray = 1 / np.maximum(A(np.ones_like(ball)), 1)
per_voxel = 1 / np.maximum(A.T(np.ones_like(measured)), 1)
volume = np.zeros_like(ball)
for _ in range(60):
    volume = np.maximum(volume + per_voxel * A.T(per_ray * (measured - A(volume))), 0)

fdk = feldspar.reconstruct(measured, geometry, grid)
print(f"RMS error of SIRT: {np.std(volume - ball):.5f}, and of FDK: {np.std(fdk - ball):.5f}")
