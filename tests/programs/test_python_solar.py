"""lodestone.solar: maps for the bottom boundary, and snapshots for MURaM and RH."""

import shutil
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from python_support import NEEDS_PACKAGE, lodestone, script
from solar_support import NEEDS_REFERENCE, REFERENCE
from solar_tables import ATOMIC_MASS, ELEMENTS, GAUSS_PER_UNIT
from support import FIELDS, Run, contents

pytestmark = NEEDS_PACKAGE
BOX = ["mesh.cells=[6,5,40]", "mesh.upper=[0.75e8,0.5e8,2.16e8]", "output.maps=[]"]
DRIVEN = ["mesh.boundary=[periodic,periodic,[driven,open]]", "bottom.path=maps.h5"]
STATE = ["density", "internal_energy", *FIELDS[2:]]
IMAGE = np.arange(12.0).reshape(3, 4) - 3
SHARP = {
    "T_REC": "2011.02.15_00:00:00.000_TAI",
    "BUNIT": "Mx/cm^2",
    "CTYPE1": "CRLN-CEA",
    "CTYPE2": "CRLT-CEA",
    "CDELT": 0.03,
    "CUNIT": "degree",
    "CROTA2": 0.0,
    "RSUN_REF": 696e6,
    "DSUN_OBS": 152059830419.2,
}
SHARP_PIXEL = 364.425e5
ON_SKY = {"CTYPE1": "HPLN-TAN", "CTYPE2": "HPLT-TAN", "CDELT": 0.504042, "CUNIT": "arcsec"}
LATER = {"T_REC": "2011.02.15_00:12:00_TAI"}


@pytest.fixture(scope="module")
def sun(tmp_path_factory):
    """Three steps, with every component of the flow and the field varying along every axis."""
    folder = tmp_path_factory.mktemp("sun")
    series = {
        "plane": "slice.z=5e7,interval=1",
        "side": "slice.y=2e7",
        "line": "slice={y=2e7,z=5e7}",
        "gas": "slice.z=5e7,fields=['density']",
        "few": "fields=['density','temperature','velocity_z','mag_field_z']",
    }
    settings = [f"output.series.{name}={{{keys}}}" for name, keys in series.items()]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp()))
        field = "problem.field=[30,-20,10]"
        return Run(folder).go(*BOX, *settings, field, "time.end=3", app="solar")


@pytest.fixture
def small_slabs(monkeypatch):
    monkeypatch.setattr("lodestone.solar._box._SLAB_CELLS", 2 * 6 * 40)


def read(path="maps.h5"):
    with h5py.File(path) as file:
        return {name: item[()] for name, item in file.items()}


def write_fits(name, values=IMAGE, compressed=False, **changes):
    """With SHARP's keywords, bar `changes`. None drops one, and CDELT or CUNIT sets both axes."""
    fits = pytest.importorskip("astropy.io.fits")
    keys = SHARP | changes
    keys = {f"{key}{axis}": keys[key] for key in ("CDELT", "CUNIT") for axis in "12"} | keys
    image = fits.CompImageHDU(values) if compressed else fits.PrimaryHDU(values)
    image.header.update({key: value for key, value in keys.items() if value is not None})
    fits.HDUList([fits.PrimaryHDU(), image] if compressed else [image]).writeto(name)
    return name


def refused(message, function, *arguments, **options):
    before = contents(".")
    with pytest.raises(lodestone.InputError, match=message):
        function(*arguments, **options)
    assert contents(".") == before
    assert not list(Path().rglob(".*"))


def test_a_series_of_sharps_in_any_order():
    stamps = {"c": "2011.02.28_23:48:00_TAI", "a": "2011.03.01_00:00:00.500_TAI"}
    files = []
    for later, (name, stamp) in enumerate(stamps.items()):
        for size, segment in enumerate(["Bp", "Bt", "Br"], start=1):
            stored = (100 * (size * IMAGE + later)).astype(np.int32)
            keys = {"T_REC": stamp, "BSCALE": 0.01, "BZERO": 0.0, "BLANK": -(2**31)}
            files.append(write_fits(f"hmi.{name}_TAI.{segment}.fits", stored, True, **keys))
    size, end = lodestone.solar.maps_from_fits("maps.h5", sorted(files), pad=2)
    maps = read()
    assert set(maps) == {"time", "x", "y", "mag_field_x", "mag_field_y", "mag_field_z"}
    assert (list(maps["time"]), end) == ([0, 720.5], 720.5)
    assert size == pytest.approx((8 * SHARP_PIXEL, 7 * SHARP_PIXEL), rel=1e-6)
    assert maps["x"] == pytest.approx(np.arange(0.5, 8) * SHARP_PIXEL, rel=1e-6)
    assert maps["y"] == pytest.approx(np.arange(0.5, 7) * SHARP_PIXEL, rel=1e-6)
    for axis, factor, sign in zip("xyz", [1, 2, 3], [1, -1, 1], strict=True):
        expected = np.zeros((2, 7, 8))
        expected[:, 2:5, 2:6] = sign * np.array([factor * IMAGE, factor * IMAGE + 1])
        assert maps[f"mag_field_{axis}"] == pytest.approx(expected)


