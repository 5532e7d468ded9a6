// The library, call for call. What makes it pleasant to use is in python/feldspar.

#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <bit>

#include "watching.h"

namespace feldspar::python {
namespace {

using Path = std::filesystem::path;
using Stop = const std::stop_token&;
using Texts = std::map<std::string, std::string>;
using Numbers = std::array<double, 12>;
using HostStack = nb::ndarray<nb::ro, nb::ndim<3>, nb::c_contig, nb::device::cpu>;

/// A file's name in a message may be any bytes.
nb::object text_of(const std::string& text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

void raise_in_python(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object raised =
        nb::module_::import_("feldspar.errors")
            .attr("from_library")(static_cast<int>(error.kind()), text_of(error.what()),
                                  text_of(error.remedy()));
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
  }
}

template <typename Settable>
Settable with_texts(Settable settable, const Texts& texts) {
  for (const auto& [name, text] : texts) settable.set(name, text);
  return settable;
}

/// Keeps an array of any library alive. Python has checked its type and its last stride.
struct Borrowed {
  nb::ndarray<nb::ro> held;
  bool astra_order;

  Output output() const {
    const std::size_t outer = astra_order ? 1 : 0, middle = 1 - outer;
    const std::int64_t* shape = held.shape_ptr();
    const bool on_gpu = held.device_type() == nb::device::cuda::value ||
                        held.device_type() == nb::device::cuda_managed::value;
    return {static_cast<float*>(const_cast<void*>(held.data())),
            {shape[outer], shape[middle], shape[2]},
            std::array{held.stride(outer), held.stride(middle)},
            on_gpu ? held.device_id() : -1};
  }
  Input input() const {
    const Output array = output();
    return {array.data, array.shape, array.strides, array.gpu};
  }
};

Images images_of(const HostStack& stack) {
  Images images{.columns = static_cast<int>(stack.shape(2)),
                .rows = static_cast<int>(stack.shape(1))};
  if (stack.dtype() == nb::dtype<float>()) {
    images.pixels = std::span(static_cast<const float*>(stack.data()), stack.size());
  } else {
    images.pixels = std::span(static_cast<const std::uint16_t*>(stack.data()), stack.size());
  }
  return images;
}

nb::object numpy_array(const std::shared_ptr<float[]>& values, std::array<std::int64_t, 3> shape) {
  using Owner = std::shared_ptr<float[]>;
  const nb::capsule owner(new Owner(values),
                          [](void* held) noexcept { delete static_cast<Owner*>(held); });
  const auto sides = std::bit_cast<std::array<std::size_t, 3>>(shape);
  return nb::ndarray<nb::numpy, float>(values.get(), 3, sides.data(), owner).cast();
}

struct Engine {
  Reports reports;
  std::unique_ptr<Reconstructor, FreeElsewhere> library{new Reconstructor};

  Engine() {
    library->on_progress([this](const Progress& progress) { reports.set(progress); });
    library->on_note([this](const Note& note) { reports.add(note); });
  }

  template <typename Work>
  auto run(nb::handle show, const Work& work) {
    reports.take_progress();
    return watched(work, &reports, show);
  }
};

struct HeldProjector {
  std::unique_ptr<Projector, FreeElsewhere> library;

