#include "spec/machine.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "model/catalog/catalog.hpp"
#include "model/catalog/compatibility.hpp"

namespace minictk::spec {
namespace {

/// Returns the GPU model for a name as nvidia-smi prints it or as people shorten it; null if the table lacks
/// it.
const Compatibility::GpuModel* model_named(const std::string& name) {
    auto words = split(lowercase(name), " -_()");
    std::erase_if(words,
                  [](const auto& word) { return any_glob_matches(compatibility().gpu_name_extras, word); });
    for (const std::string_view ending : {"", "ti", "super"}) {
        const auto key = join(words, "");
        if (!key.ends_with(ending)) continue;
        const auto found = compatibility().gpu_models.find(key.substr(0, key.size() - ending.size()));
        if (found != compatibility().gpu_models.end()) return &found->second;
    }
    return nullptr;
}

Gpu gpu_named(const std::string& text) {
    require_short(text);
    auto word = lowercase(trim(text));
    auto code = Gpu::Code::usual;
    for (const auto& [ending, meaning] : {std::pair<std::string_view, Gpu::Code>("real", Gpu::Code::real),
                                          {"virtual", Gpu::Code::ptx},
                                          {"+ptx", Gpu::Code::real_and_ptx}}) {
        if (!word.ends_with(ending)) continue;
        word.resize(word.size() - ending.size());
        code = meaning;
    }
    if (const auto* model = model_named(word)) return {model->capability, text, "", code};
    word = join(split(word, " -_"), "");
    for (const std::string_view prefix : {"sm", "compute"}) {
        if (word.starts_with(prefix)) word.erase(0, prefix.size());
    }
    const std::string suffix = word.ends_with('a') ? "a" : word.ends_with('f') ? "f" : "";
    word.resize(word.size() - suffix.size());
    const auto version = Version::parse(word).value_or(Version());
    const bool has_point = version.numbers().size() == 2 && version.number(0) < 20 && version.number(1) < 10;
    const auto capability =
        has_point ? version.number(0) * 10 + version.number(1) : parse_number(word).value_or(0);
    if (capability >= 20 && capability < 200) return {capability, "", suffix, code};
    throw bad_usage(fmt::format("'{}' is not a GPU that minictk knows", text),
                    "give its compute capability, such as 7.0 or sm_70; `nvidia-smi --query-gpu=compute_cap "
                    "--format=csv` shows it");
}

Machine with_driver(const std::string& text, Platform platform) {
    require_short(text);
    const auto word = lowercase(trim(text));
    const auto version = Version::parse(word.substr(word.starts_with('r') ? 1 : 0)).value_or(Version());
    if (version.number(0) >= 300 && version.number(0) < 2000) {
        const auto is_older = [&](const Compatibility::Series& series) {
            const auto& least = platform.is_windows() ? series.windows_driver : series.linux_driver;
            return !least || least->number(0) < version.number(0);
        };
        return {.cuda = cuda_for_driver(version, platform),
                .is_past_table = std::ranges::all_of(compatibility().series, is_older)};
    }
    if (version.number(0) < 30 && version.numbers().size() == 2) return {.cuda = version.first(2)};
    throw bad_usage(fmt::format("'{}' is not the version of a driver", text),
                    "give a driver version such as 535 or 535.104.05, or the CUDA version that nvidia-smi "
                    "shows, such as 12.2");
}

template <class Spell>
std::string list_of(const std::vector<Gpu>& gpus, Spell spell) {
    std::vector<std::string> items;
    for (const auto& gpu : gpus) {
        if (auto item = spell(gpu); !is_among(item, items)) items.push_back(std::move(item));
    }
    return join(items, ";");
}

}  // namespace

std::string cmake_architectures(const std::vector<Gpu>& gpus) {
    return list_of(gpus, [](const Gpu& gpu) {
        return fmt::format("{}{}{}", gpu.capability, gpu.suffix,
                           gpu.code == Gpu::Code::real  ? "-real"
                           : gpu.code == Gpu::Code::ptx ? "-virtual"
                                                        : "");
    });
}

std::string torch_architectures(const std::vector<Gpu>& gpus) {
    return list_of(gpus, [](const Gpu& gpu) {
        return gpu.number() +
               (gpu.code == Gpu::Code::ptx || gpu.code == Gpu::Code::real_and_ptx ? "+PTX" : "");
    });
}

Machine machine_named(const std::vector<std::string>& gpus, const std::string& driver, Platform platform) {
    auto machine = trim(driver).empty() ? Machine() : with_driver(driver, platform);
    for (const auto& item : split(join(gpus, ","), ",;\r\n")) {
        // Spaces separate compute capabilities, as in TORCH_CUDA_ARCH_LIST, but a model's name may contain
        // spaces.
        const bool is_list = item.find_first_of("._") != std::string::npos && model_named(item) == nullptr;
        for (const auto& text : split(trim(item), is_list ? " \t" : ""))
            machine.gpus.push_back(gpu_named(text));
    }
    return machine;
}

std::optional<Gpu> gpu_of_model(const std::string& name) {
    const auto* model = model_named(name);
    return model != nullptr ? std::optional(Gpu{model->capability, name}) : std::nullopt;
}

bool is_for_data_centres(const Gpu& gpu) {
    if (const auto* model = model_named(gpu.name)) return model->is_for_data_centres;
    std::set<bool> kinds;
    for (const auto& [name, model] : compatibility().gpu_models) {
        if (model.capability == gpu.capability) kinds.insert(model.is_for_data_centres);
    }
    return kinds == std::set{true};
}

Version cuda_for_driver(const Version& driver, Platform platform) {
    auto newest = Version::parse("0").value();
    for (const auto& series : compatibility().series) {
        const auto& least = platform.is_windows() ? series.windows_driver : series.linux_driver;
        if (least && least->first(driver.numbers().size()).numbers() <= driver.numbers())
            newest = series.cuda;
    }
    return newest;
}

std::set<Version> series_with(const std::vector<Name>& libraries) {
    const auto series_of = [](const std::string& component, const std::vector<Bound>& bounds) {
        std::set<Version> series;
        for (const auto& [version, releases] : known_versions(component)) {
            for (const auto& release : releases) {
                if (all_admit(bounds, version)) series.insert(Version::parse(release)->first(2));
            }
        }
        return series;
    };
    auto left = series_of("cuda_cudart", {});
    for (const auto& name : libraries) {
        if (!name.product.empty()) continue;
        std::set<Version> having;
        for (const auto& component : name.meanings) {
            having.merge(series_of(component, name.own));
            if (catalog().parts.contains(component))
                having.merge(series_of(catalog().parts.at(component).whole, name.own));
        }
        const auto rows = known_files(name.file);
        std::erase_if(left, [&](const Version& series) {
            const auto is_gone = [&](const KnownFile& row) { return row.gone && series >= *row.gone; };
            // The table of versions has gaps, so a series between two series that have the file is assumed to
            // have it too.
            return having.empty() || series < *having.begin() || series > *having.rbegin() ||
                   !all_admit(name.cuda, series) || (!rows.empty() && std::ranges::all_of(rows, is_gone));
        });
    }
    return left;
}

}  // namespace minictk::spec
