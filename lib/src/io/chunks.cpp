#include "io/chunks.hpp"

#include <zlib.h>

#include <array>
#include <atomic>
#include <bit>
#include <future>
#include <thread>

#include "io/hdf5.hpp"
#include "io/quantize.hpp"
#include "lodestone/error.hpp"

namespace lodestone::detail {
namespace {

using Bytes = std::vector<unsigned char>;

constexpr unsigned most_threads = 8;

/// The lowest byte of every value, then the next, and so on.
template <class Real, class Word>
Bytes shuffled(std::span<const double> values) {
  Bytes bytes(values.size() * sizeof(Real));
  for (std::size_t byte = 0; byte < sizeof(Real); ++byte) {
    std::ranges::transform(values, bytes.data() + byte * values.size(), [byte](double value) {
      return static_cast<unsigned char>(std::bit_cast<Word>(static_cast<Real>(value)) >> 8 * byte);
    });
  }
  return bytes;
}

std::vector<double> values_in(const Range& chunk, const Range& box,
                              std::span<const double> values) {
  std::vector<double> own;
  own.reserve(static_cast<std::size_t>(chunk.size()));
  const Range part = chunk.shifted(Index{} - box.begin);
  for (std::int64_t z = part.begin.z; z < part.end.z; ++z) {
    for (int y = part.begin.y; y < part.end.y; ++y) {
      const double* row = values.data() + (z * box.extent().y + y) * box.extent().x;
      own.insert(own.end(), row + part.begin.x, row + part.end.x);
    }
  }
  return own;
}

/// Empty if all are zero, which is what a missing chunk reads as.
Bytes packed(std::vector<double> values, ErrorBound bound, bool single_precision) {
  if (std::ranges::all_of(values, [](double x) { return std::bit_cast<std::uint64_t>(x) == 0; })) {
    return {};
  }
  quantize(values, bound);
  const Bytes plain = single_precision ? shuffled<float, std::uint32_t>(values)
                                       : shuffled<double, std::uint64_t>(values);
  uLongf size = compressBound(plain.size());
  Bytes bytes(size);
  if (compress2(bytes.data(), &size, plain.data(), plain.size(), deflate_level) != Z_OK) {
    throw RunError("there is no memory to compress a chunk");
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace

bool fills_chunks(const FileJob& job, const Dataset& field, const Range& box) {
  bool whole = job.compress;
  for (int axis = 0; axis < 3 && whole; ++axis) {
    whole = box.begin[axis] % field.chunk[axis] == 0 && box.end[axis] % field.chunk[axis] == 0;
  }
  return whole;
}

void write_chunks(const FileJob& job, const Dataset& field, hid_t dataset, const Range& box,
                  std::span<const double> values) {
  std::vector<Range> chunks;
  for (int z = box.begin.z; z < box.end.z; z += field.chunk.z) {
    for (int y = box.begin.y; y < box.end.y; y += field.chunk.y) {
      for (int x = box.begin.x; x < box.end.x; x += field.chunk.x) {
        chunks.push_back({{x, y, z}, Index{x, y, z} + field.chunk});
      }
    }
  }
  std::vector<Bytes> results(chunks.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t n = next++; n < chunks.size(); n = next++) {
      results[n] = packed(values_in(chunks[n], box, values), field.error, job.single_precision);
    }
  };
  const std::size_t threads =
      std::min<std::size_t>({most_threads, std::thread::hardware_concurrency() / 2, chunks.size()});
  std::vector<std::future<void>> others;
  while (others.size() + 1 < threads) {
    others.push_back(std::async(std::launch::async, work));
  }
  work();
  std::ranges::for_each(others, &std::future<void>::get);
  for (std::size_t n = 0; n < chunks.size(); ++n) {
    const Index at = chunks[n].begin;
    const std::array offset{hsize_t(at.z), hsize_t(at.y), hsize_t(at.x)};
    if (!results[n].empty()) {
      h5::check(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, offset.data(), results[n].size(),
                               results[n].data()));
    }
  }
}

}  // namespace lodestone::detail
