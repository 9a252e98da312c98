add_library(lodestone_solar STATIC
  src/ambipolar.cpp src/boundaries.cpp src/cleaning.cpp src/damping.cpp src/diagnostics.cpp
  src/diffusion.cpp src/driving/driven_field.cpp src/driving/driver.cpp src/driving/map_file.cpp
  src/driving/maps.cpp src/heating.cpp src/loss_curves.cpp src/observables/budget.cpp
  src/observables/continuum_images.cpp src/observables/observer.cpp src/observables/surface_maps.cpp
  src/observables/thin_image.cpp src/observables/views.cpp src/plane_transform.cpp
  src/potential_field.cpp src/potential_volume.cpp src/redistribution.cpp src/settings.cpp
  src/solver.cpp src/stage.cpp src/star.cpp src/start/from_file.cpp src/start/layers.cpp
  src/start/muram_snapshot.cpp src/start/spots.cpp src/start/start.cpp src/start/stratified.cpp
  src/stepper.cpp src/thin_losses.cpp src/time_step.cpp src/validity.cpp)
lodestone_configure(lodestone_solar)
target_include_directories(lodestone_solar PRIVATE include src)
target_link_libraries(lodestone_solar
  PUBLIC lodestone::core lodestone::eos lodestone::radiation PRIVATE fmt::fmt)
lodestone_export(solar ${CMAKE_CURRENT_SOURCE_DIR})
