"""Hydrodynamics, the schemes, and curved and stretched meshes, against exact solutions."""

import numpy as np
import pytest
from support import ROOT, read_csv
from test_accuracy import error_after_one_period
from verify_support import (
    FIFTH,
    HYDRO,
    INPUTS,
    ball,
    ball_centres,
    bessel,
    coordinates,
    drift,
    integrate,
    order_of,
    plot_profile,
    record,
    relative,
    spherical_bessel_1,
    start_from,
)

SCHEMES = {
    "Roe": ["mhd.riemann=roe", *FIFTH],
    "MP5": ["mhd.reconstruction=mp5", "time.integrator=rk3"],
    "UCT-HLLD": ["mhd.emf=uct_hlld", *FIFTH],
    "isothermal": ["mhd.eos=isothermal", *FIFTH],
    "stretched": ["mesh.stretch={x=2,y=1.5}", "mesh.focus={x=1.5,y=0.75}", *FIFTH],
}


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("wave", ["fast", "alfven", "slow"])
def test_oblique_waves(run, scheme, wave):
    settings = ["problem.name=linear_wave", f"problem.wave={wave}", *SCHEMES[scheme]]
    order, error = order_of(
        f"{wave} wave, {scheme}",
        [32, 64],
        lambda n: error_after_one_period(run, [n, n // 2, 1], *settings),
    )
    assert order > 1.9
    assert error < 0.02


@pytest.mark.parametrize("scheme", ["Roe", "MP5"])
def test_brio_wu(run, scheme):
    reference = read_csv(ROOT / "tests/data/brio_wu.csv")["density"].reshape(512, -1).mean(axis=1)
    data, usual = (run(*settings).read() for settings in (SCHEMES[scheme], FIFTH))
    record(f"Brio-Wu, {scheme}", error=(error := relative(data["density"].ravel(), reference)))
    plot_profile(f"Brio-Wu, {scheme}", data["x"], data["density"], reference)
    assert error < 1.1 * relative(usual["density"].ravel(), reference)


@pytest.mark.parametrize("eos", ["ideal", "isothermal"])
def test_sound_and_scalars_ride_on_a_flow(run, eos):
    speed = np.sqrt(5 / 3) if eos == "ideal" else 1
    k = 2 * np.pi * np.array([1 / 3, 2 / 3])
    velocity = [*(1e-7 * speed * k / np.hypot(*k)), 0]
    settings = [
        "problem={name='plane_wave',velocity=[1,0.5,0]}",
        "problem.sine.density=1e-7",
        f"problem.sine.velocity={list(map(float, velocity))}",
        *([f"problem.sine.pressure={1e-7 * speed**2}"] if eos == "ideal" else []),
        HYDRO,
        f"mhd.eos={eos}",
        "mhd.scalars=12",
        "time.end=0.5",
        *FIFTH,
    ]
    results = {n: run(*settings, f"mesh.cells=[{n},{n // 2},1]") for n in (32, 64)}

    def error(n, name, exact):
        data = results[n].read()
        x, y, _ = coordinates(data)
        values = exact(k[0] * (x - 0.5) + k[1] * (y - 0.25))
        return relative(data[name], values, values.mean())

    def sound(phase):
        return 1 + 1e-7 * np.sin(phase - 0.5 * speed * np.hypot(*k))

    def marker(phase):
        return 0.5 + 0.5 * np.sin(phase + 11)

    assert order_of(f"sound, {eos}", [32, 64], lambda n: error(n, "density", sound))[0] > 2.9
    assert order_of(f"scalar, {eos}", [32, 64], lambda n: error(n, "scalar_11", marker))[0] > 2.9
    assert drift(results[64].history()["scalar_11_mass"]) < 1e-13
    assert not any("field" in name for name in results[64].read(series="checkpoint"))


def sod_density(xi):
    """Toro's values for the star region."""
    sound = np.sqrt(1.4)
    fan = (5 / 6 - xi / (6 * sound)) ** 5
    edges = [xi < -sound, xi < -0.070273, xi < 0.927453, xi < 1.752156]
    return np.select(edges, [1, fan, 0.426319, 0.265574], 0.125)


@pytest.mark.parametrize("riemann", ["hllc", "roe"])
def test_sod(run, riemann):
    def error(n):
        data = run(INPUTS / "sod.toml", f"mesh.cells=[{n},1,1]", f"mhd.riemann={riemann}").read()
        assert data["scalar_0"].min() > -1e-12
        assert data["scalar_0"].max() < 1 + 1e-12
        marked = np.interp(0.5, data["scalar_0"].ravel()[::-1].round(9), data["x"][::-1])
        assert abs(marked - 0.68549) < 1.5 / n
        return relative(data["density"].ravel(), sod_density((data["x"] - 0.5) / 0.2))

    order, last = order_of(f"Sod, {riemann}", [128, 512], error)
    assert order > 0.75
    assert last < 0.003


def sedov_density(radius, time, dimensions):
    """For unit energy and density, and gamma = 1.4. The constants are Kamm and Timmes's."""
    constant = {1: 1.077486, 2: 0.984074, 3: 0.851072}[dimensions]
    shock = (time**2 / constant) ** (1 / (dimensions + 2))

    def slope(x, values):
        f, g, h = values
        matrix = [[g, f - x, 0], [f - x, 0, 1 / g], [0, -1.4 * (f - x) / g, (f - x) / h]]
        return np.linalg.solve(
            matrix, [(1 - dimensions) * g * f / x, dimensions * f / 2, dimensions]
        )

    points = np.linspace(1, 0.3, 700)
    inside = integrate(slope, [2 / 2.4, 6, 2 / 2.4], points)[:, 1]
    return shock, np.interp(radius / shock, points[::-1], inside[::-1], left=0, right=1)


def sedov_error(run, geometry, mesh, dimensions, blob):
    """The mean error of the density, once the shock is seen to stand in its place."""
    result = run(
        f"problem={{name='sedov',centre=[0,0,0],radius={blob}}}",
        f"mesh={{geometry='{geometry}',{mesh}}}",
        "time.end=0.5",
    )
    data = result.read()
    x, y, z = (values * (np.ptp(values) > 0) for values in coordinates(data))
    radius = np.hypot(x, {"cartesian": y, "cylindrical": z, "spherical": 0}[geometry])
    shock, exact = sedov_density(radius, 0.5, dimensions)
    miss = radius[data["density"] > 2].max() / shock - 1
    error = relative(data["density"][radius < 1.1 * shock], exact[radius < 1.1 * shock])
    name = f"Sedov, {geometry}, {data['density'].shape}"
    record(name, radius_error=miss, error=error)
    plot_profile(name, radius, data["density"], exact)
    assert abs(miss) < 2.5 / len(data["x"])
    assert drift(result.history()["total_energy"]) < 1e-12
    return error


WALL = "['reflecting','outflow']"


@pytest.mark.parametrize("geometry", ["cartesian", "cylindrical", "spherical"])
def test_sedov_converges_along_the_radius(run, geometry):
    dimensions = {"cartesian": 1, "cylindrical": 2, "spherical": 3}[geometry]
    ends = f",boundary=[{WALL},'periodic','periodic']" if geometry == "cartesian" else ""

    def error(n):
        blob = 2.5 / n if dimensions == 1 else 0.02  # a plane blast never forgets its width
        return sedov_error(run, geometry, f"cells=[{n},1,1]{ends}", dimensions, blob)

    assert order_of(f"Sedov, {geometry}", [128, 1024], error)[0] > 0.8


@pytest.mark.parametrize(
    ("geometry", "mesh", "dimensions"),
    [
        ("cartesian", f"cells=[64,64,1],boundary=[{WALL},{WALL},'periodic']", 2),
        (
            "cylindrical",
            f"cells=[64,1,64],lower=[0,0,0],boundary=[['axis','outflow'],'periodic',{WALL}]",
            3,
        ),
        ("spherical", "cells=[64,4,1],stretch.x=1.5", 3),
    ],
    ids=["cartesian", "cylindrical", "spherical"],
)
def test_sedov_stays_round(run, geometry, mesh, dimensions):
    radial = "spherical" if dimensions == 3 else "cylindrical"
    along_radius = sedov_error(run, radial, "cells=[64,1,1]", dimensions, 0.05)
    assert sedov_error(run, geometry, mesh, dimensions, 0.05) < 1.1 * along_radius


@pytest.mark.parametrize("geometry", ["cylindrical", "spherical"])
def test_sound_sloshes_through_the_axis(run, geometry):
    k = 1.8411838 if geometry == "cylindrical" else 2.0815760

    def error(n):
        r, angle, _ = ball_centres(geometry, [n, 2 * n, 1])
        radial = bessel(1, k * r) if geometry == "cylindrical" else spherical_bessel_1(k * r)
        mode = 1e-6 * radial * np.cos(angle)
        start = start_from(r.shape, density=1 + mode)
        data = run(*start, *ball(geometry, HYDRO, "mhd.eos=isothermal", "time.end=0.4")).read()
        return relative(r * (data["density"] - 1), r * mode * np.cos(0.4 * k))

    order, last = order_of(f"dipole sound, {geometry}", [16, 32], error)
    assert order > 1.8
    assert last < 0.003


@pytest.mark.parametrize("geometry", ["cylindrical", "spherical"])
@pytest.mark.parametrize("emf", ["contact", "uct_hlld"])
def test_a_uniform_field_across_the_axis_holds_still(run, geometry, emf):
    mesh = {
        "cylindrical": "cells=[{0},{1},1],boundary=[['axis','fixed'],'periodic','periodic']",
        "spherical": "cells=[{2},{0},{1}],lower=[1,0,0],upper=[2,3.1416,6.2832],"
        "boundary=['fixed','axis','periodic']",
    }[geometry]

    def error(n):
        result = run(
            "problem={name='blast',pressure=1,inner_pressure=1,field=[0.6,0.3,0.5]}",
            f"mesh.geometry={geometry}",
            "mesh={" + mesh.format(n, 2 * n, n // 2) + "}",
            f"mhd.emf={emf}",
            "time.end=0.1",
            *FIFTH,
        )
        assert result.history()["max_div_b"].max() < 1e-11
        r, angle, _ = coordinates(data := result.read())
        speed = np.linalg.norm([data[f"velocity_{axis}"] for axis in "xyz"], axis=0)
        return np.average(speed, weights=r if geometry == "cylindrical" else r**2 * np.sin(angle))

    sizes = [16, 32] if geometry == "cylindrical" else [8, 16]
    order, last = order_of(f"uniform field, {geometry}, {emf}", sizes, error)
    assert order > 1.7
    assert last < 0.001


@pytest.mark.parametrize("geometry", ["cylindrical", "spherical"])
def test_a_closed_curved_mesh_conserves(run, geometry):
    random = np.random.default_rng(3)
    shape = (8, 8, 8)
    names = ["density", "pressure", "velocity_x", "velocity_y", "velocity_z", "scalar_0"]
    start = start_from(shape, **{name: random.uniform(1, 2, shape) for name in names})
    history = run(
        *start,
        *ball(geometry, HYDRO, "mhd.scalars=1", "mesh.stretch.x=0.5", "frame.rotation=0.7"),
        "diffusion={viscosity.coefficient=1e-3,conduction.coefficient=1e-3}",
        "time={end=1,max_steps=200}",
    ).history()
    drifts = {name: drift(history[name]) for name in ("mass", "scalar_0_mass", "angular_momentum")}
    drifts["energy"] = drift(history["total_energy"] + history["potential_energy"])
    record(f"conservation, {geometry}", **drifts)
    assert max(drifts.values()) < 1e-13


@pytest.mark.parametrize("emf", ["contact", "uct_hlld"])
def test_a_field_loop_crosses_the_axis(run, emf):
    result = run(
        "problem={name='field_loop',velocity=[1,0,0],centre=[-0.3,0,0],radius=0.4}",
        *ball("cylindrical", "mesh.cells=[24,48,1]", f"mhd.emf={emf}", "time.end=0.6"),
        "mesh.boundary=[['axis','fixed'],'periodic','periodic']",
        "time.cfl=0.45",
    )
    data, history = result.read(), result.history()
    r, angle, _ = coordinates(data)
    weight = r * (data["mag_field_x"] ** 2 + data["mag_field_y"] ** 2)
    centre = (weight * r * np.cos(angle)).sum() / weight.sum()
    kept = history["magnetic_energy"][-1] / history["magnetic_energy"][0]
    record(
        f"loop through the axis, {emf}",
        centre=centre,
        energy_kept=kept,
        div_b=history["max_div_b"].max(),
    )
    assert abs(centre - 0.3) < 0.02
    assert 0.7 < kept < 1
    assert history["max_div_b"].max() < 1e-14
