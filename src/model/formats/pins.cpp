#include "model/formats/pins.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text/text.hpp"
#include "model/catalog/catalog.hpp"
#include "model/catalog/embedded.hpp"

namespace minictk::formats {
namespace {

constexpr std::string_view format_line = "# minictk pins, format ";
constexpr std::uint64_t pins_format = 1;

using Row = std::vector<std::string>;

struct Table {
    Row columns{"product", "version", "sha256", "evidence"};
    char separator = '\t';
    Pins pins;
};

char separator_of(std::string_view line) {
    const auto at = line.find_first_of("\t,;|");
    // Rows lined up with spaces can still have a comma in their last, free-text column.
    return at == std::string_view::npos || split(line.substr(0, at), " ").size() > 2 ? ' ' : line[at];
}

Row cells_of(std::string_view line) {
    const char separator = separator_of(line);
    if (separator == ' ') return split(line, " \t");
    Row cells(1);
    bool quoted = false;
    for (const char c : line) {
        if (c == '"') {
            quoted = !quoted;
        } else if (c == separator && !quoted) {
            cells.emplace_back();
        } else {
            cells.back() += c;
        }
    }
    for (auto& cell : cells) cell = std::string(trim(cell));
    return cells;
}

bool is_header(const Row& names) {
    const auto has = [&](std::string_view name) { return std::ranges::count(names, name) == 1; };
    return has("product") && has("version") && has("sha256");
}

Pin read_row(const Row& cells, const Row& columns, const std::string& place) {
    const auto cell = [&](std::string_view column) {
        const auto index = static_cast<std::size_t>(std::ranges::find(columns, column) - columns.begin());
        return index < std::min(cells.size(), columns.size()) ? cells[index] : std::string();
    };
    const auto refuse = [&](std::string_view column, std::string_view expected) {
        return failed(
            fmt::format("{}: the {} '{}' is not {}", place, column, cell(column).substr(0, 100), expected),
            "each row is a product, a version and a SHA-256; start any other line with #",
            ErrorCause::bad_content);
    };
    const auto product = lowercase(cell("product"));
    const auto label = cell("version");
    const auto version = Version::parse(label.starts_with('v') ? label.substr(1) : label);
    const auto digest = Digest::parse(cell("sha256"));
    if (product != cuda_product && !catalog().products.contains(product))
        throw refuse("product", "a product that minictk knows");
    if (!version || (product == cuda_product && version->numbers().size() < 3)) {
        throw refuse("version", "a full version, such as 13.0.2");
    }
    if (!digest) throw refuse("sha256", "64 hex digits");
    return {.release = {.product = product, .version = *version, .manifest = *digest},
            .evidence = cell("evidence")};
}

void check_format(std::string_view comment, const std::string& origin) {
    if (!comment.starts_with(format_line)) return;
    const auto rest = comment.substr(format_line.size());
    const auto number =
        parse_number(rest.substr(0, rest.find_first_not_of("0123456789"))).value_or(pins_format);
    if (number > pins_format) throw newer_format(origin, number, pins_format);
}

Table read_table(const std::string& text, const std::string& origin) {
    const auto lines = replace_all(replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n"), "\xC2\xA0", " ");
    Table table;
    std::size_t number = 0;
    for (std::size_t start = 0, end = 0; start < lines.size(); start = end + 1) {
        end = std::min(lines.find('\n', start), lines.size());
        const auto line = std::string_view(lines).substr(start, end - start);
        ++number;
        const auto first = line.find_first_not_of(" \t,;|\"");
        if (first == std::string_view::npos || line.starts_with("sep=")) continue;
        if (line[first] == '#') {
            check_format(line.substr(first), origin);
            continue;
        }
        table.separator = separator_of(line);
        if (auto names = cells_of(lowercase(line)); is_header(names)) {
            table.columns = std::move(names);
        } else {
            table.pins.push_back(
                read_row(cells_of(line), table.columns, fmt::format("{}, line {}", origin, number)));
        }
    }
    return table;
}

}  // namespace

Pins read_pins(std::string_view bytes, const std::string& origin) {
    return read_table(decode_text(bytes, origin), origin).pins;
}

const Pins& builtin_pins() {
    static const Pins pins = read_pins(embedded::manifests, "pins/manifests.tsv");
    return pins;
}

std::string append_pin(std::string_view bytes, const std::string& origin, const Pin& pin) {
    auto text = decode_text(bytes, origin);
    if (trim(text).empty())
        text = fmt::format("{}{}\n{}\n", format_line, pins_format, join(Table().columns, "\t"));
    const auto table = read_table(text, origin);
    Row cells;
    for (const auto& column : table.columns) {
        cells.push_back(column == "product"    ? pin.release.product
                        : column == "version"  ? pin.release.version.label()
                        : column == "sha256"   ? pin.release.manifest.hex()
                        : column == "evidence" ? pin.evidence
                                               : "-");
    }
    const std::string line_end = text.find("\r\n") != std::string::npos ? "\r\n" : "\n";
    if (!text.ends_with('\n')) text += line_end;
    return text + join(cells, std::string(1, table.separator)) + line_end;
}

}  // namespace minictk::formats
