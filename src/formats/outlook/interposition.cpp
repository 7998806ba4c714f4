#include "formats/outlook/interposition.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <set>
#include <string>

namespace windrow::formats::mapi {
namespace {

/// The program or shared library that holds an address, or null.
const link_map* object_at(const void* address) {
    Dl_info unused;
    void* object = nullptr;
    return ::dladdr1(address, &unused, &object, RTLD_DL_LINKMAP) != 0 ? static_cast<link_map*>(object)
                                                                      : nullptr;
}

/// An entry of the dynamic section, or 0.
uintptr_t dynamic_value(const link_map& library, int tag) {
    for (const auto* entry = library.l_ld; entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag == tag) return entry->d_un.d_val;
    }
    return 0;
}

template <class Entry>
const Entry* dynamic_table(const link_map& library, int tag) {
    const uintptr_t address = dynamic_value(library, tag);
    // On some architectures the loader leaves these addresses relative to the library.
    // NOLINTNEXTLINE(performance-no-int-to-ptr): ELF stores addresses as integers.
    return reinterpret_cast<const Entry*>(address < library.l_addr ? address + library.l_addr : address);
}

/// The symbols that a library asks the dynamic linker for. Its own functions are not among them if it hides
/// them, or was linked with -Bsymbolic-functions.
std::set<std::string_view> relocated_symbols(const link_map& library) {
    const auto* symbols = dynamic_table<Elf64_Sym>(library, DT_SYMTAB);
    const auto* strings = dynamic_table<char>(library, DT_STRTAB);
    std::set<std::string_view> names;
    for (const auto& [table, size] : {std::pair{DT_JMPREL, DT_PLTRELSZ}, std::pair{DT_RELA, DT_RELASZ}}) {
        const std::span relocations(dynamic_table<Elf64_Rela>(library, table),
                                    dynamic_value(library, size) / sizeof(Elf64_Rela));
        for (const Elf64_Rela& each : relocations)
            names.insert(strings + symbols[ELF64_R_SYM(each.r_info)].st_name);
    }
    return names;
}

}  // namespace

size_t count_interposed(const void* in_library, std::span<const std::string_view> names) {
    const link_map* library = object_at(in_library);
    if (library == nullptr) return 0;
    const link_map* module = object_at(reinterpret_cast<const void*>(&count_interposed));
    const std::set<std::string_view> relocated = relocated_symbols(*library);
    return std::ranges::count_if(names, [&](std::string_view name) {
        return relocated.contains(name) &&
               object_at(::dlsym(RTLD_DEFAULT, std::string(name).c_str())) == module;
    });
}

}  // namespace windrow::formats::mapi
