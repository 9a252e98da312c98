"""Records what the checks measure, and with LODESTONE_FIGURES set, lists and plots it there."""

import os
import re
from pathlib import Path

import h5py
import numpy as np
from support import ROOT

INPUTS = ROOT / "apps/mhd/inputs"
FOLDER = os.environ.get("LODESTONE_FIGURES")
HYDRO = "mhd.magnetic=false"
FIFTH = ["mhd.reconstruction=wenoz", "time.integrator=rk3"]


def record(name, **figures):
    line = f"{name}: " + ", ".join(f"{key} {value:.3g}" for key, value in figures.items())
    print(f"\n{line}")
    if FOLDER:
        Path(FOLDER).mkdir(parents=True, exist_ok=True)
        with open(Path(FOLDER) / "figures.txt", "a") as file:
            print(line, file=file)


def plot(name, draw):
    if FOLDER:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(5.5, 4), layout="constrained")
        draw(figure.add_subplot(title=name))
        figure.savefig(Path(FOLDER) / (re.sub(r"\W+", "_", name) + ".png"))


def plot_profile(name, x, ours, exact):
    def draw(axes):
        order = np.argsort(np.ravel(x))
        axes.plot(np.ravel(x), np.ravel(ours), ".", markersize=3, label="Lodestone")
        axes.plot(np.ravel(x)[order], np.ravel(exact)[order], "k", linewidth=0.8, label="exact")
        axes.legend()

    plot(name + ", profile", draw)


def order_of(name, sizes, error_at):
    """The order between the two finest sizes, and the last error."""
    errors = np.array([error_at(size) for size in sizes])
    order = np.log(errors[-2] / errors[-1]) / np.log(sizes[-1] / sizes[-2])
    record(name, size=sizes[-1], error=errors[-1], order=order)

    def draw(axes):
        axes.loglog(sizes, errors, "o-", label=f"order {order:.2f}")
        axes.loglog(sizes, errors[-1] * (sizes[-1] / np.array(sizes)) ** 2, "k:", label="order 2")
        axes.set(xlabel="resolution", ylabel="error")
        axes.legend()

    plot(name, draw)
    return order, errors[-1]


def relative(ours, exact, background=0):
    return np.abs(ours - exact).mean() / np.abs(exact - background).mean()


def drift(column):
    return np.abs(column / column[0] - 1).max()


def coordinates(data):
    return np.meshgrid(data["z"], data["y"], data["x"], indexing="ij")[::-1]


def centres(cells, lower, upper):
    axes = [
        a + (np.arange(n) + 0.5) * (b - a) / n for n, a, b in zip(cells, lower, upper, strict=True)
    ]
    return coordinates(dict(zip("xyz", axes, strict=True)))


def start_from(shape, **given):
    """Settings that start from uniform gas at rest without a field, bar what is given."""
    values = {"density": 1, "pressure": 1} | {f"velocity_{axis}": 0 for axis in "xyz"} | given
    with h5py.File("start.h5", "w") as file:
        for name, value in ({f"face_field_{axis}": 0 for axis in "xyz"} | values).items():
            longer = [name == f"face_field_{axis}" for axis in "zyx"]
            file[name] = np.zeros(np.add(shape, longer)) + value
    return ["problem.name=from_file", "problem.path=start.h5", f"mesh.cells={list(shape[::-1])}"]


def integrate(slope, value, points):
    """The classical Runge-Kutta method."""
    values = [np.array(value)]
    for x, step in zip(points[:-1], np.diff(points), strict=True):
        a = slope(x, values[-1])
        b = slope(x + step / 2, values[-1] + step / 2 * a)
        c = slope(x + step / 2, values[-1] + step / 2 * b)
        d = slope(x + step, values[-1] + step * c)
        values.append(values[-1] + step / 6 * (a + 2 * b + 2 * c + d))
    return np.array(values)


def bessel(order, x):
    angles = (np.arange(64) + 0.5) * np.pi / 64
    return np.cos(order * angles - x[..., None] * np.sin(angles)).mean(axis=-1)


def spherical_bessel_1(x):
    return np.sin(x) / x**2 - np.cos(x) / x


def ball(geometry, *more):
    """A mesh out to a wall at radius 1."""
    if geometry == "cylindrical":
        shape = "upper=[1,6.2832,1],boundary=[['axis','reflecting'],'periodic','periodic']"
    else:
        shape = "upper=[1,3.1416,6.2832],boundary=[['axis','reflecting'],'axis','periodic']"
    return [f"mesh={{geometry='{geometry}',{shape}}}", *more]


def ball_centres(geometry, cells):
    upper = [1, 2 * np.pi, 1] if geometry == "cylindrical" else [1, np.pi, 2 * np.pi]
    return centres(cells, [0, 0, 0], upper)
