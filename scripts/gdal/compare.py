"""Has GDAL write files with varied options, and holds what Orogen reads to what GDAL reads.

A terrain agrees in its heights, no-data, place and spacing, and a photo in its colours on the
ground; or the file is refused. A refusal must name its kind and not call it damaged, and the
command that it advises must give a file that agrees. Needs GDAL's Python bindings and programs.
"""

import argparse
import contextlib
import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray
from osgeo import gdal, osr

from cases import KINDS, Case, transform

Floats = NDArray[np.float64]


def ground_spacing_m(data: gdal.Dataset) -> list[float] | None:
    """None where the file states no system that lies on a planet."""
    system = data.GetSpatialRef()
    if system is None or system.IsLocal():
        return None
    x, width, _, y, _, height = data.GetGeoTransform()
    x, y = x + width * data.RasterXSize / 2, y + height * data.RasterYSize / 2
    a, b = system.GetSemiMajor(), system.GetSemiMinor()

    def place(x: float, y: float) -> Floats:
        angles = np.array(transform(system, system.CloneGeogCS(), x, y)) * system.GetAngularUnits()
        (cos_east, cos_north), (sin_east, sin_north) = np.cos(angles), np.sin(angles)
        normal = [cos_north * cos_east, cos_north * sin_east, (b / a) ** 2 * sin_north]
        return np.array(np.multiply(normal, a * a / np.hypot(a * cos_north, b * sin_north)), float)

    try:
        ends = [place(x + width, y), place(x, y + height)]
    except RuntimeError:
        return None
    return [float(np.linalg.norm(end - place(x, y))) for end in ends]


def heights_m(data: gdal.Dataset, is_packed: bool = False) -> Floats:
    band, system = data.GetRasterBand(1), data.GetSpatialRef()
    values: Floats = band.ReadAsArray().astype(float) * (band.GetScale() or 1)
    values += band.GetOffset() or 0
    values[(band.GetMaskBand().ReadAsArray() == 0) | ~(abs(values) < 1e20)] = np.nan
    is_vertical = system and system.IsVertical()
    if is_packed:
        values = np.tensordot([256, 1, 1 / 256], data.ReadAsArray()[:3], 1) - 32768
    elif is_vertical:
        values *= system.GetTargetLinearUnits("VERT_CS")
    elif band.GetUnitType() == "US survey foot":
        values *= 1200 / 3937
    elif system and not system.IsGeographic() and band.GetUnitType() not in ("m", "metre"):
        values *= system.GetLinearUnits()
    if is_vertical and re.search(r'AXIS\["[^"]*",DOWN', system.ExportToWkt()):
        values = -values
    return values[::-1] if data.GetGeoTransform()[5] > 0 else values


def run(binary: Path, *arguments: str) -> dict[str, Any]:
    """Raises CalledProcessError for a refusal."""
    command = [str(binary), *arguments, "--json"]
    return dict(json.loads(subprocess.check_output(command, stderr=subprocess.PIPE, text=True)))


def terrain_difference(binary: Path, name: str, is_packed: bool) -> str | None:
    info = run(binary, "info", name)
    run(binary, "export", name, "-o", "read.tif")
    data = gdal.Open(name)
    wanted, got = heights_m(data, is_packed), heights_m(gdal.Open("read.tif"))
    if wanted.shape != got.shape or not np.allclose(got, wanted, 1e-6, 1e-4, equal_nan=True):
        spans = [(np.nanmin(it), np.nanmax(it), np.isnan(it).sum()) for it in (got, wanted)]
        return "the lowest, the highest and the voids are {}, not {}".format(*spans)
    x, width, _, y, _, height = data.GetGeoTransform()
    origin = [x + width / 2, max(y + height / 2, y + height * (data.RasterYSize - 0.5))]
    place = info["georeference"]
    if not place or not np.allclose(place["origin"], origin, rtol=0, atol=width / 100):
        return f"the place is {place}, not {origin}"
    # Distortion under 2% is left as it is.
    spacing_m = ground_spacing_m(data)
    if spacing_m and not np.allclose(info["spacing_m"], spacing_m, rtol=0.0205):
        return f"the spacing is {info['spacing_m']}, not {spacing_m}"
    return None


