#include "base/version.hpp"

#include <algorithm>

#include "base/text/text.hpp"

namespace minictk {

std::optional<Version> Version::parse(std::string_view label) {
    if (!is_identifier(label)) return std::nullopt;
    const auto dotted = label.substr(0, label.find_first_of("-+"));
    const auto pieces = split(dotted, ".");
    if (pieces.size() > 5 || join(pieces, ".") != dotted) return std::nullopt;
    Version version;
    version.label_ = label;
    for (const auto& piece : pieces) {
        const auto number = parse_number(piece);
        if (!number) return std::nullopt;
        version.numbers_.push_back(*number);
    }
    return version;
}

std::uint64_t Version::number(std::size_t index) const {
    return index < numbers_.size() ? numbers_[index] : 0;
}

bool Version::starts_with(const Version& other) const {
    return other.numbers_.size() <= numbers_.size() &&
           std::equal(other.numbers_.begin(), other.numbers_.end(), numbers_.begin());
}

Version Version::first(std::size_t count) const {
    std::string label;
    for (std::size_t i = 0; i < count; ++i) label += (i > 0 ? "." : "") + std::to_string(number(i));
    return parse(label).value();
}

}  // namespace minictk
