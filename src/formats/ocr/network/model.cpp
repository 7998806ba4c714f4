#include "formats/ocr/network/model.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/error.h"

namespace windrow::network {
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
        // The batch, height and width are the image's affair.
        in_.take(3 * sizeof(int32_t));
        const size_t colours = number();
        require(colours == 1);
        in_.take(sizeof(int32_t));

        require(open("Series") == 2);
        expect("Convolve");
        require(number() == side / 2 && number() == side / 2);
        expect("Tanh");
        model.patches = read_layer(side * side);
        require(model.patches.outputs % outputs_in_tile == 0);
        close();
        expect("Maxpool");
        require(number() == side && number() == side);

        require(open("XYTranspose") == 1);
        model.down = read_lstm("SummLSTM", model.patches.outputs);
        close();

        constexpr size_t other_layers = 5;
        size_t features = model.down.cells;
        while (model.along.size() + other_layers < layers) {
            const bool is_reversed = read_header(ByteReader(in_)).type == "RTLReversed";
            if (is_reversed) require(open("RTLReversed") == 1);
            model.along.push_back(read_lstm("LSTM", features));
            model.along.back().runs_backward = is_reversed;
            features = model.along.back().cells;
            if (is_reversed) close();
        }
        expect("Softmax");
        model.characters = read_layer(features);
        close();
        require(in_.done());
        return model;
    }

  private:
    struct Header {
        std::string_view type;
        uint32_t flags = 0;
    };

    template <class Reader>
    static Header read_header(Reader&& in) {
        const auto text = [&] { return in.take(in.template fixed<uint32_t>()); };
        const bool has_type_name = in.template fixed<uint8_t>() == 0;
        require(has_type_name);
        Header header{text()};
        // Whether it trains, and whether it passes errors back.
        require(in.take(2)[0] != 1);
        header.flags = in.template fixed<uint32_t>();
        // Its counts of inputs, outputs and weights, and its name.
        in.take(3 * sizeof(int32_t));
        text();
        return header;
    }

    size_t number() { return in_.fixed<uint32_t>(); }

    uint32_t expect(std::string_view type) {
        const Header header = read_header(in_);
        require(header.type == type);
        return header.flags;
    }

    /// A layer that holds others. Returns their count.
    size_t open(std::string_view type) {
        open_flags_.push_back(expect(type));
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
        in_.take(1);
        for (size_t output = 0; output < outputs; ++output) {
            rows.push_back(in_.take(inputs + 1));
            layer.biases.push_back(static_cast<int8_t>(rows.back().back()) * INT8_MAX);
        }
        require(number() == outputs);
        for (size_t output = 0; output < outputs; ++output) {
            layer.scales.push_back(static_cast<float>(in_.fixed<double>() / INT8_MAX));
            require(layer.scales.back() >= 0);
        }
        layer.outputs += outputs;
    }

    Layer read_layer(size_t inputs) {
        Layer layer;
        Rows rows;
        read_matrix(inputs, rows, layer);
        layer.weights = lay_out(rows, 0, inputs);
        layer.biases.resize(layer.weights.totals.size());
        return layer;
    }

    Lstm read_lstm(std::string_view type, size_t inputs) {
        expect(type);
        const size_t inputs_and_cells = number();
        Lstm lstm{.cells = inputs_and_cells - inputs};
        require(lstm.cells % outputs_in_tile == 0);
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

}  // namespace windrow::network
