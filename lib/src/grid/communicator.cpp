#include "lodestone/communicator.hpp"

namespace lodestone {
namespace {

void free_communicator(MPI_Comm* handle) {
  int finalized = 0;
  MPI_Finalized(&finalized);
  if (finalized == 0) {
    MPI_Comm_free(handle);
  }
  delete handle;
}

}  // namespace

Communicator::Communicator(MPI_Comm parent) {
  int initialized = 0;
  MPI_Initialized(&initialized);
  if (initialized != 0) {
    MPI_Comm duplicate = MPI_COMM_NULL;
    MPI_Comm_dup(parent, &duplicate);
    *this = adopt(duplicate);
  }
}

Communicator Communicator::adopt(MPI_Comm owned) {
  Communicator result;
  result.handle_ = std::shared_ptr<MPI_Comm>(new MPI_Comm(owned), free_communicator);
  MPI_Comm_rank(owned, &result.rank_);
  MPI_Comm_size(owned, &result.size_);
  return result;
}

Communicator Communicator::split(int group) const {
  if (size_ == 1) {
    return {};
  }
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(handle(), group, rank_, &part);
  return adopt(part);
}

Communicator Communicator::node() const {
  if (size_ == 1) {
    return {};
  }
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split_type(handle(), MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &part);
  return adopt(part);
}

void Communicator::barrier() const {
  if (size_ > 1) {
    MPI_Barrier(handle());
  }
}

void Communicator::reduce(std::span<double> values, Reduction how) const {
  if (size_ > 1) {
    MPI_Op operation =
        how == Reduction::sum ? MPI_SUM : (how == Reduction::min ? MPI_MIN : MPI_MAX);
    MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE,
                  operation, handle());
  }
}

double Communicator::reduce(double value, Reduction how) const {
  reduce(std::span(&value, 1), how);
  return value;
}

std::string Communicator::broadcast(std::string text, int root) const {
  if (size_ > 1) {
    int length = static_cast<int>(text.size());
    MPI_Bcast(&length, 1, MPI_INT, root, handle());
    text.resize(static_cast<std::size_t>(length));
    MPI_Bcast(text.data(), length, MPI_CHAR, root, handle());
  }
  return text;
}

std::string Communicator::first_nonempty(const std::string& text) const {
  const auto first = static_cast<int>(reduce(text.empty() ? size_ : rank_, Reduction::min));
  return first == size_ ? "" : broadcast(text, first);
}

}  // namespace lodestone
