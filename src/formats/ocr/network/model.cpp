#include "formats/ocr/network/model.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/error.h"

namespace windrow::formats::network {
namespace {

struct OtherShape {};

void require(bool holds) {
    if (!holds) throw OtherShape();
}

size_t round_up(size_t count, size_t unit) {
    return (count + unit - 1) / unit * unit;
}

/// For each output, its weights and then its bias.
using Rows = std::vector<std::string_view>;

Matrix lay_out(const Rows& rows, size_t first_input, size_t inputs) {
    Matrix matrix{.inputs = round_up(inputs, inputs_in_tile)};
    const size_t tiles_across = matrix.inputs / inputs_in_tile;
    matrix.totals.resize(round_up(rows.size(), outputs_in_tile));
    matrix.tiles.resize(matrix.totals.size() / outputs_in_tile * tiles_across);
    for (size_t output = 0; output < rows.size(); ++output) {
        Tile* tiles = &matrix.tiles[output / outputs_in_tile * tiles_across];
        int32_t total = 0;
        for (size_t input = 0; input < inputs; ++input) {
            const auto weight = static_cast<int8_t>(rows[output][first_input + input]);
            // AVX2 negates weights.
            require(weight != INT8_MIN);
            tiles[input / inputs_in_tile].weights[output % outputs_in_tile][input % inputs_in_tile] = weight;
            total += weight;
        }
        matrix.totals[output] = total;
    }
    return matrix;
}

class ModelReader {
  public:
    explicit ModelReader(std::string_view stored) : in_(stored) {}

    Model read() {
        Model model;
        const size_t layers = open("Series");
        expect("Input");
        // The batch, height and width come from the image.
        in_.take(3 * sizeof(int32_t));
        const size_t colours = number();
        require(colours == 1);
        in_.take(sizeof(int32_t));

        require(open("Series") == 2);
        expect("Convolve");
        require(number() == patch_side / 2 && number() == patch_side / 2);
        model.patches = read_layer("Tanh", pixels_in_patch);
        require(model.patches.outputs % outputs_in_tile == 0);
        close();
        expect("Maxpool");
        require(number() == pool_side && number() == pool_side);

        require(open("XYTranspose") == 1);
        model.down = read_lstm("SummLSTM", model.patches.outputs);
        close();

        constexpr size_t other_layers = 5;
        size_t features = model.down.cells;
        while (model.along.size() + other_layers < layers) {
            const bool is_reversed = ModelReader(in_.rest()).read_header().type == "RTLReversed";
            if (is_reversed) require(open("RTLReversed") == 1);
            model.along.push_back(read_lstm("LSTM", features));
            model.along.back().runs_backward = is_reversed;
            features = model.along.back().cells;
            if (is_reversed) close();
        }
        model.characters = read_layer("Softmax", features);
        close();
        require(in_.done());
        return model;
    }

  private:
    struct Header {
        std::string_view type;
        uint32_t flags = 0;
        size_t inputs = 0;
        size_t outputs = 0;
    };

    size_t number() { return in_.fixed<uint32_t>(); }

    Header read_header() {
        const bool has_type_name = in_.fixed<uint8_t>() == 0;
        require(has_type_name);
        Header header{in_.take(number())};
        const bool is_training = in_.fixed<uint8_t>() == 1;
        require(!is_training);
        // Whether it passes errors back.
        in_.take(1);
        header.flags = in_.fixed<uint32_t>();
        header.inputs = number();
        header.outputs = number();
        // Its count of weights, and its name.
        in_.take(sizeof(int32_t));
        in_.take(number());
        return header;
    }

    Header expect(std::string_view type) {
        const Header header = read_header();
        require(header.type == type);
        return header;
    }

    /// A layer that holds others. Returns their count.
    size_t open(std::string_view type) {
        open_flags_.push_back(expect(type).flags);
        return number();
    }

    void close() {
        constexpr uint32_t has_learning_rates = 64;
        if ((open_flags_.back() & has_learning_rates) != 0) in_.take(number() * sizeof(float));
        open_flags_.pop_back();
    }

    void read_matrix(size_t inputs, Rows& rows, Layer& layer) {
        constexpr uint8_t bytes_with_double_scales = 0x81;
        require((in_.fixed<uint8_t>() & bytes_with_double_scales) == bytes_with_double_scales);
        const size_t outputs = number();
        require(outputs > 0 && number() == inputs + 1);
        // The value of an empty cell.
        in_.take(1);
        for (size_t output = 0; output < outputs; ++output) {
            rows.push_back(in_.take(inputs + 1));
            layer.biases.push_back(static_cast<int8_t>(rows.back().back()) * INT8_MAX);
        }
        require(number() == outputs);
        for (size_t output = 0; output < outputs; ++output) {
            layer.scales.push_back(static_cast<float>(in_.fixed<double>() / INT8_MAX));
            // Pools take the largest sum before it is scaled.
            require(layer.scales.back() >= 0);
        }
        layer.outputs += outputs;
    }

    Layer read_layer(std::string_view type, size_t inputs) {
        const Header header = expect(type);
        Layer layer;
        Rows rows;
        read_matrix(inputs, rows, layer);
        require(header.inputs == inputs && header.outputs == layer.outputs);
        layer.weights = lay_out(rows, 0, inputs);
        layer.biases.resize(layer.weights.totals.size());
        return layer;
    }

    Lstm read_lstm(std::string_view type, size_t inputs) {
        const Header header = expect(type);
        const size_t inputs_and_cells = number();
        Lstm lstm{.cells = inputs_and_cells - inputs};
        require(header.inputs == inputs && header.outputs == lstm.cells && lstm.cells % outputs_in_tile == 0);
        Rows rows;
        for (size_t gate = 1; gate <= gates; ++gate) {
            read_matrix(inputs_and_cells, rows, lstm.from_input);
            require(rows.size() == gate * lstm.cells);
        }
        lstm.from_input.weights = lay_out(rows, 0, inputs);
        lstm.from_last_output = lay_out(rows, inputs, lstm.cells);
        return lstm;
    }

    ByteReader in_;
    std::vector<uint32_t> open_flags_;
};

}  // namespace

std::optional<Model> read_model(std::string_view stored) {
    try {
        return ModelReader(stored).read();
    } catch (const OtherShape&) {
        return std::nullopt;
    } catch (const DamageError&) {
        return std::nullopt;
    }
}

}  // namespace windrow::formats::network
