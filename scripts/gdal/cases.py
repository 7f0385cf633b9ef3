"""Files for GDAL to write, with seeded contents and options."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random

import numpy as np
from osgeo import gdal, gdal_array, osr

# A system, a longitude and a latitude within it, and a cell size in its unit.
SYSTEMS = [
    ("EPSG:32633", 15, 47, 30), ("EPSG:32719", -70, -33, 2), ("EPSG:4326", 86, 28, 1 / 1200),
    ("EPSG:4269", -150, 63, 1 / 3600), ("EPSG:3857", 10, 61, 40), ("EPSG:3395", 140, -38, 25),
    ("EPSG:3832", 174, -41, 20), ("EPSG:4087", 8, 52, 50), ("EPSG:3413", -45, 61, 32),
    ("EPSG:3031", 60, -62, 8), ("EPSG:2227", -122, 37.5, 3), ("EPSG:2056", 8, 46.8, 0.5),
    ("EPSG:27700", -3, 55, 5), ("EPSG:3035", 20, 60, 25), ("EPSG:5070", -105, 40, 30),
    ("EPSG:4807", 1, 50, 0.001), ("EPSG:6933", 30, 55, 100), ("EPSG:2154", 6, 45, 1),
    ("EPSG:32632+5773", 9, 46, 10), ("EPSG:26910+6360", -122, 45, 1),
    ("EPSG:32631+5715", 3, 54, 20), ("EPSG:2263+5703", -74, 40.7, 2),
    ("EPSG:4326+3855", -72, -13, 1 / 3600), ("ESRI:54008", 100, 30, 460),
    ("ESRI:54004", 25, 65, 60), ("ESRI:102003", -110, 44, 30),
    ("+proj=longlat +R=1737400", 20, -40, 0.002),
    ("+proj=longlat +a=3396190 +b=3376200", 77, 18, 0.001),
    ("+proj=eqc +lat_ts=10 +R=3396190", 137, 45, 20),
    ("+proj=stere +lat_0=-90 +R=1737400", 0, -65, 20),
    ("+proj=merc +lat_ts=41 +datum=WGS84", 30, 55, 30),
    ("+proj=tmerc +lon_0=12 +datum=WGS84 +units=ft", 12, 50, 10),
]  # fmt: skip
# Systems that a terrain and a photo of the eastern Alps may each be in.
ALPINE = ["EPSG:32633", "EPSG:25833", "EPSG:32632", "EPSG:4326", "EPSG:3857", "EPSG:3035"]
TYPES = ["uint8", "int16", "uint16", "int32", "uint32", "float32", "float32", "float64"]
COMPRESSIONS = ["NONE", "LZW", "DEFLATE", "ZSTD", "LERC", "LERC_DEFLATE", "LERC_ZSTD", "LZMA"]
FOREIGN = {
    "HFA": "img", "netCDF": "nc", "ENVI": "dat", "GSAG": "grd", "GSBG": "grd", "GS7BG": "grd",
    "SAGA": "sdat", "RST": "rst", "BT": "bt", "ERS": "ers", "HF2": "hf2", "GPKG": "gpkg",
    "PCIDSK": "pix", "RRASTER": "grd", "ISIS3": "cub", "ZMap": "dat", "JP2OpenJPEG": "jp2",
}  # fmt: skip
YES_NO = ["YES", "NO"]


@dataclass
class Case:
    data: gdal.Dataset
    driver: str
    name: str
    options: list[str] = field(default_factory=list)
    is_packed: bool = False
    # For a photo, the terrain that it is laid over.
    ground: gdal.Dataset | None = None


def transform(
    source: osr.SpatialReference, target: osr.SpatialReference, x: float, y: float
) -> list[float]:
    systems = [source.Clone(), target.Clone()]
    for system in systems:
        system.StripVertical()
        system.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return list(osr.CoordinateTransformation(*systems).TransformPoint(x, y)[:2])


def terrain(
    rng: Random,
    dtype: str,
    bands: int = 1,
    size: tuple[int, int] | None = None,
    place: tuple[str, float, float, float] | None = None,
) -> gdal.Dataset:
    width, height = size or (rng.randint(20, 300), rng.randint(20, 300))
    row, column = np.indices((height, width))
    low, high = (5, 250) if dtype == "uint8" else (10 if dtype[0] == "u" else -300, 3900)
    kind = gdal_array.NumericTypeCodeToGDALTypeCode(np.dtype(dtype))
    data = gdal.GetDriverByName("MEM").Create("", width, height, bands, kind)
    for band in range(bands):
        waves = 0.3 * np.sin(column / 17 + 6 * rng.random()) * np.cos(row / 23)
        shares = 0.5 + waves + 0.15 * np.sin(row / 5 + band)
        data.GetRasterBand(band + 1).WriteArray((low + (high - low) * shares).astype(dtype))
    name, longitude, latitude, cell = place or rng.choice(SYSTEMS)
    system = osr.SpatialReference()
    system.SetFromUserInput(name)
    system.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    x, y = transform(system.CloneGeogCS(), system, longitude, latitude)
    data.SetSpatialRef(system)
    data.SetGeoTransform([round(x / cell) * cell, cell, 0, round(y / cell) * cell, 0, -cell])
    return data


def add_voids(rng: Random, data: gdal.Dataset, ways: Sequence[str]) -> None:
    band, way = data.GetRasterBand(1), rng.choice(["none", *ways])
    values = band.ReadAsArray()
    void = np.zeros(values.shape, bool)
    void[: rng.randint(1, 18), : rng.randint(1, 18)] = void[10:14, 12:19] = True
    takes_alpha = data.RasterCount in (1, 3) and values.dtype in (np.uint8, np.uint16)
    if way == "value":
        marks = {"u": [0.0], "i": [-9999.0, -32768.0], "f": [-9999, np.nan, -3.4028234663852886e38]}
        band.SetNoDataValue(rng.choice(marks[values.dtype.kind]))
        band.WriteArray(np.where(void, band.GetNoDataValue(), values))
    elif way in ("inner", "outer"):
        gdal.SetConfigOption("GDAL_TIFF_INTERNAL_MASK", "YES" if way == "inner" else "NO")
        data.CreateMaskBand(gdal.GMF_PER_DATASET)
        band.GetMaskBand().WriteArray(np.where(void, 0, 255))
    elif way == "alpha" and takes_alpha:
        data.AddBand(band.DataType)
        alpha = data.GetRasterBand(data.RasterCount)
        alpha.SetColorInterpretation(gdal.GCI_AlphaBand)
        alpha.WriteArray(np.where(void, 0, np.iinfo(values.dtype).max))


def add_scale(rng: Random, data: gdal.Dataset) -> None:
    if rng.random() < 0.25:
        data.GetRasterBand(1).SetScale(rng.choice([0.1, 0.25, 2]))
        data.GetRasterBand(1).SetOffset(rng.choice([0, -100, 512.5]))


def some(rng: Random, **choices: Sequence[object]) -> list[str]:
    picked = {name: rng.choice(values) for name, values in choices.items()}
    return [f"{name}={value}" for name, value in picked.items() if value is not None]


def geotiff(rng: Random) -> Case:
    dtype, method = rng.choice(TYPES), rng.choice([*COMPRESSIONS, "PACKBITS"])
    data = terrain(rng, dtype, rng.choice([1, 1, 1, 2, 5]))
    add_voids(rng, data, ["value", "value", "inner", "outer", "alpha"])
    add_scale(rng, data)
    data.SetMetadataItem("AREA_OR_POINT", rng.choice(["Area", "Point"]))
    if rng.random() < 0.15:
        x, width, _, y, _, height = data.GetGeoTransform()
        data.SetGeoTransform([x, width, 0, y, 0, -height])
    # GDAL itself reads other values back from big-endian floats in LERC than it was given.
    orders = ["LITTLE"] if "LERC" in method and dtype[0] == "f" else ["LITTLE", "BIG"]
    options = some(
        rng, COMPRESS=[method], TILED=YES_NO, BLOCKXSIZE=[16, 64, 256], BLOCKYSIZE=[16, 48, 512],
        INTERLEAVE=["PIXEL", "BAND"], ENDIANNESS=orders, BIGTIFF=YES_NO, SPARSE_OK=YES_NO,
        PROFILE=[None, None, "GeoTIFF", "BASELINE"], TFW=[None, None, "YES"],
        GEOTIFF_VERSION=["1.0", "1.1"], GEOTIFF_KEYS_FLAVOR=[None, None, None, "ESRI_PE"],
    )  # fmt: skip
    bits = {"uint16": [12, 13], "uint32": [17, 20], "float32": [16]}.get(dtype)
    if bits and "LERC" not in method and rng.random() < 0.3:
        options += some(rng, NBITS=bits)
    elif method in ("LZW", "DEFLATE", "ZSTD"):
        options += some(rng, PREDICTOR=[1, 2, 3] if dtype[0] == "f" else [1, 2])
    return Case(data, "GTiff", "a.tif", options)


def cog(rng: Random) -> Case:
    data = terrain(rng, rng.choice(TYPES))
    add_voids(rng, data, ["value", "inner", "alpha"])
    add_scale(rng, data)
    options = some(rng, COMPRESS=COMPRESSIONS, BLOCKSIZE=[128, 512], PREDICTOR=YES_NO)
    return Case(data, "COG", "a.tif", options + some(rng, MAX_Z_ERROR=[0, 0.01, 1]))


def packed(rng: Random) -> Case:
    data = terrain(rng, "uint8", 3)
    codes = (data.GetRasterBand(1).ReadAsArray().astype(int) * 3001) + (32768 << 8)
    for band in range(3):
        data.GetRasterBand(band + 1).WriteArray(codes >> (16 - 8 * band) & 255)
    tiff = some(rng, COMPRESS=["WEBP", "DEFLATE", "LERC"], TILED=YES_NO, WEBP_LOSSLESS=["YES"])
    files = [("GTiff", "a.tif", tiff), ("PNG", "a.png", []), ("WEBP", "a.webp", ["LOSSLESS=YES"])]
    return Case(data, *rng.choice(files), is_packed=True)


def ascii_grid(rng: Random) -> Case:
    data = terrain(rng, rng.choice(TYPES))
    add_voids(rng, data, ["value"])
    add_scale(rng, data)
    options = some(rng, DECIMAL_PRECISION=[None, None, 2], SIGNIFICANT_DIGITS=[None, None, 9])
    return Case(data, "AAIGrid", "a.asc", options)


def binary_grid(rng: Random) -> Case:
    dtype = rng.choice(TYPES[:-1])
    data = terrain(rng, dtype, rng.choice([1, 1, 3]))
    add_voids(rng, data, ["value", "outer"])
    add_scale(rng, data)
    return Case(data, "EHdr", "a.flt" if dtype == "float32" and data.RasterCount == 1 else "a.bil")


def points(rng: Random) -> Case:
    data = terrain(rng, rng.choice(TYPES), size=(rng.randint(20, 90), rng.randint(20, 90)))
    options = some(rng, COLUMN_SEPARATOR=" ,;\t", ADD_HEADER_LINE=YES_NO)
    return Case(data, "XYZ", "a.xyz", options + some(rng, SIGNIFICANT_DIGITS=[None, 14]))


def png(rng: Random) -> Case:
    data = terrain(rng, rng.choice(["uint8", "uint16"]))
    add_voids(rng, data, ["value", "alpha", "outer"])
    data.GetRasterBand(1).SetScale(0.5)
    return Case(data, "PNG", "a.png", some(rng, WORLDFILE=YES_NO, ZLEVEL=[1, 6]))


def srtm(rng: Random) -> Case:
    data = terrain(rng, "int16", size=(1201, 1201))
    west, south, cell = rng.randint(-180, 179), rng.randint(-56, 59), 1 / 1200
    data.SetProjection("EPSG:4326")
    data.SetGeoTransform([west - cell / 2, cell, 0, south + 1 + cell / 2, 0, -cell])
    add_voids(rng, data, ["value"])
    name = f"{'NS'[south < 0]}{abs(south):02}{'EW'[west < 0]}{abs(west):03}.hgt"
    return Case(data, "SRTMHGT", name)


def foreign(rng: Random) -> Case:
    driver, ending = rng.choice(sorted(FOREIGN.items()))
    data = terrain(rng, "int16" if driver == "JP2OpenJPEG" else "float32")
    return Case(data, driver, f"a.{ending}")


def photo(rng: Random) -> Case:
    """A terrain of 40 x 40 samples, under the middle of a photo that may be turned."""

    def place(north_west_deg: float) -> tuple[str, float, float, float]:
        system = rng.choice(ALPINE)
        cell = 1e-4 if system == "EPSG:4326" else 10
        return (system, 13 - 1.4 * north_west_deg, 47 + north_west_deg, cell)

    ground = terrain(rng, "float32", size=(40, 40), place=place(0))
    bands = rng.choice([1, 3, 3, 4])
    data = terrain(rng, "uint8", bands, size=(220, 180), place=place(0.003))
    x, cell, _, y, _, _ = data.GetGeoTransform()
    sine = rng.choice([0, 0, 0.1, -0.15]) * cell
    data.SetGeoTransform([x, cell, sine, y, sine, -cell])
    add_voids(rng, data, ["inner", "outer", "alpha"])
    is_rgb = data.RasterCount == 3
    methods = ["LZW", "DEFLATE", "JPEG", *(["WEBP"] if is_rgb else [])]
    tiff = some(rng, COMPRESS=methods, TILED=YES_NO, ALPHA=["NO" if bands == 4 else None])
    if is_rgb and "COMPRESS=JPEG" in tiff and rng.random() < 0.5:
        tiff.append("PHOTOMETRIC=YCBCR")
    elif "COMPRESS=WEBP" not in tiff:
        tiff += some(rng, INTERLEAVE=["PIXEL", "BAND"], PHOTOMETRIC=[None, "MINISBLACK"])
    files = [("GTiff", "a.tif", tiff)] * 4
    if bands < 4:
        files += [("PNG", "a.png", ["WORLDFILE=YES"]), ("COG", "a.tif", ["COMPRESS=JPEG"])]
    if is_rgb and data.GetRasterBand(1).GetMaskFlags() == gdal.GMF_ALL_VALID:
        files += [("JPEG", "a.jpg", ["WORLDFILE=YES"])] * 2
    return Case(data, *rng.choice(files), ground=ground)


KINDS: list[Callable[[Random], Case]] = [
    *[geotiff] * 8,
    *[cog, ascii_grid, binary_grid, foreign, photo] * 2,
    *[packed, points, png, srtm],
]
