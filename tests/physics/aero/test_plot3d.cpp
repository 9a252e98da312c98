#include <fmt/format.h>

#include "aero_support.hpp"
#include "grid/plot3d.hpp"

namespace {

using lodestone::aero::detail::parse_plot3d;

TEST_CASE("Plot3D text gives its numbers back, and damage is refused or harmless", "[aero]") {
  test::Random random(9);
  for (int trial = 0; trial < 300; ++trial) {
    const lodestone::Index n{random.whole(3, 5), random.whole(2, 3), random.whole(3, 4)};
    std::string text =
        fmt::format("{}{} {} {}\r\n", trial % 2 == 0 ? "1\r\n\r" : "", n.x, n.y, n.z);
    std::vector<double> values(static_cast<std::size_t>(3) * n.x * n.y * n.z);
    for (double& value : values) {
      value = random.real(-1e3, 1e3);
      text += fmt::format("{}{}", value, std::array{" ", ",", "\t", "\r\n"}.at(random.whole(0, 3)));
    }
    const auto grid = parse_plot3d(text);
    REQUIRE(grid.points == n);
    const std::size_t count = grid.corners.size();
    const auto any = static_cast<std::size_t>(random.whole(0, static_cast<int>(count) - 1));
    REQUIRE(grid.corners[any] ==
            lodestone::Vec3{values[any], values[count + any], values[2 * count + any]});

    REQUIRE(test::message_of([&] {
              parse_plot3d(text.substr(0, text.size() / 2));
            }).starts_with("line"));
    text.at(random.whole(0, trial % 3 == 0 ? 12 : static_cast<int>(text.size()) - 1)) =
        static_cast<char>(random.whole(0, 255));
    std::size_t found = count;
    test::message_of([&] { found = parse_plot3d(text).corners.size(); });
    REQUIRE(found == count);
  }
}

}  // namespace
