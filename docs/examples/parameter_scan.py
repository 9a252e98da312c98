"""How fast an Alfvén wave decays, for several diffusivities. Each run has a folder in scan/."""

from pathlib import Path

import lodestone
import numpy as np

WAVE = {
    "problem.name": "circular_alfven_wave",
    "mesh": {"cells": [128, 1, 1], "upper": [1, 1, 1]},
    "time.end": 0.5,
    "diffusion.integrator": "rkl2",
    "output.interval": 0.1,
}

print("diffusivity  decay rate  theory")
for diffusivity in np.geomspace(0.005, 0.02, 3):
    folder = Path("scan") / f"{diffusivity:g}"
    case = {
        "diffusion.viscosity.coefficient": diffusivity,
        "diffusion.ohmic.coefficient": diffusivity,
        "output.directory": folder,
    }
    # With restart="auto", a scan that is started again takes up where it was stopped.
    lodestone.Simulation("mhd", WAVE, case, restart="auto", log=False).run()

    results = lodestone.open(folder)
    amplitude = results["mag_field_z"].std(["z", "y", "x"])
    slope = np.polyfit(results["time"], np.log(amplitude), 1)[0]
    print(f"{diffusivity:11g}  {-slope:10.4f}  {diffusivity * (2 * np.pi) ** 2:6.4f}")