def test_components_given_apart_keep_their_signs_when_the_image_turns():
    files = {a: write_fits(f"{a}.fits", n * IMAGE, CROTA2=180.0) for n, a in enumerate("xyz", 1)}
    lodestone.solar.maps_from_fits("maps.h5", **files)
    for n, axis in enumerate("xyz", 1):
        assert np.array_equal(read()[f"mag_field_{axis}"], [n * np.rot90(IMAGE, 2)])


@pytest.mark.parametrize(
    ("keys", "pixel", "expected"),
    [
        (ON_SKY | {"CROTA2": 180.013}, (369.88, 369.88), np.rot90(IMAGE, 2)),
        (ON_SKY | {"DSUN_OBS": None, "RSUN_OBS": 944.1074}, (369.88, 369.88), IMAGE),
        (ON_SKY | {"CDELT": 1.400117e-4, "CUNIT": "deg"}, (369.88, 369.88), IMAGE),
        ({"RSUN_REF": 348e6, "CUNIT": "Degree", "BUNIT": "Gauss"}, (182.212, 182.212), IMAGE),
        ({"CUNIT": "km", "CDELT1": -50.0, "CDELT2": 70.0}, (50, 70), np.fliplr(IMAGE)),
        ({"CUNIT": "Mm", "CDELT2": -0.1, "BUNIT": "T"}, (30, 100), 1e4 * np.flipud(IMAGE)),
        ({"CUNIT": "Mm", "CDELT1": -0.1, "CROTA2": -179.9}, (100, 30), np.flipud(IMAGE)),
        ({"CUNIT": "Mm", "PC1_1": -1.0, "PC2_2": -1.0, "T_REC": None}, (30, 30), IMAGE[::-1, ::-1]),
    ],
)
def test_units_and_orientations(keys, pixel, expected):
    size, end = lodestone.solar.maps_from_fits("maps.h5", write_fits("a.fits", **keys))
    assert size == pytest.approx((4e5 * pixel[0], 3e5 * pixel[1]), rel=2e-5)
    assert end == 0
    assert set(read()) == {"time", "x", "y", "mag_field_z"}
    assert np.array_equal(read()["mag_field_z"], [expected])


@pytest.mark.parametrize(
    "stamps",
    [
        [{"T_OBS": "2011.02.15_00:01:30.0_TAI"}, {"T_OBS": "2011.02.15_00:00:00_TAI"}],
        [{"DATE-OBS": "2012-01-01T00:00:30.00Z"}, {"DATE-OBS": "2011-12-31T23:59:00"}],
        [{"DATE-OBS": "2012-01-01", "TIME-OBS": time} for time in ("10:01:30", "10:00:00")],
    ],
)
def test_other_keywords_of_time(stamps):
    files = [write_fits(f"{n}.fits", T_REC="MISSING", **keys) for n, keys in enumerate(stamps)]
    assert lodestone.solar.maps_from_fits("maps.h5", files).end == 90


@pytest.mark.parametrize("compressed", [False, True])
def test_blank_pixels_are_zero_and_counted(compressed):
    stored = np.where(IMAGE > 6, -32768, IMAGE).astype(np.int16)
    files = [
        write_fits("a.fits", stored, compressed, BLANK=-32768, BZERO=5.0),
        write_fits("b.fits", np.where(IMAGE < 0, np.nan, IMAGE), **LATER),
    ]
    with pytest.warns(RuntimeWarning, match="5 blank pixels in 2 of the files.* b.fits"):
        lodestone.solar.maps_from_fits("maps.h5", files)
    expected = [np.where(IMAGE > 6, 0, IMAGE + 5), np.maximum(IMAGE, 0)]
    assert np.array_equal(read()["mag_field_z"], expected)


