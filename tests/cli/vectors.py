"""Scans of any trajectory, as ASTRA's vectors, and their exact projections through ellipsoids."""

from pathlib import Path

import numpy as np
from program import feldspar, read_mha
from scipy.spatial.transform import Rotation

WATER = 0.02


def turned(view, angles_deg):
    """Source, detector centre, column step and row step of one view, turned about z."""
    turns = Rotation.from_euler("z", np.asarray(angles_deg)[:, None], degrees=True).as_matrix()
    return np.array(view, float) @ turns.transpose(0, 2, 1)


def circle(angles_deg, near=300, far=600, pitch=2.0, offset_px=0.0):
    view = [(0, -near, 0), (-offset_px * pitch, far - near, 0), (pitch, 0, 0), (0, 0, -pitch)]
    return turned(view, angles_deg)


def raised(views, heights):
    views = views.copy()
    views[:, :2, 2] += np.reshape(heights, (-1, 1))
    return views


def helix(turns, rise, views_a_turn=120, sign=1, **numbers):
    done = np.arange(round(turns * views_a_turn)) / views_a_turn
    return raised(circle(sign * 360 * done, **numbers), rise * (done - done[-1] / 2))


def laminography(lean_deg, views=120, lying_flat=False, offset_px=0.0, pitch=2.0):
    c, s = np.cos(np.radians(lean_deg)), np.sin(np.radians(lean_deg))
    row = (0, pitch, 0) if lying_flat else (0, pitch * s, -pitch * c)
    centre = (-offset_px * pitch, 300 * c, 300 * s)
    return turned(
        [(0, -300 * c, -300 * s), centre, (pitch, 0, 0), row], np.arange(views) * 360 / views
    )


def moved(views, turn, shift=(0, 0, 0)):
    views = views @ turn.as_matrix().T
    views[:, :2] += shift
    return views


def project(views, columns, rows, bodies, radius=0.0):
    """[view, row, column]. A body is a centre, one radius or three, and an attenuation."""
    across = (np.arange(columns) - (columns - 1) / 2)[None, :, None]
    down = (np.arange(rows) - (rows - 1) / 2)[:, None, None]
    images = np.zeros((len(views), rows, columns), np.float32)
    for image, (source, centre, column, row) in zip(images, views, strict=True):
        sideways = across * column
        if radius:
            pitch = np.linalg.norm(column)
            inward = np.cross(column, row)
            inward *= np.sign(inward @ (source - centre)) / np.linalg.norm(inward)
            angle = across * pitch / radius
            sideways = radius * (np.sin(angle) * column / pitch + (1 - np.cos(angle)) * inward)
        rays = centre + sideways + down * row - source
        rays /= np.linalg.norm(rays, axis=-1, keepdims=True)
        for middle, radii, attenuation in bodies:
            way, start = rays / radii, (source - middle) / radii
            square = np.einsum("...i,...i", way, way)
            inside = (way @ start) ** 2 - square * (start @ start - 1)
            image += 2 * attenuation * np.sqrt(np.maximum(inside, 0)) / square
    return images


def project_can(views, columns, rows, radius, bottom, top, attenuation):
    """The same for an upright cylinder on the axis, with flat ends."""
    down, across = np.indices((rows, columns))[..., None]
    images = []
    for source, centre, column, row in views:
        rays = centre + (across - (columns - 1) / 2) * column + (down - (rows - 1) / 2) * row
        rays = (rays - source) / np.linalg.norm(rays - source, axis=-1, keepdims=True)
        level = np.sum(rays[..., :2] ** 2, -1)
        middle = -(rays[..., :2] @ source[:2]) / level
        half = np.sqrt(np.maximum(middle**2 - (source[:2] @ source[:2] - radius**2) / level, 0))
        ends = np.sort([(z - source[2]) / (rays[..., 2] + 1e-12) for z in (bottom, top)], 0)
        inside = np.minimum(middle + half, ends[1]) - np.maximum(middle - half, ends[0])
        images.append(attenuation * np.maximum(inside, 0))
    return np.array(images, np.float32)


def noisy(images, photons, seed=1):
    counts = np.random.default_rng(seed).poisson(photons * np.exp(-images))
    return np.log(photons / np.maximum(counts, 0.5)).astype(np.float32)


def save(images, views=None, pitch=2.0, radius=0.0):
    """As scan.mha and views.txt."""
    count, rows, columns = images.shape
    header = (
        f"ObjectType = Image\nNDims = 3\nBinaryData = True\nDimSize = {columns} {rows} {count}\n"
        f"ElementSpacing = {pitch} {pitch} 1\nElementType = MET_FLOAT\nElementDataFile = LOCAL\n"
    )
    Path("scan.mha").write_bytes(header.encode() + images.astype("<f4").tobytes())
    if views is not None:
        table = views.reshape(-1, 12)
        np.savetxt("views.txt", np.c_[table, np.full(count, radius)] if radius else table)


def run(*flags, geometry="views.txt"):
    """The volume of scan.mha, and what the run said."""
    placing = ["--geometry", geometry] if geometry else []
    result = feldspar("reconstruct", "scan.mha", "-o", "v.mha", "--overwrite", *placing, *flags)
    return read_mha("v.mha"), result.stderr


def warnings_in(said):
    return [line for line in said.splitlines() if line.startswith("Warning") and "CPU" not in line]


def bead_error(volume, centre, radius):
    """How far, in voxels, the centroid of what exceeds a third of a bead's height is off."""
    positions = volume.positions()
    distance = np.linalg.norm(positions - centre, axis=-1)
    reach = radius + 2 * volume.spacing.max()
    around = np.median(volume.values[(distance > reach) & (distance < 1.3 * reach)])
    excess = volume.values[distance < reach] - around
    weights = np.maximum(excess - excess.max() / 3, 0)
    centroid = np.average(positions[distance < reach], axis=0, weights=weights)
    return np.linalg.norm(centroid - centre) / volume.spacing.max()
