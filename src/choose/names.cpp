#include "choose/names.hpp"

#include <algorithm>
#include <map>

#include "formats/catalog.hpp"
#include "minictk/error.hpp"
#include "text/text.hpp"

namespace minictk::choose {
namespace {

std::string fold(std::string_view name) {
    return replace_all(lowercase(name), "-", "_");
}

/// Every accepted spelling, and the identity that it stands for. Whole names win over short ones.
std::map<std::string, std::string> spellings(std::vector<std::string> keys) {
    const auto& catalog = formats::catalog();
    keys.insert(keys.end(), catalog.toolkit.begin(), catalog.toolkit.end());
    keys.insert(keys.end(), catalog.driver.begin(), catalog.driver.end());
    std::map<std::string, std::string> result;
    for (const auto& key : keys) result.emplace(fold(key), catalog.identity(key));
    result.insert(catalog.aliases.begin(), catalog.aliases.end());
    for (const auto& key : keys) {
        for (const std::string_view prefix : {"cuda_", "lib"}) {
            if (key.starts_with(prefix))
                result.emplace(fold(key).substr(prefix.size()), catalog.identity(key));
        }
    }
    return result;
}

}  // namespace

std::vector<std::string> split_lists(const std::vector<std::string>& lists) {
    return split(join(lists, ","), ", \t\r\n");
}

std::string component_identity(std::string_view name, const std::vector<std::string>& keys) {
    const auto known = spellings(keys);
    const auto folded = fold(name);
    if (const auto found = known.find(folded); found != known.end()) return found->second;

    const auto message = fmt::format("unknown component '{}'", name);
    for (const auto& [product, data] : formats::catalog().products) {
        if (product == folded || is_among(folded, data.defaults)) {
            throw Error(ErrorKind::usage, message,
                        fmt::format("it is a product of its own: use --with {}=VERSION", product));
        }
    }
    std::vector<std::string> candidates{"all"};
    for (const auto& [spelling, identity] : known) candidates.push_back(spelling);
    for (const auto& [group, members] : formats::catalog().groups) candidates.push_back(group);
    const auto nearest = closest(folded, candidates);
    if (!nearest)
        throw Error(ErrorKind::usage, message, "`minictk components VERSION` lists a release's components");
    throw Error(ErrorKind::usage, message,
                fmt::format("did you mean '{}'?", known.contains(*nearest) ? known.at(*nearest) : *nearest));
}

}  // namespace minictk::choose