@pytest.mark.parametrize(
    ("name", "keys", "message"),
    [
        ("b.fits", {"T_REC": SHARP["T_REC"]}, "b.fits and a.fits .* same time; leave one out"),
        ("b.fits", {"T_REC": None}, "b.fits has no readable time; set"),
        ("b.fits", {"T_REC": None, "DATE-OBS": "2011-02-15T01:00:00"}, "b.fits is timed in UTC"),
        ("b.Bp.fits", {"T_REC": SHARP["T_REC"]}, r"no file of B_y \(Bt\) .* all three"),
        ("b.fits", {"values": IMAGE.T}, "b.fits has 3 by 4 pixels .* crop"),
        ("b.fits", {"CDELT2": 0.031}, "b.fits has 4 by 3 pixels of 364.4 by 376.6 km"),
        ("b.fits", {"values": np.ones((2, 3, 4))}, "b.fits has no 2-D image"),
        ("b.fits", {"BUNIT": "m/s"}, "b.fits: BUNIT is 'm/s'; give only magnetograms"),
        ("b.fits", {"CUNIT2": "Sine Latitude"}, "b.fits: CUNIT2 is 'Sine Latitude'; give a local"),
        ("b.fits", {"CDELT1": None}, "b.fits: CDELT1 is missing"),
        ("b.fits", {"CROTA2": 7.0}, "b.fits: CROTA2 .* rotate it"),
        ("b.fits", ON_SKY | {"DSUN_OBS": None}, "b.fits: .* set DSUN_OBS"),
    ],
)
def test_magnetograms_that_are_refused(name, keys, message):
    files = [write_fits("a.fits"), write_fits(name, **LATER | keys)]
    refused(message, lodestone.solar.maps_from_fits, "maps.h5", files)


@pytest.mark.filterwarnings("ignore:File may have been truncated")
def test_only_a_whole_output_replaces_only_an_earlier_one(monkeypatch):
    convert = lodestone.solar.maps_from_fits
    convert("maps.h5", write_fits("a.Br.fits"))
    Path("cut.fits").write_bytes(Path(write_fits("b.fits", **LATER)).read_bytes()[:2900])
    refused("cannot read cut.fits.* whole FITS", convert, "maps.h5", ["a.Br.fits", "cut.fits"])
    refused("b.fits exists.* another output", convert, "b.fits", "b.fits")
    refused("cannot write in b.fits", convert, "b.fits/maps.h5", "b.fits")
    refused("cannot read none.fits", convert, "maps.h5", "none.fits")
    refused("no FITS file", convert, "maps.h5", Path().glob("*.fts"))
    refused("a.Br.fits is given as x", convert, "maps.h5", x="a.Br.fits")
    refused("pad=-1", convert, "maps.h5", "b.fits", pad=-1)
    convert("maps.h5", ["a.Br.fits", "b.fits"])
    assert list(read()["time"]) == [0, 720]
    monkeypatch.setitem(sys.modules, "astropy.io.fits", None)
    with pytest.raises(ImportError, match=r"needs astropy.*\[fits\]"):
        convert("maps.h5", "b.fits")


def test_a_magnetogram_becomes_the_first_layer(run):
    wave = 50 + 100 * np.sin(np.pi * np.arange(0.5, 8) / 4) * np.ones((6, 1))
    file = write_fits("a.fits", wave, CUNIT="km", CDELT=120.0)
    (x, y), _ = lodestone.solar.maps_from_fits("maps.h5", file)
    mesh = ["mesh.cells=[8,6,40]", f"mesh.upper=[{x},{y},2.16e8]", "output.maps=[]"]
    result = run(*mesh, *DRIVEN, "time.max_steps=1", app="solar")
    assert result.read(0)["mag_field_z"][0] == pytest.approx(wave, abs=0.01)


def test_slices_drive_another_run(sun, run):
    shutil.copytree(sun.path, "late", ignore=shutil.ignore_patterns("plane.00000.h5"))
    assert lodestone.solar.maps_from_run("late", "maps.h5") == ((0.75e8, 0.5e8), 2)
    maps, planes = read(), [sun.read(n, "plane") for n in (1, 2, 3)]
    assert list(maps.pop("time")) == [0, 1, 2]
    assert all(np.array_equal(maps.pop(axis), planes[0][axis]) for axis in "xy")
    assert set(maps) == {"density", "temperature", *FIELDS[2:]}
    for name, values in maps.items():
        assert np.array_equal(values, [plane[name][0] for plane in planes]), name
    lodestone.solar.maps_from_run("late", "maps.h5", fields=FIELDS[2:])
    assert run(*BOX, *DRIVEN, "time.end=2", app="solar").times()[-1] == 2


