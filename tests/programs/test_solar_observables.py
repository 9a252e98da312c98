"""Images of the continuum, of the emission measure and through an instrument's response."""

from pathlib import Path

import numpy as np
import pytest
from solar_support import SMALL_BOX, WEIGHTLESS, centres, integral, start_from
from solar_tables import BOLTZMANN, PLANCK, saha
from support import LONG, launch

LIGHT = 2.99792458e10
# Neckel and Labs (1994), table I: I(mu) / I(1) in rising powers of mu.
NECKEL_LABS = {
    492.905: [0.20924, 1.30798, -1.20411, 1.21505, -0.67196, 0.14381],
    519.930: [0.23695, 1.29927, -1.28034, 1.37760, -0.85054, 0.21706],
}
PAIRS = 0.595 * 6e23**2  # n_e n_H over the square of the density


@pytest.fixture
def still(run):
    return lambda *arguments, **options: run(*arguments, "time.end=0", app="solar", **options)


def image(result, name, field=None):
    return result.read(series=name)[field or name].squeeze()


@pytest.mark.parametrize(("wavelength", "mu"), [(400, 1), (1600, 0.3)])
def test_isothermal_gas_shines_as_planck_says(still, wavelength, mu):
    start = start_from((4, 4, 4), (1e8,) * 3, **saha(2e-7, 6000.0))
    result = still(*start, f"continuum.a={{wavelength={wavelength},mu={mu}}}")
    cm = 1e-7 * wavelength
    exact = 2 * PLANCK * LIGHT**2 / cm**5 / np.expm1(PLANCK * LIGHT / (cm * BOLTZMANN * 6000))
    assert image(result, "a") == pytest.approx(exact, rel=2e-3)


def test_a_slanted_ray_sees_the_source_where_its_depth_is_one(still):
    """The formal solution, from the optical depth and the temperature of the snapshot."""
    z = centres((1, 1, 200))[2]
    gas = saha(4e-7 * np.exp(-4 * z), 5000 + 3000 * (1 - z) ** 3)
    result = still(
        *start_from((1, 1, 200), (1e8,) * 3, **gas), "continuum.a={wavelength=500,mu=0.4}"
    )
    depth, temperature = (result.read()[name].ravel() for name in ("optical_depth", "temperature"))
    source = (
        2
        * PLANCK
        * LIGHT**2
        / 5e-5**5
        / np.expm1(PLANCK * LIGHT / (5e-5 * BOLTZMANN * temperature))
    )
    assert image(result, "a") == pytest.approx(integral(source, np.exp(-depth / 0.4)), rel=3e-3)


@pytest.mark.parametrize("ranks", [1, 4])
def test_a_bright_patch_shifts_with_the_view_through_the_periodic_sides(still, ranks):
    """It lies on an opaque floor, 4e7 under the top of a clear atmosphere."""
    cells, upper = (24, 16, 24), (1.2e8, 8e7, 6e7)
    x, y, z = centres(cells, upper)
    patch = np.exp(-((x - 1e8) ** 2 + (y - 4e7) ** 2) / 1e7**2)
    gas = saha(np.where(z < 2e7, 1e-4, 1e-12), np.where(z < 2.5e7, 8000 + 500 * patch, 5000))
    views = [
        "continuum.a={wavelength=630,mu=0.6}",
        "continuum.b={wavelength=630,mu=0.8,azimuth=-90}",
    ]
    result = still(*start_from(cells, upper, **gas), *views, ranks=ranks)
    for name, expected in [
        ("a", (1e8 + 4e7 * 4 / 3 - 1.2e8, 4e7)),
        ("b", (1e8, 4e7 - 4e7 * 3 / 4)),
    ]:
        light = result.read(series=name)
        row, column = np.unravel_index(light[name].argmax(), cells[1::-1])
        assert (light["x"][column], light["y"][row]) == pytest.approx(expected, abs=5e6)


@LONG
def test_the_limb_darkens_as_the_suns_does(run):
    mus = [1, 0.8, 0.6, 0.4, 0.3]
    views = [f"continuum.mu{n}={{wavelength=500,mu={mu}}}" for n, mu in enumerate(mus)]
    box = ["mesh={cells=[24,24,60],upper=[3e8,3e8,2.16e8]}", "radiation.opacity=four_bin"]
    result = run(*box, *views, "time.end=1440", "output.fields=[]", app="solar", threads=2)
    images = [[result.read(-k, f"mu{n}")[f"mu{n}"] for k in range(1, 5)] for n in range(len(mus))]
    means = np.mean(images, axis=(1, 2, 3, 4))
    blue, red = (np.polyval(terms[::-1], mus) for terms in NECKEL_LABS.values())
    errors = means / means[0] / (blue + (red - blue) * (500 - 492.905) / (519.930 - 492.905)) - 1
    print("\nlimb darkening:", errors.round(3))
    assert np.abs(errors).max() < 0.05


