"""Formulas for the start, for numbers and for output, and what happens when they are wrong."""

import re

import numpy as np
import pytest
from formula_support import case, centres
from numpy.testing import assert_allclose
from support import ROOT, assert_identical, launch

TAU = 2 * np.pi


def test_the_start_is_what_the_formulas_say(run):
    text = """
        constants = { radius = 0.3, inside = "(x - 0.5)^2 + y^2 < radius^2" }
        problem.density = "1 + 0.4*sin(2*pi*x)"
        problem.pressure = "where(inside, 10, 0.1)"
        problem.velocity = ["-y", "x", 2]
        problem.field = [0, 0, "cos(2*pi*x)"]
        problem.vector_potential = [0, 0, "cos(2*pi*y)/(2*pi)"]
        problem.scalars = ["inside", 0.25]
    """
    result = run(case(text, (12, 16, 1)))
    data = result.read()
    x, y, _ = centres(data)
    inside = (x - 0.5) ** 2 + y**2 < 0.09
    exact = {
        "density": 1 + 0.4 * np.sin(TAU * x),
        "pressure": np.where(inside, 10, 0.1),
        "velocity_x": -y,
        "velocity_y": x,
        "velocity_z": 2,
        "mag_field_x": -np.sin(TAU * y) * np.sinc(1 / 16),
        "mag_field_z": np.cos(TAU * x),
        "scalar_0": inside,
        "scalar_1": 0.25,
    }
    for name, values in exact.items():
        assert_allclose(data[name], values, atol=2e-14, err_msg=name)
    assert result.history()["max_div_b"][0] < 1e-13


@pytest.mark.parametrize("geometry", ["cylindrical", "spherical"])
def test_a_curved_mesh_knows_cartesian_coordinates(run, geometry):
    text = f"""
        mesh.geometry = "{geometry}"
        mesh.lower = [1, 0.5, 0]
        mesh.upper = [2, 1.5, 1]
        mesh.boundary = "outflow"
        problem.velocity = ["cart_x", "cart_y", "cart_z"]
        problem.density = "r_sph + theta + phi + r_cyl"
    """
    path = case(text, (4, 4, 4))
    data = run(path).read()
    x, y, z = centres(data)
    radius, phi, height = (
        (x, y, z) if geometry == "cylindrical" else (x * np.sin(y), z, x * np.cos(y))
    )
    assert_allclose(data["velocity_x"], radius * np.cos(phi), atol=1e-14)
    assert_allclose(data["velocity_y"], radius * np.sin(phi), atol=1e-14)
    assert_allclose(data["velocity_z"], height, atol=1e-14)
    assert_allclose(
        data["density"], np.hypot(radius, height) + np.arctan2(radius, height) + phi + radius
    )
    assert "write r for that, or cart_x" in launch(path, "problem.pressure=x", "--check")


def test_noise_is_white_and_the_same_on_any_ranks(run):
    text = """
        problem.velocity = ["noise()", "noise()", "noise(7)"]
        problem.density = "2 + noise(7)"
        problem.vector_potential = ["noise()", "noise()", "noise()"]
    """
    path = case(text, (20, 18, 14))
    result = run(path)
    data = result.read()
    assert_identical(data, run(path, ranks=3).read())
    assert result.history()["max_div_b"][0] < 1e-11
    u, v, w = (data[f"velocity_{axis}"] for axis in "xyz")
    assert_allclose(w, data["density"] - 2, atol=1e-15)
    assert abs(u.mean()) < 0.03
    assert abs(u.var() - 1 / 3) < 0.02
    assert 0.99 < np.abs(u).max() <= 1
    for other in (v, w, *(np.roll(u, 1, axis) for axis in range(3))):
        assert abs(np.corrcoef(u.ravel(), other.ravel())[0, 1]) < 0.05


def test_any_number_may_be_a_formula_of_constants():
    settings = ["constants.n=8", "mesh.cells=[2*n, max(n, 4), 1]", "mesh.upper=[2*pi,1,1]"]
    report = launch(*settings, "mhd.gamma=7/5", "--check")
    for line in ("mesh.cells = [16, 8, 1]", f"mesh.upper = [{TAU}, 1, 1]", "mhd.gamma = 1.4"):
        assert line in report
    assert "comes to [2.5, 1, 1]" in launch("mesh.cells=[5/2,1,1]", status=2)
    assert "did you mean constants.n?" in launch(*settings, "constants.m=4", status=2)


