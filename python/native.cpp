// windrow._native: libwindrow for Python. Each call lets other Python threads run meanwhile.

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <windrow/searcher.h>
#include <windrow/selection.h>

#include <chrono>

namespace py = pybind11;
using namespace windrow;

namespace {

using Released = py::call_guard<py::gil_scoped_release>;

/// Bytes that are not UTF-8, as in a path, come as os.fsdecode gives them.
py::str to_str(std::string_view text) {
    PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape");
    if (decoded == nullptr) throw py::error_already_set();
    return py::reinterpret_steal<py::str>(decoded);
}

template <class Work>
auto released(Work work) {
    const py::gil_scoped_release release;
    return work();
}

/// Lets Ctrl-C end a long call.
std::function<void()> watch_signals() {
    using Clock = std::chrono::steady_clock;
    return [last = Clock::now()]() mutable {
        if (Clock::now() - last < std::chrono::milliseconds(100)) return;
        last = Clock::now();
        const py::gil_scoped_acquire acquire;
        if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    };
}

/// The array takes the values over, with no copy.
template <class Number>
py::array_t<Number> to_array(std::vector<Number> values) {
    auto* kept = new std::vector<Number>(std::move(values));
    const py::capsule owner(kept, [](void* given) { delete static_cast<std::vector<Number>*>(given); });
    return py::array_t<Number>(std::ssize(*kept), kept->data(), owner);
}

void bind_results(py::module_& module) {
    py::class_<Item> item(module, "Item");
    for (const auto& [name, member] : {std::pair("id", &Item::id),
                                       {"parent", &Item::parent},
                                       {"family", &Item::family},
                                       {"source", &Item::source},
                                       {"path", &Item::path},
                                       {"name", &Item::name},
                                       {"kind", &Item::kind},
                                       {"type", &Item::type},
                                       {"md5", &Item::md5},
                                       {"sha1", &Item::sha1},
                                       {"sha256", &Item::sha256},
                                       {"status", &Item::status},
                                       {"reason", &Item::reason},
                                       {"custodian", &Item::custodian}}) {
        item.def_property_readonly(name, [text = member](const Item& self) { return to_str(self.*text); });
    }
    item.def_readonly("size", &Item::size).def_readonly("children", &Item::children);
    item.def_readonly("meta", &Item::meta);
    item.def("__repr__",
             [](const Item& self) { return py::str("<Item {} {!r}>").format(self.id, to_str(self.path)); });

    py::class_<Hit>(module, "Hit")
        .def_property_readonly("id", [](const Hit& self) { return self.item.id; })
        .def_readonly("item", &Hit::item)
        .def_readonly("score", &Hit::score)
        .def_property_readonly("snippet", [](const Hit& self) { return to_str(self.snippet); })
        .def("__repr__",
             [](const Hit& self) { return py::str("<Hit {} {:.3f}>").format(self.item.id, self.score); });
}

void bind_index(py::module_& module) {
    py::class_<Query>(module, "Query")
        .def(py::init([](std::string text, std::vector<std::string> within, bool is_dtsearch,
                         std::string timezone, bool unique) {
            return Query{.text = std::move(text),
                         .within = std::move(within),
                         .syntax = is_dtsearch ? Syntax::dtsearch : Syntax::windrow,
                         .timezone = std::move(timezone),
                         .unique = unique};
        }));

    py::class_<Index>(module, "Index")
        .def(py::init([](const std::string& folder) { return released([&] { return Index(folder); }); }))
        .def("size", &Index::size, Released())
        .def("warnings", &Index::warnings)
        .def("fields",
             [](const Index& self) {
                 py::dict fields;
                 for (const auto& [name, type, repeats] : self.schema().fields)
                     fields[to_str(name)] = py::make_tuple(type, repeats);
                 return fields;
             })
        .def("find", &Index::find, Released())
        .def("children", &Index::children, Released())
        .def("text", [](const Index& self,
                        std::string_view id) { return to_str(released([&] { return self.text(id); })); })
        .def(
            "count",
            [](const Index& self, const Query& query) {
                return Searcher(self, watch_signals()).count(query);
            },
            Released())
        .def(
            "search",
            [](const Index& self, const Query& query, uint64_t start, uint64_t limit, uint8_t order,
               bool snippets) {
                return Searcher(self, watch_signals())
                    .search(query, {start, limit, static_cast<Order>(order), snippets})
                    .hits;
            },
            Released())
        .def(
            "select",
            [](const Index& self, const Query& query) { return Selection(self, query, watch_signals()); },
            Released())
        .def(
            "for_each_address",
            [](const Index& self, std::string_view pattern, const py::function& take) {
                return self.for_each_address(pattern, [&](const Item& item, const AddressRecord& found) {
                    const py::gil_scoped_acquire acquire;
                    return take(to_str(found.address), to_str(found.record), found.number, item.id)
                        .cast<bool>();
                });
            },
            Released());
}

void bind_selection(py::module_& module) {
    py::class_<Selection>(module, "Selection")
        .def("size", &Selection::size)
        .def("id", &Selection::id, Released())
        .def("item", &Selection::item, Released())
        .def("text", [](const Selection& self,
                        uint64_t number) { return to_str(released([&] { return self.text(number); })); })
        .def("terms",
             [](const Selection& self, uint64_t words, const std::string& field, bool stop_words,
                uint64_t limit) {
                 py::list totals;
                 for (const TermTotal& each : released([&] {
                          return self.terms({words, field, stop_words}, limit);
                      }))
                     totals.append(py::make_tuple(to_str(each.term), each.documents, each.occurrences));
                 return totals;
             })
        .def("matrix", [](const Selection& self, uint64_t words, const std::string& field, bool stop_words,
                          uint64_t least_documents) {
            TermMatrix matrix = released([&] {
                return self.matrix({words, field, stop_words}, least_documents);
            });
            py::list terms;
            for (const std::string& term : matrix.terms) terms.append(to_str(term));
            return py::make_tuple(terms, to_array(std::move(matrix.counts)),
                                  to_array(std::move(matrix.columns)),
                                  to_array(std::move(matrix.row_starts)));
        });
}

}  // namespace

PYBIND11_MODULE(_native, module) {
    // The later of two that fit is the one that is raised.
    const py::handle error = py::register_exception<Error>(module, "Error");
    py::register_exception<DamageError>(module, "DamageError", error);
    const py::handle usage_error = py::register_exception<UsageError>(module, "UsageError", error);
    py::register_exception<QueryError>(module, "QueryError", usage_error);
    bind_results(module);
    bind_index(module);
    bind_selection(module);
}
