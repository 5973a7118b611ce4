#include "fetch/acquire/session.hpp"

#include <algorithm>

#include "base/sys/machine.hpp"
#include "fetch/archive/pack_writer.hpp"

namespace minictk {

Session::Session(Settings settings, Reporter& reporter)
    : settings_(std::move(settings)), reporter_(reporter), fetcher_(settings_, reporter_) {
    sys::reserve_standard_streams();  // before any thread starts or any socket is opened
    if (!settings_.cache_dir.empty())
        cache_.emplace(settings_.cache_dir, settings_.read_only_cache_dir, reporter_);
    if (settings_.pins.empty()) return;
    const auto origin = sys::text(settings_.pins);
    own_pins_ = formats::read_pins(sys::read_file(settings_.pins, limits::manifest_bytes), origin);
    if (own_pins_.empty())
        throw failed(origin + " holds no pins", hint::run("add one with {}", "pins add VERSION --pins FILE"));
}

formats::Pins Session::all_pins() const {
    auto pins = own_pins_;
    pins.insert(pins.end(), formats::builtin_pins().begin(), formats::builtin_pins().end());
    return pins;
}

Session::Budget Session::budget(bool has_packs) const {
    // A job that packs holds zstd's 128 MiB window and its tables. More than eight jobs gain nothing,
    // since the largest archive then takes longer than all the others.
    const bool uses_packs = has_packs || (cache_ && settings_.cache_form != CacheForm::original);
    const std::uint64_t job_memory = (uses_packs ? 256 : 48) * limits::mib;
    // With several jobs, each job may also fetch over four connections, and libcurl takes up to five
    // descriptors for each connection.
    constexpr std::uint64_t job_descriptors = 40;
    const auto [cores, memory, descriptors] = sys::resources();
    const auto fitting = std::min(memory / job_memory, descriptors / job_descriptors);
    const auto jobs = settings_.jobs != 0
                          ? settings_.jobs
                          : static_cast<unsigned>(std::clamp<std::uint64_t>(fitting, 1, std::min(cores, 8U)));
    return {.jobs = jobs,
            .window_log = memory / jobs >= job_memory ? archive::long_window_log : 23,
            .open_archives =
                static_cast<unsigned>(std::clamp<std::uint64_t>(descriptors / 16, 1, std::max(32U, jobs)))};
}

}  // namespace minictk