def test_a_restart_sees_a_changed_constant(run):
    text = """
        constants = { amplitude = 0.1, power = 1 }
        problem.density = "1 + amplitude*sin(2*pi*x) + 0.01*noise()"
        source.heat = { module = "formula", heating = "power*density" }
    """
    path = case(text, end=0.1)
    whole = run(path)
    part = run(path, "time.max_steps=4")
    assert (
        "problem.density"
        in part.go(path, "constants.amplitude=0.2", "--restart", "auto", status=2).log
    )
    assert "name the input file" in part.go("constants.power=2", "--restart", "auto", status=2).log
    assert_identical(part.go("--restart", "auto").read(), whole.read())
    assert (
        "source.heat.heating"
        in part.go(path, "constants.power=2", "time.end=0.2", "--restart", "auto").log
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            'problem.density = "1 + sin(2*pi*xx"',
            r"toml:4: problem.density.*character 14: unknown name 'xx'",
        ),
        ('problem.pressure = "sqrt(0.5 - x)"', r"toml:4: problem.pressure.* in cell \(16, 0, 0\)"),
        ('problem.field = ["x", 0, 0]', "toml:4: problem.field.*has a divergence"),
        ('problem.velocity = ["x", 0]', "toml:4: problem.velocity.*a list of 3"),
        ('source.a = { module = "formula", heating = "densty" }', "did you mean density"),
        (
            'source.a = { module = "formula", heating = "log(x - 0.03)" }',
            r"source.a.heating.*NaN in cell \(0, 0, 0\)",
        ),
        ('source.a.heating = "density"', "source.a.module: required"),
        ('diffusion.viscosity.coefficient = "x - 0.5"', "viscosity.coefficient.*keep it positive"),
        ('boundary.a = { module = "formula", density = 2 }', "name a in mesh.boundary"),
        ('output.column.mass.formula = "density"', "toml:4.*rename the table"),
        ('output.derived.density.formula = "1"', "toml:4.*is taken"),
        ('sum.density.formula = "1"\nreset.a.module = "formula"', "toml:4.*means nothing else"),
    ],
)
def test_a_mistake_is_refused_before_the_first_step(run, text, message):
    result = run(case(text, end=1), status=2)
    assert re.search(message, result.log), result.log
    assert not result.files()


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_later_nan_names_its_formula_and_cell(run, ranks):
    force = "where(0.9 < x < 0.93, sqrt(0.02 - t), 0)"
    text = f'source.a = {{ module = "formula", force = [0, "{force}", 0] }}'
    log = run(case(text, end=1), status=1, ranks=ranks).log
    assert re.search(
        r"toml:4: source.a.force: in element 2, .* gives NaN in cell \(29, 0, 0\)", log
    )


def test_a_nan_in_the_output_is_a_warning(run):
    result = run(case('output.derived.root.formula = "sqrt(x - 0.03)"'))
    assert re.search(r"warning: .*output.derived.root.formula.* in cell \(0, 0, 0\)", result.log)
    assert np.isnan(result.read()["root"]).sum() == 1


@pytest.mark.parametrize(
    "mesh", [[], ["refinement.region.a={lower=[0,0,0],upper=[0.4,0.4,1],level=1}"]]
)
def test_columns_and_derived_fields(run, mesh):
    text = """
        problem.density = "1 + x + 2*y"
        output.derived.tilt.formula = "density - 1 + time"
        output.column.total.formula = "tilt"
        output.column.average = { formula = "2*density", reduce = "mean" }
        output.column.low = { formula = "y - dy/2", reduce = "least" }
        output.column.high = { formula = "x + dx/2", reduce = "greatest" }
        output.column.again.formula = "density"
        output.column.clock = { formula = "t", reduce = "mean" }
        mesh.upper = [1, 1, 3]
    """
    result = run(case(text, (32, 32, 1), 0.01), *mesh, ranks=2)
    first, history = result.read(0), result.history()
    x, y, _ = centres(first)
    assert_allclose(first["tilt"], x + 2 * y, atol=1e-14)
    assert_allclose(result.read()["tilt"], result.read()["density"] - 0.99, atol=1e-14)
    assert_allclose(
        [history[name][0] for name in ("total", "average", "low", "high")],
        [4.5, 5, 0, 1],
        atol=1e-13,
    )
    assert_allclose(history["again"], history["mass"], rtol=1e-14)
    assert_allclose(history["clock"], history["time"], rtol=1e-13)


@pytest.mark.parametrize(
    ("app", "sample", "field"),
    [
        ("solar", ["quiet_sun.toml", "mesh.cells=[12,1,96]"], "density"),
        ("cloud", ["moist_bubble.toml", "mesh.cells=[12,1,20]"], "velocity_z"),
        ("seismic", ["site_response.toml"], "velocity_x"),
        ("aero", ["sphere_cone.toml", "mesh.cells=[12,1,12]"], "density"),
    ],
)
def test_columns_and_fields_work_in_every_program(run, app, sample, field):
    settings = [
        f"output.derived.twice.formula=2*{field}",
        "output.derived.place.formula=x",
        f"output.fields=[{field},twice,place]",
        "output.column.peak={formula='twice',reduce='greatest'}",
        "time.max_steps=2",
    ]
    result = run(ROOT / f"apps/{app}/inputs" / sample[0], *sample[1:], *settings, app=app)
    data = result.read()
    assert_allclose(data["twice"], 2 * data[field], rtol=1e-7)
    assert_allclose(result.history()["peak"][-1], data["twice"].max(), rtol=1e-7)
    if app == "aero":  # the grid bends round the body, so x changes along both of its axes
        assert np.ptp(data["place"], axis=0).min() > 0
    else:
        assert_allclose(data["place"], centres(data)[0], rtol=1e-7)


