#pragma once

#include <optional>
#include <string>
#include <vector>

#include "choose/releases.hpp"
#include "formats/pins.hpp"
#include "minictk/error.hpp"
#include "minictk/options.hpp"

namespace minictk::acquire {

/// What one release's manifest must hash to, and what follows otherwise: the table in docs/trust.md.
class Trust {
public:
    /// `own` are the user's pins, which take the place of the built-in ones for their releases.
    Trust(const choose::ReleaseName& release, const formats::Pins& own, const Settings& settings,
          bool is_nvidias_release);

    [[nodiscard]] const std::vector<Digest>& pins() const { return pins_; }
    /// Whether the pins alone say which manifest this is, so that one from the cache can be used.
    [[nodiscard]] bool is_known_by_pin() const { return is_known_by_pin_; }

    struct Objection {
        bool is_fatal = false;  ///< or else a warning
        std::string problem;
        std::string hint;
    };
    [[nodiscard]] std::optional<Objection> judge(const Digest& actual) const;

private:
    bool is_cuda_;
    std::vector<Digest> pins_;
    bool are_own_ = false;
    bool is_known_by_pin_ = false;
    bool mismatch_is_fatal_ = false;
    bool no_pin_is_fatal_ = false;
    bool require_pin_;
};

}  // namespace minictk::acquire
