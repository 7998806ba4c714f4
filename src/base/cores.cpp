#include "base/cores.h"

#include <sched.h>
#include <unistd.h>

namespace windrow::inline base {

size_t usable_cores() {
    cpu_set_t cores;
    return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                             : ::sysconf(_SC_NPROCESSORS_ONLN);
}

void keep_to_core(size_t number) {
    cpu_set_t cores;
    if (::sched_getaffinity(0, sizeof cores, &cores) != 0) return;
    for (size_t core = 0, seen = 0; core < CPU_SETSIZE; ++core) {
        if (CPU_ISSET(core, &cores) && seen++ != number) CPU_CLR(core, &cores);
    }
    ::sched_setaffinity(0, sizeof cores, &cores);
}

}  // namespace windrow::inline base