def photo_difference(binary: Path, name: str, ground: gdal.Dataset) -> str | None:
    """Black ground shows where the photo does not, as it does in GDAL's warp."""
    gdal.GetDriverByName("GTiff").CreateCopy("ground.tif", ground).FlushCache()
    flags = ["--drape", name, "--bands", "0:#000000", "--maps", "color"]
    run(binary, "export", "ground.tif", *flags, "-o", "read.r32")
    data = gdal.Open(name)
    bands = [1, 2, 3] if data.RasterCount >= 3 else [1, 1, 1]
    warped = gdal.GetDriverByName("MEM").Create("", ground.RasterXSize, ground.RasterYSize, 3)
    warped.SetSpatialRef(ground.GetSpatialRef())
    warped.SetGeoTransform(ground.GetGeoTransform())
    colours = gdal.Translate("", data, format="MEM", bandList=[*bands, "mask"])
    colours.GetRasterBand(4).SetColorInterpretation(gdal.GCI_AlphaBand)
    gdal.Warp(warped, colours, resampleAlg="bilinear")
    got = gdal.Open("read_color.png").ReadAsArray().astype(int)
    off = abs(got - warped.ReadAsArray()).max(axis=0) > 8
    return f"{off.mean():.0%} of the colours differ" if off.mean() > 0.03 else None


def outcome(binary: Path, name: str, case: Case) -> str:
    try:
        if case.ground is not None:
            return photo_difference(binary, name, case.ground) or "agrees"
        return terrain_difference(binary, name, case.is_packed) or "agrees"
    except subprocess.CalledProcessError as refusal:
        said = str(refusal.stderr).strip().splitlines()[-1]
        if refusal.returncode != 1 or re.search("damaged|truncated|in no format", said):
            return said
    advice = re.search(r"`(gdal.*?)`", said)
    if not advice:
        return f"refused: {said.partition(name + ': ')[2]}"
    followed = subprocess.run(shlex.split(advice[1]), capture_output=True)
    if followed.returncode or name == "out.tif" or not Path("out.tif").exists():
        return f"the advice fails: {said}"
    after = outcome(binary, "out.tif", case)
    return "refused, and agrees once converted as advised" if after == "agrees" else after


def is_read_back(case: Case) -> bool:
    """GDAL garbles big-endian floats under their predictor, and some formats' systems."""
    data = gdal.Open(case.name)
    sizes = abs(data.ReadAsArray().astype(float))
    systems = [it.GetSpatialRef() for it in (data, case.data)]
    kinds = {it.IsGeographic() for it in systems if it}
    return len(kinds) < 2 and not ((sizes > 1e12) & (sizes < 1e20)).any()


def try_seed(binary: Path, seed: int) -> str:
    rng = Random(seed)
    case = rng.choice(KINDS)(rng)
    try:
        gdal.GetDriverByName(case.driver).CreateCopy(
            case.name, case.data, 0, case.options
        ).FlushCache()
        is_sound = is_read_back(case)
    except (RuntimeError, AttributeError):
        is_sound = False
    if not is_sound:
        return "not written or not read back by GDAL"
    found = outcome(binary, case.name, case)
    if found.startswith(("agrees", "refused")):
        return found
    system = case.data.GetSpatialRef().GetName()
    print(f"seed {seed}: {case.driver} in {system} {case.options}\n    {found}", flush=True)
    return "wrong"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the orogen program")
    parser.add_argument("--count", type=int, default=500, help="files to try")
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    np.seterr(invalid="ignore")
    gdal.UseExceptions()
    osr.UseExceptions()
    gdal.PushErrorHandler("CPLQuietErrorHandler")
    gdal.SetConfigOption("GTIFF_REPORT_COMPD_CS", "YES")
    binary = arguments.binary.resolve()
    counts = Counter[str]()
    for seed in range(arguments.first_seed, arguments.first_seed + arguments.count):
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            counts[try_seed(binary, seed)] += 1
    print(*(f"{count:5} {name}" for name, count in counts.most_common()), sep="\n")
    return int(counts["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main())