def test_the_electric_field_of_slices(sun):
    names = ["electric_field_x", "electric_field_y"]
    lodestone.solar.maps_from_run(sun.path, "maps.h5", fields=names)
    plane = sun.read(series="plane")
    v, b = (np.stack([plane[name][0] for name in FIELDS[n : n + 3]], -1) for n in (2, 5))
    volts_per_metre = -np.cross(v / 100, b / 1e4)
    assert set(read()) == {"time", "x", "y", *names}
    for n, name in enumerate(names):
        assert read()[name][-1] == pytest.approx(volts_per_metre[..., n] / 100, rel=1e-9, abs=0)


def test_series_that_are_refused(sun):
    arguments = (lodestone.solar.maps_from_run, sun.path, "maps.h5")
    for series in ("snapshot", "side", "line"):
        refused(f"'{series}' .* not a slice across z; .* slice.z", *arguments, series)
    refused("no series 'flat'; it has", *arguments, "flat")
    refused("'gas' .* lacks temperature; run again", *arguments, "gas", "temperature")
    refused("lacks velocity_z, mag_field_y,", *arguments, "gas", ["electric_field_x"])
    refused("cannot hold 'pressure'; choose among", *arguments, fields=["pressure"])
    refused("gives no field", *arguments, fields=[])
    shutil.copytree(sun.path, "changed")
    with h5py.File("changed/plane.00002.h5", "r+") as file:
        del file["temperature"]
    refused("file 2 .* no finite temperature", arguments[0], "changed", "maps.h5")


@pytest.mark.usefixtures("small_slabs")
def test_muram_files_hold_the_snapshot_and_start_a_run(sun, run):
    lodestone.solar.export_muram(sun.files()[-1], "muram")
    snapshot = sun.read()
    assert list(np.loadtxt("muram/Header.000003")) == [40, 6, 5, 5.4e6, 1.25e7, 1e7, 3, 0, 6e6]
    primitives = ["density", "velocity_z", "velocity_x", "velocity_y", "internal_energy"]
    primitives += ["mag_field_z", "mag_field_x", "mag_field_y"]
    files = {f"result_prim_{n}": name for n, name in enumerate(primitives)}
    files |= {"eosT": "temperature", "eosP": "pressure", "eosne": "electron_density"}
    files |= {"tau": "optical_depth", "Qtot": "radiative_heating"}
    assert set(contents("muram")) == {f"{stem}.000003" for stem in [*files, "Header"]}
    for stem, name in files.items():
        zxy = np.fromfile(f"muram/{stem}.000003", "<f4").reshape((40, 6, 5), order="F")
        unit = GAUSS_PER_UNIT if "mag" in name else 1
        assert unit * zxy == pytest.approx(snapshot[name].swapaxes(1, 2), rel=2e-7, abs=0), name
    start = ["problem={name='muram_snapshot',path='muram'}", "time.max_steps=1"]
    again = run(*start, "output.maps=[]", app="solar").read(0)
    for name in [*STATE, "x", "y", "z"]:
        assert again[name] == pytest.approx(snapshot[name], rel=1e-6, abs=0), name


def test_muram_files_of_a_vertical_slice_and_refusals(sun, run):
    export = lodestone.solar.export_muram
    export(sun.files("side")[0], "muram", step=1200)
    assert list(np.loadtxt("muram/Header.001200")[:6]) == [40, 6, 1, 5.4e6, 1.25e7, 1e7]
    refused("Header.001200 exists; choose another", export, sun.files()[0], "muram", 1200)
    refused("step=-1", export, sun.files()[0], "muram", -1)
    refused("few.00000.h5 lacks velocity_x, .* output.fields", export, sun.files("few")[0], "muram")
    refused("plane.00000.h5 has only one layer", export, sun.files("plane")[0], "muram")
    refused("is not a file; name one", export, sun.path, "muram")
    blast = run("problem.name=blast", "mesh.cells=[8,8,8]", "time.max_steps=1")
    refused("does not carry a solar input", export, blast.files()[0], "muram")


