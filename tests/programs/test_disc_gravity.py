"""Self-gravity in shearing boxes, slabs and spherical meshes, and that of dust."""

import numpy as np
import pytest
from disc_support import COLD, amplitude_of, assert_same_on_ranks_and_restart, box, dust, particles
from support import launch
from verify_support import coordinates, record

OPEN = "boundary=['outflow','outflow','periodic']"
SLAB = ["gravity.self=slab", "mesh.boundary=[shearing,periodic,outflow]"]


def test_a_sheared_wave_has_its_potential_and_its_pull_across_the_ends(run):
    """The ends have slid by 1.5 · 2 · 0.9, so this wave is periodic across them."""
    k = np.array([np.pi * (1 + 1.5 * 0.9), np.pi, 2 * np.pi])
    ripple = f"1 + 1e-3*cos({k[0]}*x + {k[1]}*y + {k[2]}*z)"
    cold = [
        *COLD,
        "eos.isothermal.sound_speed=1e-3",
        "gravity.self=periodic",
        "frame.slid_time=0.9",
    ]
    result = run(
        *box((64, 32, 32), (2, 2, 1), *cold),
        f"problem={{density='{ripple}',velocity=[0,'-1.5*x',0]}}",
        "time.end=1e-3",
    )
    phase = np.tensordot(k, coordinates(result.read(0)), 1)
    size = 4e-3 * np.pi / (k @ k)
    assert np.allclose(
        result.read(0)["potential"], -size * np.cos(phase), rtol=0, atol=0.005 * size
    )
    assert np.allclose(
        result.read()["velocity_x"] / 1e-3,
        -size * k[0] * np.sin(phase),
        rtol=0,
        atol=0.025 * size * k[0],
    )


@pytest.mark.parametrize("more", [[], ["mesh={stretch.z=3.0,focus.z=0.0}"]])
def test_a_rippled_slab_has_the_potential_of_one_in_empty_space(run, more):
    """The density is 1 + cos(pi x)/2 out to |z| = 1, with nothing beyond."""
    slab = box((32, 4, 48), (2, 2, 2), *COLD, *SLAB, "problem.density='1 + 0.5*cos(pi*x)'", *more)
    data = run(*slab, "time.end=0").read()
    x, _, z = coordinates(data)
    ripple = -2 / np.pi * np.cos(np.pi * x) * (1 - np.exp(-np.pi) * np.cosh(np.pi * z))
    error = np.abs(data["potential"] - 2 * np.pi * (1 + z**2) - ripple).max()
    record("slab's potential", error=error)
    assert error < 3 * np.diff(data["z"]).max() ** 2


def test_a_slab_changes_no_bit_on_other_ranks(run):
    slab = box(
        (10, 12, 8),
        (4, 2, 2),
        *SLAB,
        "problem={density='1 + 0.3*noise()',velocity=[0,'-1.5*x',0]}",
        "time.end=1",
    )
    assert_same_on_ranks_and_restart(run, slab)


def plummer(*centre):
    square = " + ".join(f"(cart_{axis} - {at})^2" for axis, at in zip("xyz", centre, strict=True))
    return f"max(1 - ({square})/0.09, 0)^2"


def potential_of_ball(distance):
    """Of the density (1 - r²/a²)² within a = 0.3."""
    s = np.minimum(distance / 0.3, 1)
    inside = s**3 / 3 - 2 * s**5 / 5 + s**7 / 7
    return -4 * np.pi * (0.027 * inside / distance + 0.09 * (1 - s**2) ** 3 / 6)


@pytest.mark.parametrize(
    ("mesh", "centres", "ranks"),
    [
        (
            "cells=[40,24,96],lower=[0.4,1.1,0],upper=[1.7,'pi - 1.1','2*pi']," + OPEN,
            [(1, 0.1, 0.05)],
            2,
        ),
        (
            "cells=[32,24,48],lower=[0.4,1.1,0],upper=[1.7,'pi - 1.1','pi'],stretch.x=3.0," + OPEN,
            [(0, 1, 0), (0, -1, 0)],
            1,
        ),
        (
            "cells=[48,48,1],upper=[1,'pi','2*pi'],boundary=[['axis','outflow'],'axis','periodic']",
            [(0, 0, 0.4)],
            1,
        ),
        (
            "cells=[64,1,1],upper=[1,'pi','2*pi'],boundary=[['axis','outflow'],'axis','periodic']",
            [(0, 0, 0)],
            1,
        ),
    ],
)
def test_a_ball_in_a_spherical_mesh_has_its_exact_potential(run, mesh, centres, ranks):
    density = "1e-9 + " + " + ".join(plummer(*centre) for centre in centres)
    result = run(
        f"mesh={{geometry='spherical',{mesh}}}",
        f"problem={{name='formula',density='{density}'}}",
        *COLD,
        "gravity.self=isolated",
        "time.end=0",
        ranks=ranks,
    )
    data = result.read()
    r, theta, phi = coordinates(data)
    place = r * np.array([np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)])
    exact = sum(
        potential_of_ball(np.linalg.norm(place.T - centre, axis=-1).T) for centre in centres
    )
    error = np.abs(data["potential"] / exact - 1).max()
    record(
        "ball in a spherical mesh",
        error=error,
        iterations=result.history()["gravity_iterations"][-1],
    )
    assert error < 0.015


