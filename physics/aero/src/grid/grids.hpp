#pragma once

#include "lodestone/aero/modules.hpp"

namespace lodestone::aero::detail {

std::unique_ptr<Grid> make_sphere_cone(const Section& keys);
std::unique_ptr<Grid> make_plate(const Section& keys);
std::unique_ptr<Grid> make_box(const Section& keys);
std::unique_ptr<Grid> make_plot3d(const Section& keys);

/// Makes the default boundaries a body at the lower end of z, in a stream that leaves along x.
void add_body_defaults(const Section& keys, const std::string& upstream, const std::string& around);

}  // namespace lodestone::aero::detail
