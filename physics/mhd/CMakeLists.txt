add_library(lodestone_mhd STATIC)
lodestone_add_unit(lodestone_mhd setup
  src/axis_table.cpp src/builtin_modules.cpp src/diagnostics.cpp src/doubts.cpp src/faults.cpp
  src/refusals.cpp src/settings.cpp src/solver.cpp src/start.cpp src/stepper.cpp src/workspace.cpp
  src/problems/from_file.cpp
  src/boundaries/axis.cpp src/boundaries/boundaries.cpp src/boundaries/shear.cpp
  src/boundaries/strips.cpp src/boundaries/walls.cpp)
lodestone_add_unit(lodestone_mhd problems
  src/problems/equilibria.cpp src/problems/instabilities.cpp
  src/problems/orszag_tang.cpp
  src/problems/problems.cpp src/problems/round_problems.cpp src/problems/shock_tube.cpp
  src/problems/waves.cpp)
lodestone_add_unit(lodestone_mhd tuned src/scheme/sweep_tuned.cpp)
lodestone_add_unit(lodestone_mhd special src/scheme/sweep_special.cpp src/terms/plane_sweep.cpp)
lodestone_add_unit(lodestone_mhd scheme
  src/scheme/dense_shocks.cpp src/scheme/ideal_flow.cpp src/scheme/level_fluxes.cpp
  src/scheme/positivity.cpp src/scheme/level_heat.cpp
  src/scheme/strong_field.cpp src/scheme/sweep_any.cpp src/scheme/time_step.cpp
  src/scheme/upwind_emfs.cpp)
lodestone_add_unit(lodestone_mhd terms
  src/terms/diffusion.cpp src/terms/diffusion_settings.cpp src/terms/diffusive_fluxes.cpp
  src/terms/driving.cpp src/terms/floors.cpp src/terms/gravity.cpp src/terms/hydrostatic_balance.cpp
  src/terms/iterative_poisson.cpp src/terms/fourier_poisson.cpp src/terms/spherical_harmonics.cpp
  src/terms/resistive_emfs.cpp src/terms/rotation.cpp src/terms/scalars.cpp
  src/terms/self_gravity.cpp src/terms/sources.cpp src/terms/super_steps.cpp
  src/terms/temperature_range.cpp src/terms/terms.cpp src/terms/thin_cooling.cpp)
lodestone_add_unit(lodestone_mhd formulas
  src/flow_fields.cpp src/boundaries/wall_edges.cpp
  src/formulas/boundary.cpp src/formulas/modules.cpp src/formulas/problem.cpp src/formulas/source.cpp
  src/formulas/source_limit.cpp src/formulas/vocabulary.cpp
  src/terms/changing_gravity.cpp src/terms/formula_sources.cpp src/terms/mesh_sums.cpp
  src/terms/resets.cpp src/terms/source_emfs.cpp)
lodestone_add_unit(lodestone_mhd discs
  src/discs/bodies.cpp src/discs/body_settings.cpp src/discs/local_gas.cpp src/discs/modules.cpp
  src/discs/orbit_settings.cpp src/discs/orbital_advection.cpp src/discs/ring_shift.cpp
  src/terms/body_forces.cpp src/terms/relaxation.cpp)
lodestone_add_unit(lodestone_mhd particles
  src/particles/density.cpp src/particles/drag.cpp src/particles/dust_gravity.cpp
  src/particles/forecast.cpp
  src/particles/mover.cpp src/particles/orbits.cpp src/particles/pushing.cpp src/particles/seeding.cpp
  src/particles/particle_settings.cpp src/particles/tracers.cpp)
lodestone_configure(lodestone_mhd)
target_include_directories(lodestone_mhd PRIVATE include src)
target_link_libraries(lodestone_mhd PUBLIC lodestone::core lodestone::eos PRIVATE fmt::fmt)
lodestone_export(mhd ${CMAKE_CURRENT_SOURCE_DIR})
