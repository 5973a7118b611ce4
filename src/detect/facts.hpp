#pragma once

#include "detect/needs.hpp"
#include "detect/probe.hpp"
#include "spec/machine.hpp"

namespace minictk::detect {

/// What is known of the machine, and of what `--for` names. Each is looked at once, when first asked for.
class Facts {
public:
    /// `settings` must outlive this.
    explicit Facts(const Settings& settings) : settings_(settings) {}

    /// Says what `needs` is about.
    void look_at(std::vector<sys::Path> paths, Named named) {
        paths_ = std::move(paths);
        named_ = std::move(named);
        needs_.reset();
    }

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
    /// Null if there is nothing to look at.
    const Needs* needs() {
        if (!needs_ && !paths_.empty()) needs_ = needs_of(paths_, named_, settings_.variables, memory);
        return needs_ ? &*needs_ : nullptr;
    }

    Memory memory;

private:
    const Settings& settings_;
    std::vector<sys::Path> paths_;
    Named named_;
    std::optional<Machine> found_;
    std::optional<Needs> needs_;
};

}  // namespace minictk::detect
