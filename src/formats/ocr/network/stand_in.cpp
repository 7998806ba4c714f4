// Tesseract spends most of its time in a network that it runs one value at a time. It has no interface for
// another runner, but it loads and runs the network through the dynamic linker, which finds these three
// functions first. They know some private layouts, so they pass the calls of any other release than the
// build's straight on. The kernels take over a network only after they have matched Tesseract on a line.
#include "formats/ocr/network/stand_in.h"

#include <tesseract/baseapi.h>

#include <algorithm>
#include <map>
#include <span>

#include "formats/ocr/network/forward.h"
#include "formats/ocr/network/tesseract_private.h"

namespace windrow::formats::network {
namespace {

struct Loaded {
    std::optional<Model> model;
    tesseract::TRand* randomizer = nullptr;
    bool is_proven = false;
};

/// A network that takes the address of a deleted one replaces its entry.
std::map<const tesseract::Network*, Loaded> networks;

}  // namespace

std::vector<const Kernels*> usable_kernels() {
    std::vector<const Kernels*> usable;
    if (__builtin_cpu_supports("avx512vnni")) usable.push_back(&avx512_kernels);
    if (__builtin_cpu_supports("avx2")) usable.push_back(&avx2_kernels);
    return usable;
}

const Kernels*& active_kernels() {
    static const Kernels* kernels = usable_kernels().empty() ? nullptr : usable_kernels().front();
    return kernels;
}

}  // namespace windrow::formats::network

namespace tesseract {

using namespace windrow::formats::network;

Network* Network::CreateFromFile(TFile* file) {
    static auto* const create =
        in_tesseract<Network*(TFile*)>("_ZN9tesseract7Network14CreateFromFileEPNS_5TFileE");
    if (std::string_view(TessBaseAPI::Version()) != TESSERACT_VERSION_STR) return create(file);
    const unsigned start = file->offset;
    Network* network = create(file);
    if (network != nullptr)
        networks[network] = {read_model({file->bytes->data() + start, file->offset - start})};
    return network;
}

void Plumbing::SetRandomizer(TRand* randomizer) {
    static auto* const set =
        in_tesseract<void(Plumbing*, TRand*)>("_ZN9tesseract8Plumbing13SetRandomizerEPNS_5TRandE");
    networks[this].randomizer = randomizer;
    set(this, randomizer);
}

void Series::Forward(bool debug, const NetworkIO& input, const TransposedArray* transposed,
                     NetworkScratch* scratch, NetworkIO* output) {
    static auto* const forward = in_tesseract<void(Series*, bool, const NetworkIO&, const TransposedArray*,
                                                   NetworkScratch*, NetworkIO*)>(
        "_ZN9tesseract6Series7ForwardEbRKNS_9NetworkIOEPKNS_15TransposedArrayEPNS_14NetworkScratchEPS1_");
    auto& [model, randomizer, is_proven] = networks[this];
    if (!model || randomizer == nullptr || active_kernels() == nullptr || !input.is_in_bytes ||
        input.images != 1 || std::min(input.width, input.height) < static_cast<int>(pool_side))
        return forward(this, debug, input, transposed, scratch, output);
    const LineImage image{input.bytes.values, static_cast<size_t>(input.width),
                          static_cast<size_t>(input.height)};
    if (!is_proven) {
        std::minstd_rand noise = randomizer->noise;
        std::vector<float> ours(image.columns() * model->characters.outputs);
        run_forward(*model, *active_kernels(), image, noise, ours.data());
        forward(this, debug, input, transposed, scratch, output);
        const auto& theirs = output->floats;
        is_proven = noise == randomizer->noise &&
                    std::ranges::equal(
                        ours, std::span(theirs.values, static_cast<size_t>(theirs.rows) * theirs.columns));
        if (!is_proven) model.reset();
        return;
    }
    // This leaves it with no map of its images, which only training reads.
    output->Resize2d(false, static_cast<int>(image.columns()), static_cast<int>(model->characters.outputs));
    run_forward(*model, *active_kernels(), image, randomizer->noise, output->floats.values);
}

}  // namespace tesseract
