#include "minictk/hint.hpp"

#include "base/text/text.hpp"

namespace minictk {

Hint::Hint(std::string text) {
    if (!text.empty()) remedies.push_back({.text = std::move(text)});
}

std::optional<std::string> Hint::as_flags(const Remedy& remedy) {
    const auto& [kind, text, subject, value] = remedy;
    if (kind == Remedy::Kind::run) return fmt::format("`minictk {}`", subject);
    if (kind == Remedy::Kind::add_component) return fmt::format("run `minictk add {}`", subject);
    return value.empty() ? subject : subject + ' ' + value;
}

std::string Hint::text(const Wording& wording) const {
    std::vector<std::string> clauses;
    for (const auto& remedy : remedies) {
        if (remedy.kind == Remedy::Kind::say) {
            clauses.push_back(remedy.text);
        } else if (const auto subject = wording(remedy)) {
            clauses.push_back(replace_all(remedy.text, "{}", *subject));
        }
    }
    if (clauses.size() > 1) clauses.back().insert(0, "or ");
    return reason + (reason.empty() || clauses.empty() ? "" : "; ") + join(clauses, ", ");
}

}  // namespace minictk
