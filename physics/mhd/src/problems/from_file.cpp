#include "diagnostics.hpp"
#include "problems/problems.hpp"

namespace lodestone::mhd {

void InitialState::load(const std::filesystem::path& file) const {
  for (int field = 0; field < detail::state_count; ++field) {
    domain_->load(file, detail::primitive_name(field), sampling_.primitives, field);
  }
  domain_->fill_ghosts(sampling_.primitives);
}

namespace detail {
namespace {

class FromFile final : public Problem {
 public:
  explicit FromFile(const Section& keys) : keys_(keys), path_(keys.require<std::string>("path")) {}

  void validate(const Mesh& mesh) const override {
    try {
      for (int field = 0; field < state_count; ++field) {
        check_dataset(path_, primitive_name(field), mesh, declared_fields()[field].place);
      }
    } catch (const InputError& error) {
      keys_.reject("path", error.what());
    }
  }

  void initialize(const InitialState& initial) const override { initial.load(path_); }

 private:
  Section keys_;
  std::string path_;
};

}  // namespace

void add_from_file(Problems& problems) { problems.add<FromFile>("from_file"); }

}  // namespace detail
}  // namespace lodestone::mhd
