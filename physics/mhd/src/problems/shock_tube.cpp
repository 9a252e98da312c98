#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "problems/problems.hpp"

namespace lodestone::mhd::detail {
namespace {

int read_axis(const Section& keys) {
  const Index cells = keys.input().section("mesh").find<Index>("cells").value_or(Index{});
  const char* longest =
      cells.x >= std::max(cells.y, cells.z) ? "x" : (cells.y >= cells.z ? "y" : "z");
  return keys.choose<int>("axis", {{"x", 0}, {"y", 1}, {"z", 2}}, longest);
}

/// A TOML array with `first` on `axis` and the others following in cyclic order.
std::string turned(int axis, std::array<const char*, 3> from_axis) {
  std::rotate(from_axis.rbegin(), from_axis.rbegin() + axis, from_axis.rend());
  return fmt::format("[{}]", fmt::join(from_axis, ", "));
}

/// Brio and Wu's states are a default only as a whole, so that they never mix with a user's.
void add_defaults(const Section& keys, int axis) {
  Input input = keys.input();
  input.add_defaults(fmt::format("time.end = 0.1\nmesh.cells = {}\nmesh.boundary = {}",
                                 turned(axis, {"512", "1", "1"}),
                                 turned(axis, {"'outflow'", "'periodic'", "'periodic'"})));
  if (!keys.has("left") && !keys.has("right")) {
    input.add_defaults(fmt::format(R"(
      mhd.gamma = 2.0
      problem.left = {{ density = 1.0, pressure = 1.0, field = {} }}
      problem.right = {{ density = 0.125, pressure = 0.1, field = {} }}
    )",
                                   turned(axis, {"0.75", "1", "0"}),
                                   turned(axis, {"0.75", "-1", "0"})));
  }
}

Primitive read_side(const Section& keys) {
  return {keys.require<double>("density", positive), read_pressure(keys, "pressure", std::nullopt),
          keys.get("velocity", Vec3{}), read_field(keys, "field", {})};
}

class ShockTube final : public Problem {
 public:
  explicit ShockTube(const Section& keys)
      : keys_(keys), axis_(read_axis(keys)), interface_(keys.find<double>("interface")) {
    add_defaults(keys, axis_);
    left_ = read_side(keys.section("left"));
    right_ = read_side(keys.section("right"));
    if (left_.field[axis_] != right_.field[axis_]) {
      keys.section("right").reject("field",
                                   fmt::format("its {} component, along the tube, must equal that "
                                               "of problem.left.field, {}, or div B is not zero",
                                               "xyz"[axis_], left_.field[axis_]));
    }
  }

  void validate(const Mesh& mesh) const override {
    if (!mesh.active(axis_)) {
      keys_.reject("axis",
                   "the mesh has one cell along this axis; choose another or change mesh.cells");
    }
    if (interface_ && (*interface_ < mesh.lower[axis_] || *interface_ > mesh.upper[axis_])) {
      keys_.reject("interface", fmt::format("put it in the mesh, from {} to {}", mesh.lower[axis_],
                                            mesh.upper[axis_]));
    }
  }

  void initialize(const InitialState& initial) const override {
    const int axis = axis_;
    const double interface =
        interface_.value_or(0.5 * (initial.mesh().lower + initial.mesh().upper)[axis]);
    const Primitive left = left_;
    const Primitive right = right_;
    initial.set(KOKKOS_LAMBDA(Vec3 r) { return r[axis] < interface ? left : right; });
    initial.set_scalars(
        KOKKOS_LAMBDA(Vec3 r, int /*index*/) { return r[axis] < interface ? 1.0 : 0.0; });
  }

 private:
  Section keys_;
  int axis_;
  std::optional<double> interface_;
  Primitive left_;
  Primitive right_;
};

}  // namespace

void add_shock_tube(Problems& problems) { problems.add<ShockTube>("shock_tube"); }

}  // namespace lodestone::mhd::detail
