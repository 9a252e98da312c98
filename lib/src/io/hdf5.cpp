#include "io/hdf5.hpp"

#include <array>
#include <string_view>

#include "lodestone/error.hpp"

namespace lodestone::detail::h5 {
namespace {

std::array<hsize_t, 3> reversed(Index index) {
  return {static_cast<hsize_t>(index.z), static_cast<hsize_t>(index.y),
          static_cast<hsize_t>(index.x)};
}

template <class T>
hid_t native_type() {
  return std::is_same_v<T, double> ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64;
}

Handle text_type(std::size_t size) {
  Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, size));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

void write_raw(hid_t object, const std::string& name, hid_t type, hid_t space, const void* data) {
  const Handle attribute(H5Acreate2(object, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute, type, data));
}

herr_t keep_innermost(unsigned depth, const H5E_error2_t* error, void* text) {
  if (depth == 0 && error->desc != nullptr) {
    *static_cast<std::string*>(text) = error->desc;
  }
  return 0;
}

herr_t collect_name(hid_t /*object*/, const char* name, const H5A_info_t* /*info*/, void* counts) {
  (*static_cast<Counts*>(counts))[name] = 0;
  return 0;
}

}  // namespace

void throw_last_error() {
  std::string cause = "HDF5 gave no reason";
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
  // The system's own words stand in the middle of a long description.
  constexpr std::string_view marker = "error message = '";
  if (const std::size_t start = cause.find(marker); start != std::string::npos) {
    cause.erase(0, start + marker.size());
    cause.erase(std::min(cause.find('\''), cause.size()));
  }
  throw RunError(cause);
}

Quiet::Quiet() {
  H5Eget_auto2(H5E_DEFAULT, &printer_, &data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Quiet::~Quiet() { H5Eset_auto2(H5E_DEFAULT, printer_, data_); }

Handle::~Handle() {
  if (id_ >= 0) {
    H5Idec_ref(id_);
  }
}

Handle file_access() {
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
#if H5_VERSION_GE(1, 12, 1) || (H5_VERS_MINOR == 10 && H5_VERS_RELEASE >= 7)
  check(H5Pset_file_locking(access, false, true));
#endif
  return access;
}

Handle open_for_reading(const std::filesystem::path& path) {
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, file_access()));
}

Handle create_group(hid_t parent, const std::string& name) {
  return Handle(H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
}

Handle space_of(Index shape) {
  return Handle(H5Screate_simple(3, reversed(shape).data(), nullptr));
}

Handle select(hid_t dataset, const Range& box, Index stride) {
  Handle space(H5Dget_space(dataset));
  if (box.empty()) {
    check(H5Sselect_none(space));
    return space;
  }
  const Index padded = box.extent() + stride - Index{1, 1, 1};
  const Index count{padded.x / stride.x, padded.y / stride.y, padded.z / stride.z};
  const int lacking = 3 - check(H5Sget_simple_extent_ndims(space));
  check(H5Sselect_hyperslab(space, H5S_SELECT_SET, reversed(box.begin).data() + lacking,
                            reversed(stride).data() + lacking, reversed(count).data() + lacking,
                            nullptr));
  return space;
}

template <class T>
Handle write_dataset(hid_t parent, const std::string& name, const std::vector<hsize_t>& shape,
                     const std::vector<T>& values) {
  const Handle space(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
  Handle dataset(H5Dcreate2(parent, name.c_str(), native_type<T>(), space, H5P_DEFAULT, H5P_DEFAULT,
                            H5P_DEFAULT));
  check(H5Dwrite(dataset, native_type<T>(), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return dataset;
}

template <class T>
void write_attribute(hid_t object, const std::string& name, const T& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    const char* text = value.c_str();
    write_raw(object, name, text_type(H5T_VARIABLE), Handle(H5Screate(H5S_SCALAR)),
              static_cast<const void*>(&text));
  } else if constexpr (std::is_arithmetic_v<T>) {
    write_raw(object, name, native_type<T>(), Handle(H5Screate(H5S_SCALAR)), &value);
  } else {
    const hsize_t size = value.size();
    write_raw(object, name, native_type<typename T::value_type>(),
              Handle(H5Screate_simple(1, &size, nullptr)), value.data());
  }
}

void write_fixed_text(hid_t object, const std::string& name, const std::string& text) {
  write_raw(object, name, text_type(text.size() + 1), Handle(H5Screate(H5S_SCALAR)), text.c_str());
}

template <class T>
T read_attribute(hid_t object, const std::string& name) {
  const Handle attribute(H5Aopen(object, name.c_str(), H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1) {
    throw RunError("attribute '" + name + "' is not a single value");
  }
  if constexpr (std::is_same_v<T, std::string>) {
    char* text = nullptr;
    check(H5Aread(attribute, text_type(H5T_VARIABLE), static_cast<void*>(&text)));
    std::string value = text == nullptr ? "" : text;
    H5free_memory(text);
    return value;
  } else {
    T value{};
    check(H5Aread(attribute, native_type<T>(), &value));
    return value;
  }
}

void write_counts(hid_t file, const std::string& group, const Counts& counts) {
  const Handle holder = create_group(file, group);
  for (const auto& [name, count] : counts) {
    write_attribute(holder, name, count);
  }
}

Counts read_counts(hid_t file, const std::string& group) {
  const Handle holder(H5Gopen2(file, group.c_str(), H5P_DEFAULT));
  Counts counts;
  check(H5Aiterate2(holder, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect_name, &counts));
  for (auto& [name, count] : counts) {
    count = read_attribute<std::int64_t>(holder, name);
  }
  return counts;
}

void write_scalars(hid_t file, const std::string& group,
                   const std::map<std::string, double>& scalars) {
  if (!scalars.empty()) {
    const Handle holder = create_group(file, group);
    for (const auto& [name, value] : scalars) {
      write_attribute(holder, name, value);
    }
  }
}

std::map<std::string, double> read_scalars(hid_t file, const std::string& group) {
  std::map<std::string, double> scalars;
  if (H5Lexists(file, group.c_str(), H5P_DEFAULT) > 0) {
    const Handle holder(H5Gopen2(file, group.c_str(), H5P_DEFAULT));
    Counts names;
    check(H5Aiterate2(holder, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect_name, &names));
    for (const auto& entry : names) {
      scalars[entry.first] = read_attribute<double>(holder, entry.first);
    }
  }
  return scalars;
}

template Handle write_dataset(hid_t, const std::string&, const std::vector<hsize_t>&,
                              const std::vector<double>&);
template Handle write_dataset(hid_t, const std::string&, const std::vector<hsize_t>&,
                              const std::vector<std::int64_t>&);
template void write_attribute(hid_t, const std::string&, const double&);
template void write_attribute(hid_t, const std::string&, const std::int64_t&);
template void write_attribute(hid_t, const std::string&, const std::string&);
template void write_attribute(hid_t, const std::string&, const std::vector<double>&);
template void write_attribute(hid_t, const std::string&, const std::vector<std::int64_t>&);
template double read_attribute(hid_t, const std::string&);
template std::int64_t read_attribute(hid_t, const std::string&);
template std::string read_attribute(hid_t, const std::string&);

}  // namespace lodestone::detail::h5
