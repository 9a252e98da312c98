#include "particles/files.hpp"

#include "io/particle_layout.hpp"
#include "particles/rows.hpp"
#include "particles/transfer.hpp"

namespace lodestone::detail {
namespace {

Range own_columns(std::int64_t first, std::int64_t end, int width) {
  return {{static_cast<int>(first), 0, 0}, {static_cast<int>(end), width, 1}};
}

/// Calls `visit(value in the piece, its position among a rank's rows)`.
template <class Visit>
void each_in_piece(const Fields& piece, std::int64_t first, int width, const Visit& visit) {
  const Range& box = piece.range();
  for (int column = box.begin.y; column < box.end.y; ++column) {
    for (int n = box.begin.x; n < box.end.x; ++n) {
      visit(piece(0, {n, column, 0}), static_cast<std::size_t>((n - first) * width + column));
    }
  }
}

void sample_cells(const ParticleGrid& grid, const ParticleView& view, const Fields& field,
                  const Kokkos::View<double*>& out) {
  for_each_particle(
      "lodestone::particles::record", static_cast<int>(out.size()),
      KOKKOS_LAMBDA(int n) { out(n) = field(0, grid.locate(view.position(n)).cell); });
}

/// The particles' rows, each followed by the recorded fields.
std::vector<double> rows_with_fields(const Particles& particles, const Domain& domain,
                                     const NamedFields& fields,
                                     const std::vector<Dataset>& recorded) {
  std::vector<double> own = particles.rows();
  if (recorded.empty()) {
    return own;
  }
  const auto count = static_cast<std::size_t>(particles.size());
  const auto stored = static_cast<std::size_t>(particles.info().columns());
  const std::size_t width = stored + recorded.size();
  std::vector<double> rows(count * width);
  for (std::size_t n = 0; n < count; ++n) {
    std::copy_n(&own[n * stored], stored, &rows[n * width]);
  }
  const ParticleGrid grid(domain, usual_particle_ends(domain.mesh()));
  const Fields field("lodestone::particles::field", 1, domain.block().interior());
  const Kokkos::View<double*> samples("lodestone::particles::samples", count);
  for (std::size_t column = stored; const Dataset& dataset : recorded) {
    fields.copy(domain, dataset.name, field);
    sample_cells(grid, particles.view(), field, samples);
    for (std::size_t n = 0; const double value : copy_to_host(samples.data(), count)) {
      rows[n++ * width + column] = value;
    }
    ++column;
  }
  return rows;
}

/// A dataset of a snapshot, and how it follows from a row. One of vectors has three components.
struct Quantity {
  Dataset dataset;
  std::function<double(const double* row, int component)> value;
  int components = 1;
};

std::vector<Quantity> stored_quantities(const ParticleInfo& info, const FileJob& job) {
  std::vector<Dataset> datasets;
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_angle = job.grid.curved() && axis > 0 && axis <= azimuth_axis(job.grid.geometry);
    datasets.push_back({std::string(1, "xyz"[axis]), is_angle ? "rad" : "code_length"});
  }
  datasets.push_back({"id"});
  for (int axis = 0; axis < 3 && info.has_velocity; ++axis) {
    datasets.push_back({std::string("velocity_") + "xyz"[axis], "code_length/code_time"});
  }
  for (const FieldInfo& value : info.values) {
    datasets.push_back({value.name, value.unit});
  }
  // A field that is recorded yields its name to the particles' own value.
  for (Dataset field : job.datasets) {
    const bool taken = std::ranges::count(datasets, field.name, &Dataset::name) > 0;
    field.name = (taken ? "cell_" : "") + field.name;
    datasets.push_back(field);
  }
  std::vector<Quantity> quantities;
  quantities.reserve(datasets.size());
  for (int column = 0; const Dataset& dataset : datasets) {
    quantities.push_back({dataset, [own = column++](const double* row, int) { return row[own]; }});
  }
  return quantities;
}

/// ParaView and yt need Cartesian vectors.
void add_cartesian_quantities(const ParticleInfo& info, const Mesh& mesh,
                              std::vector<Quantity>& quantities) {
  const auto position = [geometry = mesh.geometry](const double* row) {
    return to_cartesian(geometry, {row[0], row[1], row[2]});
  };
  for (int axis = 0; axis < 3 && mesh.curved(); ++axis) {
    quantities.push_back({{std::string("cart_") + "xyz"[axis], "code_length"},
                          [=](const double* row, int) { return position(row)[axis]; }});
  }
  quantities.push_back({{yt_particle_group + "/Coordinates"},
                        [position, origin = cube_round(mesh).origin](const double* row, int axis) {
                          return position(row)[axis] - origin[axis];
                        },
                        3});
  const auto velocity = [geometry = mesh.geometry](const double* row, int axis) {
    const Triple<Vec3> axes = unit_vectors(geometry, {row[0], row[1], row[2]});
    const double* v = row + ParticleView::velocity_column;
    return dot(Vec3{v[0], v[1], v[2]}, {axes.x[axis], axes.y[axis], axes.z[axis]});
  };
  if (info.has_velocity) {
    quantities.push_back({{yt_particle_group + "/Velocities"}, velocity, 3});
  }
}

}  // namespace