def test_the_vertical_image_is_the_usual_one(still):
    result = still(*SMALL_BOX, "problem.arcade=100", "continuum.a.wavelength=500", ranks=2)
    assert image(result, "a") == pytest.approx(image(result, "intensity", "intensity_500nm"), 1e-9)


def corona(cells, upper):
    """ln T rises by 1 over the height, at one density that varies along x."""
    x, _, z = centres(cells, upper)
    density = 1e-15 * (1 + x / upper[0])
    start = start_from(cells, upper, **saha(density, 1e6 * np.exp(z / upper[2])))
    return [*start, *WEIGHTLESS, "mesh.boundary=[periodic,periodic,closed]"]


@pytest.mark.parametrize("ranks", [1, 4])
def test_the_emission_measure_is_shared_out_by_temperature(still, ranks):
    """The bins are finer than the cells."""
    cells, upper = (6, 4, 8), (1e9, 2e9, 4e9)
    views = ["emission_measure.top={first=5.9,last=6.5,step=0.02}"]
    views += [f"emission_measure.side_{axis}={{axis='{axis}'}}" for axis in "xy"]
    result = still(*corona(cells, upper), *views, ranks=ranks)
    pairs = PAIRS * (1e-15 * (1 + centres(cells)[0])) ** 2
    for name in ["top_610", "top_612", "top_630"]:
        exact = pairs[0] * 4e9 * 0.02 * np.log(10)
        assert image(result, "top", name) == pytest.approx(exact, rel=2e-3)
    assert not image(result, "top", "top_590").any()
    for axis, name in [(2, "side_x"), (1, "side_y")]:
        maps = result.read(series=name)
        total = sum(values for key, values in maps.items() if key.startswith(name))
        assert total == pytest.approx(pairs.mean(axis, keepdims=True) * upper[2 - axis], rel=1e-9)


@pytest.mark.parametrize(
    ("table", "column"),
    [
        ("1e5 0\n5e5 2.5e-25\n4e6 1.6e-23\n", "response"),
        ("AIA;;\r\nlog T;a94;A171\r\n5,0;1;1e-26\r\n7,0;1;1e-22\r\n", "A171"),
        ("log T (K);94;171;193\n5;1;1e-26;1\n7;1;1e-22;1\n", "171"),
    ],
)
def test_an_image_through_a_response(still, table, column):
    """The response is 1e-36 T², and the cells at the two ends lack a slope on one side."""
    Path("response.csv").write_text(table)
    view = f"euv.a171={{response='response.csv',column='{column}'}}"
    result = still(*corona((2, 2, 64), (1e9, 1e9, 4e9)), view)
    exact = PAIRS * (1e-15 * np.array([1.25, 1.75])) ** 2 * 1e-24 * 4e9 * np.expm1(2) / 2
    assert image(result, "a171")[0] == pytest.approx(exact, rel=3e-3)


def test_the_hot_interior_is_no_corona(still):
    deep = ["mesh={cells=[2,2,60],upper=[1e8,1e8,6e8]}", "bottom.pressure=1e9"]
    result = still(*deep, "emission_measure.a={first=4.3}")
    assert result.read()["temperature"].max() > 2.5e4
    assert not any(values.any() for key, values in result.read(series="a").items() if "a_" in key)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("continuum.a={wavelength=5e-5}", "continuum.a.wavelength"),
        ("continuum.a={wavelength=500,mu=60}", "continuum.a.mu"),
        ("continuum.intensity={wavelength=500}", "unlike any field or series"),
        ("emission_measure.171={axis='x'}", "beginning with a letter"),
        ("emission_measure.a={first=1e5}", "emission_measure.a.first"),
        ("euv.a={response='negative.txt'}", "negative.txt:2"),
        ("euv.a={response='channels.csv'}", "none is headed response"),
        ("euv.a={response='channels.csv',column='A172'}", "none is headed A172"),
        ("euv.a={response='negative.txt',column='A172'}", "no column is headed A172"),
    ],
)
def test_bad_views_are_refused(setting, message):
    Path("negative.txt").write_text("1e5 1e-25\n1e6 -1e-25\n")
    Path("channels.csv").write_text("T,A94,A171\n1e5,1,2\n1e6,1,2\n")
    assert message in launch(*SMALL_BOX, setting, "--check", app="solar", status=2)