def test_free_dust_collapses_at_the_rate_of_its_own_gravity_and_pulls_the_gas(run):
    """Cold dust of density 1 grows as cosh(sqrt(4 pi G) t), in gas too thin to count."""
    grains = dust(stopping_time=1e30, mass_ratio="1e6*(1 + 1e-4*cos(2*pi*x))")
    result = run(
        "problem={name='formula',density=1e-6}",
        "mesh.cells=[64,1,1]",
        *COLD,
        "eos.isothermal.sound_speed=1e-3",
        "gravity.self=periodic",
        grains,
        "time={end=0.5,max_dt=0.005}",
    )
    data, rate = result.read(), np.sqrt(4 * np.pi)
    growth = amplitude_of(data["grains_density"].ravel(), 2 * np.pi * data["x"]).real / 1e-4
    assert growth == pytest.approx(np.cosh(rate * 0.5), rel=0.01)
    speeds = particles(result)["velocity_x"]
    assert np.allclose(data["velocity_x"].ravel(), speeds, rtol=0, atol=0.01 * speeds.max())


def test_the_first_step_already_follows_the_collapse_of_dense_dust(run):
    grains = dust(stopping_time=1e9, per_cell=4, mass_ratio=1000)
    gas = ["problem={name='formula',density=1e-3}", *COLD, "eos.isothermal.sound_speed=0.01"]
    result = run(*gas, "mesh.cells=[32,1,1]", "gravity.self=periodic", grains, "time.end=0.5")
    assert result.history()["dt"].max() < 0.5 / np.sqrt(4 * np.pi)


@pytest.mark.parametrize("more", ["feedback=false", "where='x > 0.8'"])
def test_isolated_gravity_goes_on_without_any_weight_of_dust(run, more):
    result = run(
        "problem={name='formula',velocity=[2,0,0]}",
        "mesh={cells=[8,8,8],boundary='outflow'}",
        "gravity={self='isolated',constant=0.01}",
        dust(stopping_time=0.01),
        "particles.grains." + more,
        "time.end=0.3",
    )
    assert result.history()["mass"][-1] == pytest.approx(1, rel=0.02)


def test_a_moving_clump_of_dust_does_not_brake_itself(run):
    clump = dust(
        stopping_time=1e30,
        mass_ratio=1e6,
        where="hypot(x - 0.5, y - 0.5) < 0.1",
        velocity=[2, 1, 0],
    )
    history = run(
        "problem={name='formula',density=1e-6}",
        "mesh.cells=[24,24,1]",
        *COLD,
        "gravity.self=periodic",
        clump,
        "time.end=0.3",
    ).history()
    assert history["grains_momentum_x"][-1] == pytest.approx(
        history["grains_momentum_x"][0], rel=1e-5
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["gravity.self=slab"], "a slab needs"),
        ([*box((8, 8, 8), (1, 1, 1), "time.end=1"), "gravity.self=isolated"], 'choose "slab"'),
        (
            [
                *box((8, 8, 8), (1, 1, 1), "time.end=1"),
                *SLAB,
                "mesh.lower=[-1,-1,0]",
                "mesh.boundary=[shearing,periodic,reflecting]",
            ],
            "beyond the midplane",
        ),
        (["problem.name=disc", "gravity.self=isolated"], '"spherical" with'),
        (
            [
                "problem.name=disc",
                "mesh={geometry='spherical',cells=[8,8,8],upper=[2,1.8,4]}",
                "gravity.self=isolated",
            ],
            "a whole number of times",
        ),
    ],
)
def test_a_mesh_that_does_not_suit_is_refused(settings, message):
    assert message in launch(*settings, status=2)
