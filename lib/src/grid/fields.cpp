#include "lodestone/fields.hpp"

#include <sys/mman.h>

#include <memory>

namespace lodestone {
namespace {

/// A stencil over many fields touches more small pages than the processor keeps addresses for.
void ask_for_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = 2 << 20;
  if (!on_gpu && std::align(huge_page, huge_page, data, bytes) != nullptr) {
    madvise(data, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
#endif
}

/// By the threads that will use each part of each field, which places it in memory near them.
template <class Real>
void clear(Real* data, int count, std::int64_t size) {
  Kokkos::parallel_for(
      "lodestone::fields::clear", flat_policy(size), KOKKOS_LAMBDA(std::int64_t n) {
        for (int field = 0; field < count; ++field) {
          data[field * size + n] = 0;
        }
      });
}

}  // namespace

template <class Real>
BasicFields<Real>::BasicFields(const std::string& label, int count, const Range& range)
    : storage_(Kokkos::view_alloc(label, Kokkos::WithoutInitializing),
               static_cast<std::size_t>(count * range.size() + 2 * padding)) {
  ask_for_huge_pages(storage_.data(), storage_.size() * sizeof(Real));
  arrange(storage_.data() + padding, count, range);
  clear(storage_.data(), 1, padding);
  clear(data_, count, size_);
  clear(data_ + count * size_, 1, padding);
}

template BasicFields<float>::BasicFields(const std::string&, int, const Range&);
template BasicFields<double>::BasicFields(const std::string&, int, const Range&);

}  // namespace lodestone
