#include "support/output.hpp"

#include <algorithm>
#include <sstream>

#include "base/text/text.hpp"

namespace minictk::test {

JsonView json(const Result& result) {
    std::ostringstream run;
    run << result;
    if (result.exit_code != 0) throw std::runtime_error(run.str());
    return JsonView::parse(result.out, "the output of\n" + run.str(), "");
}

Strings component_names(const Result& result) {
    Strings names;
    for (const auto& component : json(result).at("components").items())
        names.push_back(component.at("name").string());
    std::sort(names.begin(), names.end());
    return names;
}

std::size_t lines_with(const std::string& text, const std::string& part) {
    auto lines = split(text, "\n");
    std::erase_if(lines, [&](const std::string& line) { return line.find(part) == std::string::npos; });
    return lines.size();
}

}  // namespace minictk::test
