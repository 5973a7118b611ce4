#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace minictk {

/// One thing that a user can do about a failure. Each front end writes the remedy's subject in its own terms:
/// as a flag, an input of the GitHub action, or a line of `minictk.toml`. A front end omits any remedy that
/// its users cannot follow. Later releases may add kinds.
struct Remedy {
    enum class Kind {
        say,            ///< plain advice, with no subject
        set,            ///< give the option `subject`, such as "--mirror", perhaps with `value`
        change,         ///< change or leave out the option `subject`, which was given
        add_component,  ///< add the components in `subject`, separated by commas
        run,            ///< run the minictk command `subject`, such as "verify --repair"
    };

    Kind kind = Kind::say;
    std::string text;  ///< `{}` stands for the subject, in every kind except `say`
    std::string subject = {};
    std::string value = {};
};

/// What to do about a failure: any one of the remedies.
struct Hint {
    /// Returns the text for a remedy's subject, or nothing if the user cannot follow the remedy.
    using Wording = std::function<std::optional<std::string>(const Remedy&)>;

    Hint() = default;
    Hint(std::string text);
    Hint(const char* text) : Hint(std::string(text)) {}
    explicit Hint(Remedy remedy) : remedies{std::move(remedy)} {}

    /// The default `Wording`, which uses the flags of `minictk install`.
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

/// Returns `first` with the remedies of `second` appended.
inline Hint operator|(Hint first, const Hint& second) {
    first.remedies.insert(first.remedies.end(), second.remedies.begin(), second.remedies.end());
    return first;
}

}  // namespace minictk
