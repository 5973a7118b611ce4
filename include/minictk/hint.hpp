#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace minictk {

/// One thing that a user can do about a failure. A front end words its subject as a flag, an input or a line
/// of `minictk.toml`, and leaves the remedy out where it cannot be followed. Later releases may add kinds.
struct Remedy {
    enum class Kind {
        say,            ///< it has no subject
        set,            ///< give the option `subject`, such as "--mirror", perhaps with `value`
        change,         ///< change or leave out the option `subject`, which was given
        add_component,  ///< `subject` has the names, joined by commas
        run,            ///< `subject` is a command of minictk's, such as "verify --repair"
    };

    Kind kind = Kind::say;
    std::string text;  ///< unless it only says something, `{}` stands for the subject
    std::string subject = {};
    std::string value = {};
};

/// What to do about a failure: any one of the remedies.
struct Hint {
    /// The words for a remedy's subject, or nothing if the remedy cannot be followed.
    using Wording = std::function<std::optional<std::string>(const Remedy&)>;

    Hint() = default;
    Hint(std::string text);
    Hint(const char* text) : Hint(std::string(text)) {}
    explicit Hint(Remedy remedy) : remedies{std::move(remedy)} {}

    /// The wording of `minictk install`.
    static std::optional<std::string> as_flags(const Remedy& remedy);
    [[nodiscard]] std::string text(const Wording& wording = as_flags) const;

    std::string reason;  ///< may be empty
    std::vector<Remedy> remedies;
};

namespace hint {

/// Each of these makes a hint of one remedy.
inline Hint set(std::string text, std::string option, std::string value = {}) {
    return Hint(Remedy{Remedy::Kind::set, std::move(text), std::move(option), std::move(value)});
}
inline Hint change(std::string text, std::string option) {
    return Hint(Remedy{Remedy::Kind::change, std::move(text), std::move(option)});
}
inline Hint add_component(std::string names) {
    return Hint(Remedy{Remedy::Kind::add_component, "{}", std::move(names)});
}
inline Hint run(std::string text, std::string command) {
    return Hint(Remedy{Remedy::Kind::run, std::move(text), std::move(command)});
}

inline Hint because(std::string reason, Hint hint) {
    hint.reason = std::move(reason);
    return hint;
}

}  // namespace hint

/// The remedies of both.
inline Hint operator|(Hint first, const Hint& second) {
    first.remedies.insert(first.remedies.end(), second.remedies.begin(), second.remedies.end());
    return first;
}

}  // namespace minictk