FLOW_FIELDS = ["velocity_divergence", "mach_number", "plasma_beta", "sound_speed"] + [
    f"{name}_{axis}" for name in ("vorticity", "current") for axis in "xyz"
]


@pytest.mark.parametrize("precision", [64, 32])
def test_built_in_fields_after_a_step(run, precision):
    fields = [*FLOW_FIELDS, "density", "pressure"] + [
        f"{v}_{a}" for v in ("velocity", "mag_field") for a in "xyz"
    ]
    settings = ["problem.name=orszag_tang_3d", "mesh.cells=[12,12,12]", "time.max_steps=2"]
    data = run(*settings, f"mhd.precision={precision}", f"output.fields={fields}", ranks=2).read()

    def slope(name, axis):
        return 6 * (np.roll(data[name], -1, 2 - axis) - np.roll(data[name], 1, 2 - axis))

    for curl, vector in (("vorticity", "velocity"), ("current", "mag_field")):
        for axis in range(3):
            a, b = (axis + 1) % 3, (axis + 2) % 3
            exact = slope(f"{vector}_{'xyz'[b]}", a) - slope(f"{vector}_{'xyz'[a]}", b)
            assert_allclose(data[f"{curl}_{'xyz'[axis]}"], exact, atol=1e-12)
    assert_allclose(
        data["velocity_divergence"],
        sum(slope(f"velocity_{a}", n) for n, a in enumerate("xyz")),
        atol=1e-12,
    )
    speed, field = (sum(data[f"{v}_{a}"] ** 2 for a in "xyz") for v in ("velocity", "mag_field"))
    assert_allclose(data["sound_speed"] ** 2, 5 / 3 * data["pressure"] / data["density"])
    assert_allclose(data["mach_number"], np.sqrt(speed) / data["sound_speed"])
    assert_allclose(data["plasma_beta"], 2 * data["pressure"] / field)


def test_derivatives_on_a_stretched_sphere(run):
    """Rigid rotation with even expansion, and the field of an even current along the axis."""
    text = """
        mesh.geometry = "spherical"
        mesh.upper = [1, "pi", 1]
        mesh.lower = [0.2, 0, 0]
        mesh.stretch.x = 3
        mesh.boundary = ["fixed", "axis", "periodic"]
        problem.velocity = ["r", 0, "r_cyl"]
        problem.field = [0, 0, "3*r_cyl"]
    """
    data = run(case(text, (8, 32, 1)), f"output.fields={FLOW_FIELDS}").read()
    theta = centres(data)[1]
    assert_allclose(data["velocity_divergence"], 3, atol=1e-12)
    for name, size in (("vorticity", 2), ("current", 6)):
        assert_allclose(data[f"{name}_x"], size * np.cos(theta), atol=1e-3 * size)
        assert_allclose(data[f"{name}_y"], -size * np.sin(theta), atol=1e-12)


def test_a_formula_moves_the_refinement(run):
    text = """
        mesh.block = [8, 1, 1]
        refinement = { levels = 1, interval = 1, patience = 1, margin = 0 }
        criterion.spot = { module = "formula", formula = "abs(x - 0.19 - t) < 0.02" }
        output.derived.fineness.formula = "level"
    """
    result = run(case(text, (64, 1, 1), 0.5))
    for index, block in ((0, 1), (-1, 5)):
        assert list(result.read(index)["fineness"].ravel()[::8]) == [n == block for n in range(8)]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["problem.density=where(r < R, 10, 1)"], "both spellings would be constants.r"),
        (
            [
                "problem.density=1 + r",
                "mesh={geometry='cylindrical',boundary=[[axis,outflow],periodic,periodic]}",
            ],
            "both a variable and constants.r",
        ),
        (["problem.density=if(x > r, 1, 2)"], "did you mean where"),
        (["problem.density=r + np.exp(x)"], "a name has no dot"),
        (["mesh={upper=[2*r,1,1]}"], "put its formulas in quotes"),
        (["source.cold.heating=-r"], 'give one of .*"formula"'),
        (["output.derived.step.formula=r"], "name of this table is taken"),
    ],
)
def test_habits_from_elsewhere_are_refused(run, settings, message):
    assert re.search(message, run(case("constants.R = 0.5"), *settings, status=2).log)


def test_theta_in_a_cloud_is_the_potential_temperature(run):
    small = ["mesh.cells=[8,8,20]", "time.end=0", "output.derived.same.formula=theta"]
    data = run(*small, app="cloud").read()
    assert np.array_equal(data["same"], data["potential_temperature"])
