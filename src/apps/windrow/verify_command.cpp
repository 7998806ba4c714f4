#include "apps/common/command.h"
#include "apps/common/launch.h"
#include "base/cores.h"
#include "base/error.h"
#include "base/serial.h"
#include "index/read/natives.h"
#include "index/remote/open_folder.h"
#include "index/verify/verdict.h"
#include "index/verify/verify.h"

namespace windrow::apps {
namespace {

ExitStatus run(const Arguments& arguments) {
    const index::VerifyRequest request{arguments.operands[0], arguments.has("postings"),
                                       arguments.has("sources"), arguments.has("json")};
    const index::Folder folder = index::open_folder(request.index);
    const index::Manifest manifest = index::read_manifest(folder);
    if (request.postings && !manifest.schema.text)
        throw Error(request.index + " stores no text, as its job set index.text = false");
    if (request.postings || request.sources || arguments.has("ranks") || is_rank() ||
        index::has_natives(folder))
        launch_ranks("verify", pack(request),
                     arguments.number("ranks", request.postings ? usable_cores() : 1));

    index::Verdict verdict(request, folder, manifest);
    index::check_files(folder, manifest, 0, 1, [&](const std::string& problem) { verdict.report(problem); });
    verdict.check_contents();
    verdict.finish();
    return exit_done;
}

}  // namespace

Command verify_command() {
    return {"verify",
            "INDEX",
            "Check that an index and its natives are whole.",
            {{"postings", "", "also compare both indexes with the stored text (slow)"},
             {"sources", "", "also hash every source again, and compare"},
             {"ranks", "N",
              "ranks to start, when not under srun or mpirun (1, or with --postings one for each core)"},
             json_option},
            run};
}

}  // namespace windrow::apps
