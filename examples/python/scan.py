"""Aligns, reconstructs and analyses a scan. Usage: python scan.py FOLDER"""

import sys

import feldspar

scan = feldspar.open(sys.argv[1])
found = scan.align()
print(f"Axis offset: {found['axis_offset_px']:.2f} pixels")

volume = scan.reconstruct(**found["options"])
slowest = max(volume.profile["stages"], key=lambda stage: stage["busy_s"])
print(f"Shape: {volume.values.shape}; the busiest stage was {slowest['name']}")

results = feldspar.analyse(volume, pores=True)
print(f"Material: {results['material_volume_mm3']:.0f} mm³")
