#pragma once

#include "detect/needs.hpp"
#include "detect/probe.hpp"
#include "spec/machine.hpp"

namespace minictk::detect {

/// What is known of the machine, and of what `--for` names. Each is looked at once, when first asked for.
class Facts {
public:
    /// `settings` must outlive this.
    Facts(const Settings& settings, sys::Path for_path)
        : settings_(settings), for_path_(std::move(for_path)) {}

    /// What `--gpu` and `--driver` say, which may be nothing.
    [[nodiscard]] Machine described(Platform platform) const {
        return spec::machine_named(settings_.gpus, settings_.driver, platform);
    }
    /// The described machine, or else this one.
    Machine machine(Platform platform) {
        if (auto named = described(platform); named.is_known()) return named;
        if (!found_) found_ = find_machine(settings_.variables);
        return *found_;
    }
    /// Null without `--for`.
    const Needs* needs() {
        if (!needs_ && !for_path_.empty()) needs_ = needs_of(for_path_, settings_.variables);
        return needs_ ? &*needs_ : nullptr;
    }

private:
    const Settings& settings_;
    sys::Path for_path_;
    std::optional<Machine> found_;
    std::optional<Needs> needs_;
};

}  // namespace minictk::detect
