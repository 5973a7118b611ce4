#include "toolkit/environment/activation.hpp"

#include <algorithm>

#include "base/sys/process.hpp"
#include "base/text/text.hpp"

namespace minictk::environment {
namespace {

/// On Windows, names ignore case, and `Variables` has them in upper case.
std::string key(const std::string& name) {
    return sys::on_windows ? uppercase(name) : name;
}

/// Removes a variable, and returns its value.
std::string take(Variables& variables, const std::string& name) {
    auto node = variables.extract(key(name));
    return node ? std::move(node.mapped()) : "";
}

/// Returns the list without the first occurrence of `item`.
std::string without(const std::string& list, const std::string& item, const std::string& separator) {
    auto text = separator + list + separator;
    if (const auto at = text.find(separator + item + separator); at != std::string::npos)
        text.erase(at, item.size() + 1);
    return text.size() < 2 ? "" : text.substr(1, text.size() - 2);
}

}  // namespace

std::string_view Edit::separator() const {
    return is_search_path() ? sys::path_separator : " ";
}

std::vector<std::string> Edit::added() const {
    auto all = front;
    all.insert(all.end(), back.begin(), back.end());
    return all;
}

Edit& Activation::operator[](const std::string& name) {
    const auto found = std::ranges::find(edits, name, &Edit::name);
    return found != edits.end() ? *found : edits.emplace_back(Edit{name});
}

std::string Activation::names() const {
    std::vector<std::string> all;
    for (const auto& edit : edits) all.push_back(edit.name);
    return join(all, " ");
}

Variables Activation::applied_to(Variables variables) const {
    variables = deactivated(std::move(variables));
    variables[record::edits] = names();
    for (const auto& edit : edits) {
        const auto name = key(edit.name);
        if (edit.value) {
            variables[record::old + name] = variables.contains(name) ? '=' + variables[name] : "";
            variables[name] = variables[record::set + name] = *edit.value;
        }
        if (edit.added().empty()) continue;
        auto items = edit.front;
        std::ranges::copy(split(variables[name], edit.is_search_path() ? edit.separator() : ""),
                          std::back_inserter(items));
        items.insert(items.end(), edit.back.begin(), edit.back.end());
        variables[name] = join(items, edit.separator());
        variables[record::added + name] = join(edit.added(), edit.separator());
    }
    return variables;
}

Variables deactivated(Variables variables) {
    for (const auto& listed : split(take(variables, record::edits), " ")) {
        const Edit edit{key(listed)};
        const auto& name = edit.name;
        for (const auto& item :
             split(take(variables, record::added + name), edit.is_search_path() ? edit.separator() : ""))
            variables[name] = without(variables[name], item, std::string(edit.separator()));
        const auto old = take(variables, record::old + name);
        if (take(variables, record::set + name) != sys::variable(variables, name)) continue;
        variables.erase(name);
        if (!old.empty()) variables[name] = old.substr(1);
    }
    return variables;
}

}  // namespace minictk::environment