@NEEDS_REFERENCE
def test_murams_own_snapshot_comes_back(run):
    """A corner of it, to be quick."""
    Path("corner").mkdir()
    Path("corner/Header.000000").write_text("192 6 5 32e5 96e5 96e5 0 0 0")
    names = [f"result_prim_{n}.000000" for n in range(8)]
    for name in names:
        whole = np.fromfile(REFERENCE / "snapshot_3d" / name, "<f4").reshape(64, 64, 192)
        whole[:5, :6].tofile(f"corner/{name}")
    start = ["problem={name='muram_snapshot',path='corner'}", "corona.enabled=true"]
    result = run(*start, "time.max_steps=1", "output.maps=[]", app="solar")
    lodestone.solar.export_muram(result.files()[0], "back")
    assert list(np.loadtxt("back/Header.000000")[:8]) == [192, 6, 5, 32e5, 96e5, 96e5, 0, 0]
    for name in names:
        assert contents("back")[name] == contents("corner")[name], name


def hydrogen_per_cubic_metre(density, metallicity=0):
    masses = [10 ** (abundance - 12) * mass for abundance, mass, _ in ELEMENTS]
    return 1e6 * density / (ATOMIC_MASS * (sum(masses[:2]) + 10**metallicity * sum(masses[2:])))


@pytest.mark.usefixtures("small_slabs")
@pytest.mark.parametrize(
    ("options", "stride", "layers"),
    [({}, 1, range(39, -1, -1)), ({"stride": 2, "heights": (1e8, 2e8)}, 2, range(36, 18, -1))],
)
def test_an_atmosphere_for_rh_as_netcdf_reads_it(sun, options, stride, layers):
    lodestone.solar.export_rh(sun.files(), "rh.h5", **options)
    snapshots = [sun.read(0), sun.read(1)]

    def columns(name):
        return np.array([s[name].T[::stride, ::stride, layers] for s in snapshots])

    expected = {f"B_{axis}": columns(f"mag_field_{axis}") / 1e4 for axis in "xyz"}
    expected |= {axis: snapshots[0][axis][::stride] / 100 for axis in "xy"}
    expected |= {
        "z": np.array([snapshots[0]["z"][layers] / 100] * 2),
        "temperature": columns("temperature"),
        "velocity_z": columns("velocity_z") / 100,
        "electron_density": columns("electron_density") * 1e6,
        "hydrogen_populations": hydrogen_per_cubic_metre(columns("density"))[:, None],
        "snapshot_number": np.array([0, 3]),
    }
    with pytest.importorskip("netCDF4").Dataset("rh.h5") as file:
        for name, values in expected.items():
            assert np.array(file[name][:]) == pytest.approx(values, rel=5e-5, abs=0), name
        dimensions = ("snapshot_number", "nhydr", "x", "y", "depth")
        assert file["hydrogen_populations"].dimensions == dimensions
        sizes = (file.nt, file.nhydr, file.nx, file.ny, file.nz)
        assert sizes == expected["hydrogen_populations"].shape
        assert (file.has_B, file["B_x"].units) == (1, "T")


def test_an_atmosphere_rich_in_metals_without_a_field_and_refusals(sun):
    export = lodestone.solar.export_rh
    shutil.copy(sun.files("few")[0], "rich.h5")
    with h5py.File("rich.h5", "r+") as file:
        lines = [line for line in file.attrs["input"].splitlines() if "metallicity" not in line]
        file.attrs["input"] = "\n".join([*lines, "eos.saha.metallicity = 0.5"])
        density = file["density"][()].T[:, :, ::-1]
    export("rich.h5", "rh.h5")
    with h5py.File("rh.h5") as file:
        assert file.attrs["has_B"] == 0
        assert not {"B_z", "electron_density"} & set(file)
        expected = hydrogen_per_cubic_metre(density, 0.5)
        assert file["hydrogen_populations"][0, 0] == pytest.approx(expected, rel=2e-4)
    refused("rich.h5 exists", export, "rich.h5", "rich.h5")
    refused("rich.h5 lacks electron_density", export, [sun.files()[0], "rich.h5"], "rh.h5")
    refused("side.00000.h5 has other cells", export, ["rich.h5", *sun.files("side")], "rh.h5")
    refused("fewer than two layers.* in cm", export, "rich.h5", "rh.h5", heights=(1, 2))
    refused("stride=0", export, "rich.h5", "rh.h5", stride=0)
    refused("no snapshot is given", export, [], "rh.h5")


def test_it_needs_neither_the_compiled_module_nor_astropy(sun):
    script(f"""
        import sys
        sys.modules["lodestone._core"] = sys.modules["astropy"] = sys.modules["mpi4py"] = None
        lodestone.solar.export_rh({str(sun.files()[0])!r}, "rh.h5")
    """)
    assert Path("rh.h5").exists()