std::string stored_name(const ParticleInfo& info) { return "particles " + info.name; }

OwnArray array_to_save(const Particles& particles, const Communicator& ranks) {
  const int width = particles.info().columns();
  const auto rows = std::make_shared<OrderedRows>(
      order_rows(particles.rows(), width, ParticleView::id_column, ranks));
  return {stored_name(particles.info()),
          {static_cast<int>(rows->total), width, 1},
          {own_columns(rows->first, rows->first + rows->count(), width)},
          [rows](const Fields& piece) {
            each_in_piece(piece, rows->first, rows->width,
                          [&](double& value, std::size_t place) { value = rows->values[place]; });
          }};
}

OwnArray array_to_restore(const ParticleInfo& info, std::int64_t total, const Communicator& ranks,
                          std::vector<double>& rows) {
  const int width = info.columns();
  const Share share = ranks.share_of(total);
  rows.resize(static_cast<std::size_t>((share.end - share.first) * width));
  return {stored_name(info),
          {static_cast<int>(total), width, 1},
          {own_columns(share.first, share.end, width)},
          {},
          [&rows, share, width](const Fields& piece) {
            each_in_piece(piece, share.first, width,
                          [&](double value, std::size_t place) { rows[place] = value; });
          }};
}

void rehome_particles(Solver& solver, const Domain& domain) {
  for (Particles* particles : solver.particles()) {
    particles->settle(ParticleGrid(domain, usual_particle_ends(domain.mesh())),
                      domain.communicator());
  }
}

void write_particles(const Particles& particles, const Domain& domain, const NamedFields& fields,
                     FileJob job, std::int64_t piece_size, Writer& writer) {
  const ParticleInfo& info = particles.info();
  std::vector<Quantity> quantities = stored_quantities(info, job);
  const OrderedRows rows = order_rows(rows_with_fields(particles, domain, fields, job.datasets),
                                      static_cast<int>(quantities.size()), ParticleView::id_column,
                                      domain.communicator());
  add_cartesian_quantities(info, job.grid, quantities);
  job.datasets.clear();
  job.particles = rows.total;
  for (Quantity& quantity : quantities) {
    const int axis = quantity.components > 1 ? 1 : 0;
    const Range whole =
        Range{{}, {quantity.components, 1, 1}}.with(axis, 0, static_cast<int>(rows.total));
    quantity.dataset.shape = whole.end;
    job.add_dataset(quantity.dataset,
                    {whole.with(axis, static_cast<int>(rows.first),
                                static_cast<int>(rows.first + rows.count()))},
                    piece_size);
  }
  writer.write(job, [&](const Piece& piece, std::span<double> values) {
    const Quantity& quantity = quantities[piece.dataset];
    for (std::int64_t n = 0; n < piece.box.size(); ++n) {
      const Index at = piece.box.begin + unflatten(n, piece.box.extent());
      const std::int64_t row = (quantity.components > 1 ? at.y : at.x) - rows.first;
      values[n] = quantity.value(&rows.values[row * rows.width], at.x);
    }
  });
}

}  // namespace lodestone::detail