  HeldProjector(const Geometry& geometry, const Grid& grid, const Options& options)
      : library(watched([&](Stop) {
                  return std::make_unique<Projector>(geometry, grid, options);
                }).release()) {}
};

void bind_values(nb::module_& module) {
  nb::class_<Options>(module, "Options").def("__init__", [](Options* self, const Texts& texts) {
    new (self) Options(with_texts(Options(), texts));
  });
  nb::class_<Borrowed>(module, "Borrowed")
      .def(nb::init<nb::ndarray<nb::ro>, bool>())
      .def_prop_ro(
          "has_adjacent_columns",
          [](const Borrowed& self) { return self.held.shape(2) <= 1 || self.held.stride(2) == 1; })
      .def_prop_ro("runs_forward", [](const Borrowed& self) {
        return self.held.stride(0) > 0 && self.held.stride(1) > 0;
      });
  nb::class_<Grid>(module, "Grid")
      .def(nb::init<std::array<std::int64_t, 3>, Vector, Vector, std::array<Vector, 3>>())
      .def_ro("size", &Grid::size)
      .def_ro("spacing", &Grid::spacing_mm)
      .def_ro("origin", &Grid::origin_mm)
      .def_ro("axes", &Grid::axes);
  nb::class_<Note>(module, "Note")
      .def_ro("is_warning", &Note::is_warning)
      .def_ro("id", &Note::id)
      .def_prop_ro("message", [](const Note& note) { return text_of(note.message); });
}

void bind_geometry(nb::module_& module) {
  nb::class_<Geometry>(module, "Geometry")
      .def_static("from_vectors",
                  [](const std::vector<Numbers>& vectors, int columns, int rows, bool parallel,
                     double radius_mm) {
                    std::vector<View> views(vectors.size());
                    std::ranges::transform(vectors, views.begin(), std::bit_cast<View, Numbers>);
                    return Geometry::from_views(views, columns, rows,
                                                parallel ? Beam::parallel : Beam::cone, radius_mm);
                  })
      .def_static("from_matrices",
                  [](const std::vector<Matrix>& matrices, int columns, int rows) {
                    return Geometry::from_matrices(matrices, columns, rows);
                  })
      .def_static("read", &Geometry::read)
      .def_static(
          "circular",
          [](const std::vector<double>& angles_deg, int columns, int rows, const Options& options) {
            return Geometry::circular(angles_deg, columns, rows, options);
          })
      .def("vectors",
           [](const Geometry& self) {
             const std::vector<View> views = self.views();
             std::vector<Numbers> vectors(views.size());
             std::ranges::transform(views, vectors.begin(), std::bit_cast<Numbers, View>);
             return vectors;
           })
      .def("shape", &Geometry::shape)
      .def("detector_radius", &Geometry::detector_radius_mm)
      .def("is_parallel", [](const Geometry& self) { return self.beam() == Beam::parallel; })
      .def("default_grid", &default_grid);
}

void bind_scan(nb::module_& module) {
  nb::class_<Scan>(module, "Scan")
      .def_static("open",
                  [](const Path& path, const Options& options) {
                    return watched([&](Stop) { return Scan::open(path, options); });
                  })
      .def_static("placed",
                  [](const HostStack& views, const Geometry& geometry) {
                    return Scan::placed(images_of(views), geometry);
                  })
      .def("with_flats", [](const Scan& self,
                            const HostStack& flats) { return self.with_flats(images_of(flats)); })
      .def("with_darks", [](const Scan& self,
                            const HostStack& darks) { return self.with_darks(images_of(darks)); })
      .def("inspect",
           [](const Scan& self, const Options& options) {
             return watched([&](Stop) { return self.inspection_json(options); });
           })
      .def("align", [](const Scan& self, const Options& options) {
        return watched([&](Stop stop) { return self.alignment_json(options, stop); });
      });
}

void bind_engine(nb::module_& module) {
  nb::class_<Engine>(module, "Engine")
      .def(nb::init())
      .def("to_memory",
           [](Engine& self, const Scan& scan, const Options& options, const nb::callable& show) {
             const Volume volume = self.run(
                 show, [&](Stop stop) { return self.library->to_memory(scan, options, stop); });
             const auto [x, y, z] = volume.grid.size;
             return nb::make_tuple(numpy_array(volume.voxels, {z, y, x}), volume.grid);
           })
      .def("to_file",
           [](Engine& self, const Scan& scan, const Path& file, const Options& options,
              int existing, const nb::callable& show) {
             return self.run(show, [&](Stop stop) {
               return self.library->to_file(scan, file, options, static_cast<Existing>(existing),
                                            stop);
             });
           })
      .def("to_array",
           [](Engine& self, const Scan& scan, const Borrowed& volume, const Options& options,
              const nb::callable& show) {
             self.run(show, [&](Stop stop) {
               self.library->to_array(scan, volume.output(), options, stop);
             });
           })
      .def("between_arrays",
           [](Engine& self, const Borrowed& views, const Geometry& geometry, const Grid& grid,
              const Borrowed& volume, const Options& options, const nb::callable& show) {
             self.run(show, [&](Stop stop) {
               self.library->to_array(views.input(), geometry, grid, volume.output(), options,
                                      stop);
             });
           })
      .def("grid_of",
           [](Engine& self, const Scan& scan, const Options& options) {
             return watched([&](Stop stop) { return self.library->grid_of(scan, options, stop); });
           })
      .def("prepare",
           [](Engine& self, const Scan& scan, const Options& options) {
             const Prepared made =
                 watched([&](Stop stop) { return self.library->prepare(scan, options, stop); });
             return nb::make_tuple(numpy_array(made.line_integrals, made.geometry.shape()),
                                   made.geometry, made.grid);
           })
      .def("take_notes", [](Engine& self) { return self.reports.take_notes(); })
      .def("profile", [](const Engine& self) { return self.library->profile_json(); });
}

void bind_projector(nb::module_& module) {
  nb::class_<HeldProjector>(module, "Projector")
      .def(nb::init<const Geometry&, const Grid&, const Options&>())
      .def("apply",
           [](HeldProjector& self, bool transposed, const Borrowed& from, const Borrowed& to) {
             const auto apply = transposed ? &Projector::transpose : &Projector::forward;
             watched([&](Stop stop) { (*self.library.*apply)(from.input(), to.output(), stop); });
           })
      .def("notes", [](const HeldProjector& self) { return self.library->notes(); })
      .def("profile", [](const HeldProjector& self) { return self.library->profile_json(); });
}

template <typename... Subject>
std::string analysed(const Path& pattern, const Texts& texts, nb::handle show,
                     const Subject&... subject) {
  Reports reports;
  Analysis analysis = with_texts(Analysis(pattern), texts);
  analysis.on_progress([&](const Progress& progress) { reports.set(progress); });
  return watched([&](Stop stop) { return analysis.results_json(subject..., stop); }, &reports,
                 show);
}

void bind_analysis(nb::module_& module) {
  module.def("analyse_file",
             [](const Path& file, const Path& pattern, const Texts& texts,
                const nb::callable& show) { return analysed(pattern, texts, show, file); });
  module.def("analyse_array", [](const Borrowed& volume, const Grid& grid, const Path& pattern,
                                 const Texts& texts, const nb::callable& show) {
    return analysed(pattern, texts, show, volume.input(), grid);
  });
}

}  // namespace
}  // namespace feldspar::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares it.
NB_MODULE(_native, module) {
  using namespace feldspar::python;
  // Objects that a daemon thread or a notebook still holds at exit are no fault.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(raise_in_python);
  module.def("version", &feldspar::version);
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(Calls::end_all));
  pthread_atfork(nullptr, nullptr, Calls::forget);
  for (const auto bind :
       {bind_values, bind_geometry, bind_scan, bind_engine, bind_projector, bind_analysis})
    bind(module);
}
