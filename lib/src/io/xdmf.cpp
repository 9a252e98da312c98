#include "io/xdmf.hpp"

#include <fmt/format.h>

#include <charconv>

#include "io/plain_file.hpp"

// Names of series and fields are plain identifiers and paths are relative, so nothing needs
// escaping.

namespace lodestone::detail {
namespace {

constexpr std::string_view header = R"(<?xml version="1.0"?>
<Xdmf Version="2.0">
<Domain>
<Grid Name="series" GridType="Collection" CollectionType="Temporal">
)";
constexpr std::string_view footer = "</Grid>\n</Domain>\n</Xdmf>\n";
constexpr std::string_view entry_start = "  <Grid Name=\"";
constexpr std::string_view entry_end = "  </Grid>\n";

std::string entry_for(const FileJob& job) {
  const Geometry& grid = job.geometry;
  const Index n = grid.cells;
  std::string text = fmt::format(
      R"({}{}" GridType="Uniform">
    <Time Value="{}"/>
    <Topology TopologyType="3DCoRectMesh" Dimensions="{} {} {}"/>
    <Geometry GeometryType="ORIGIN_DXDYDZ">
      <DataItem Dimensions="3" NumberType="Float" Precision="8" Format="XML">{} {} {}</DataItem>
      <DataItem Dimensions="3" NumberType="Float" Precision="8" Format="XML">{} {} {}</DataItem>
    </Geometry>
)",
      entry_start, job.index, job.stamp.time, n.z + 1, n.y + 1, n.x + 1, grid.lower.z, grid.lower.y,
      grid.lower.x, grid.spacing(2), grid.spacing(1), grid.spacing(0));
  for (const Dataset& field : job.datasets) {
    text += fmt::format(
        R"(    <Attribute Name="{0}" AttributeType="Scalar" Center="Cell">
      <DataItem Dimensions="{1} {2} {3}" NumberType="Float" Precision="{4}" Format="HDF">{5}:/{0}</DataItem>
    </Attribute>
)",
        field.name, n.z, n.y, n.x, job.single_precision ? 4 : 8, job.path().filename().string());
  }
  return text.append(entry_end);
}

}  // namespace

void add_to_xdmf(const FileJob& job) {
  const auto path = std::filesystem::path(job.directory) / (job.series + ".xmf");
  const std::string tail = entry_for(job).append(footer);
  if (!std::filesystem::exists(path)) {
    write_atomically(path, std::string(header) + tail);
    return;
  }
  // One write over the closing tags, since rewriting the file would make a long series quadratic.
  const PlainFile file(path, PlainFile::Mode::update);
  file.replace_tail(std::max<std::int64_t>(file.size() - std::ssize(footer), 0), tail);
}

void rewind_xdmf(const std::filesystem::path& path, std::int64_t next_index) {
  const std::string text = read_text(path);
  std::string kept(header);
  for (std::size_t start = text.find(entry_start); start != std::string::npos;
       start = text.find(entry_start, start + 1)) {
    const std::size_t end = text.find(entry_end, start);
    std::int64_t index = next_index;
    std::from_chars(&text[start + entry_start.size()], &text[text.size()], index);
    if (end != std::string::npos && index < next_index) {
      kept.append(text, start, end + entry_end.size() - start);
    }
  }
  write_atomically(path, kept.append(footer));
}

}  // namespace lodestone::detail
