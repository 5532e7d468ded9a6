"""Fits a volume to its projections with PyTorch, on the GPU if there is one."""

import feldspar
import torch

device = "cuda" if torch.cuda.is_available() else "cpu"
geometry = feldspar.Geometry.circular(
    range(0, 360, 10), rows=32, columns=32, source_to_axis=300, source_to_detector=600, pixel=2
)
A = feldspar.Projector(geometry, feldspar.Grid(shape=(24, 24, 24), spacing=1))
cube = torch.zeros(A.input_shape, device=device)
cube[6:18, 6:18, 6:18] = 0.02
measured = A(cube)

volume = torch.zeros_like(cube, requires_grad=True)
optimiser = torch.optim.Adam([volume], lr=2e-3)
for _ in range(100):
    optimiser.zero_grad()
    loss = torch.nn.functional.mse_loss(A(volume), measured)
    torch.autograd.backward(loss)
    optimiser.step()
print(f"Mean inside the cube: {volume[8:16, 8:16, 8:16].mean().item():.4f}")
