// The compiled module lodestone._core. Its calls keep Python's global lock and never call back, so
// no other Python code, such as h5py's, runs in the middle of a step.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "lodestone/error.hpp"
#include "run.hpp"

namespace lodestone::python {
namespace {

namespace py = pybind11;

/// A message may quote a file's name or content, which need not be UTF-8.
py::object decoded(const std::string& text) {
  return py::bytes(text).attr("decode")("utf-8", "replace");
}

void raise_as(const char* type, const std::exception& error) {
  const py::object raised = py::module_::import("lodestone._errors").attr(type);
  PyErr_SetObject(raised.ptr(), decoded(error.what()).ptr());
}

/// As for the programs, whatever goes wrong and is not the input's fault is a failed run.
void translate(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const py::builtin_exception&) {
    throw;
  } catch (const InputError& error) {
    raise_as("InputError", error);
  } catch (const std::runtime_error& error) {
    raise_as("RunError", error);
  }
}

/// The memory of a flat array of doubles, which is valid while the array lives.
std::span<double> memory_of(const py::buffer& array, bool writable) {
  const py::buffer_info info = array.request(writable);
  if (info.format != "d" || info.ndim != 1 || info.strides.front() != sizeof(double)) {
    throw py::type_error("expected a flat array of 64-bit floats");
  }
  return {static_cast<double*>(info.ptr), static_cast<std::size_t>(info.size)};
}

std::unique_ptr<Run> make_run(const std::string& program, const std::string& file,
                              const std::string& overrides, const std::string& restart,
                              Ranks ranks) {
  return std::make_unique<Run>(Request{program, file, overrides, restart, ranks});
}

void read_field(const Run& run, const std::string& name, int level, const py::buffer& values) {
  run.read(name, level, memory_of(values, true));
}

void set_fields(Run& run, const std::map<std::string, py::buffer>& arrays) {
  std::map<std::string, std::span<const double>> values;
  for (const auto& [name, array] : arrays) {
    values[name] = memory_of(array, false);
  }
  run.set(values);
}

void bind(py::module_& core) {
  py::register_local_exception_translator(translate);
  core.def("start", start)
      .def("finish", finish)
      .def("abort_other_ranks", abort_other_ranks)
      .def("mpi_is_running", mpi_is_running);
  py::class_<Run>(core, "Run")
      .def(py::init(&make_run))
      .def("release", &Run::release)
      .def("step", &Run::step)
      .def("stop", &Run::stop)
      .def("checkpoint", &Run::checkpoint)
      .def("flush", &Run::flush)
      .def("finished", &Run::finished)
      .def("time", &Run::time)
      .def("steps", &Run::steps)
      .def("fixed_dt", &Run::fixed_dt)
      .def("settings", [](const Run& run) { return decoded(run.settings()); })
      .def("take_log", [](Run& run) { return decoded(run.take_log()); })
      .def("rank", &Run::rank)
      .def("ranks", &Run::ranks)
      .def("largest", &Run::largest)
      .def("units", &Run::units)
      .def("settable", &Run::settable)
      .def("require_settable", &Run::require_settable)
      .def("coordinates", &Run::coordinates)
      .def("read", read_field)
      .def("set", set_fields);
}

}  // namespace
}  // namespace lodestone::python

PYBIND11_MODULE(_core, core) { lodestone::python::bind(core); }
