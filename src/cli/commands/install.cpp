#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

Json to_json(const Outcome& outcome, bool is_dry_run) {
    const auto describe = [](const Component& component) -> Json {
        return extent_fields(component)
            .set("name", component.name)
            .set("product", component.product)
            .set("version", component.version)
            .set("sha256", component.sha256)
            .set("size", component.size);
    };
    std::vector<std::string> kept;
    for (const auto& component : outcome.components) {
        if (component.status == Component::Status::kept) kept.push_back(name_of(component));
    }
    auto json = Json::object()
                    .set("version", outcome.version)
                    .set("platform", outcome.host_platform)
                    .set("components", Json::array(outcome.components, describe))
                    .set("kept", kept)
                    .set("removed", outcome.removed)
                    .set("skipped", outcome.skipped)
                    .set("changed", outcome.changed);
    if (!is_dry_run) json.set("prefix", sys::text(outcome.prefix)).set("cache_key", outcome.cache_key);
    return json;
}

void print_plan(Console& console, const Outcome& outcome) {
    std::vector<std::vector<std::string>> rows;
    std::uint64_t bytes = 0;
    for (const auto& component : outcome.components) {
        const bool is_kept = component.status == Component::Status::kept;
        rows.push_back({label_of(component), component.version, human_size(component.size),
                        is_kept ? "already installed" : ""});
        bytes += is_kept ? 0 : component.size;
    }
    for (const auto& name : outcome.removed) rows.push_back({name, "", "", "to be removed"});
    console.print(table(rows));
    console.line(fmt::format("CUDA {} for {} in {}: {} to download, less what the cache has", outcome.version,
                             outcome.host_platform, sys::text(outcome.prefix), human_size(bytes)));
}

void print_summary(const Call& call, const Outcome& outcome, Mode mode) {
    const auto what = fmt::format("{} of CUDA {} for {}", counted(outcome.components.size(), "component"),
                                  outcome.version, outcome.host_platform);
    const auto where = sys::text(outcome.prefix);
    if (!outcome.removed.empty()) call.console.note("removed " + join(outcome.removed, ", "));
    call.console.summary(!outcome.changed    ? fmt::format("{} is up to date: {}", where, what)
                         : mode == Mode::add ? fmt::format("Added {} to {}", what, where)
                                             : fmt::format("Installed {} in {}", what, where));
    if (outcome.changed && mode == Mode::replace && call.console.is_terminal()) {
        const auto env = call.arguments.has("--prefix")
                             ? "minictk env -p " + quote(where, sys::on_windows ? "powershell" : "sh")
                             : "minictk env";
        call.console.note("to use it in this shell: " + (sys::on_windows
                                                             ? env + " | Out-String | Invoke-Expression"
                                                             : fmt::format("eval \"$({})\"", env)));
    }
}

int run_install(const Call& call) {
    const auto intent = read_intent(call, Given::Purpose::install);
    const auto outcome = install(intent.request, intent.target, intent.settings, call.console.observer());
    if (outcome.changed && intent.what == Origin::given) warn_if_projects(call, intent);
    print_outcome(call, outcome, intent.target);
    return 0;
}

}  // namespace

void warn_if_projects(const Call& call, const Intent& intent) {
    if (intent.where != Origin::project || intent.target.dry_run) return;
    call.console.warn(
        fmt::format("this is the toolkit of {}, and the next `run` or `env` makes it what that file says; "
                    "change the file, or name another folder with --prefix",
                    sys::text(intent.project->file)));
}

void print_outcome(const Call& call, const Outcome& outcome, const Target& target) {
    if (call.wants_json()) {
        call.console.print(to_json(outcome, target.dry_run));
    } else if (target.dry_run) {
        print_plan(call.console, outcome);
    } else {
        print_summary(call, outcome, target.mode);
    }
}

Command install_command() {
    const Options own{for_option(),
                      lock_option(),
                      locked_option(),
                      platform_option(),
                      prefix_option(),
                      mode_option(),
                      exclude_option(),
                      {"--force", "", "Delete or overwrite files that minictk did not install"},
                      {"--dry-run", "", "Show what would be installed, and change nothing"}};
    return {.name = "install",
            .summary = "Install a toolkit, or add to one",
            .examples = {"install 13.0.2", "install 12.8 -c nvcc,cublas -p ~/cuda-12 --files build",
                         "install 12.8 -c nvcc --target-platform linux-aarch64",
                         "install latest -c sanitizer --mode add", "install 13.0.2 --with cudnn=9.14.0",
                         "install --lock minictk.lock", "install auto --gpu v100 --driver 535",
                         "install --for ./app --files runtime"},
            .options = selection_options() + own + source_options() + trust_options() + cache_options(),
            .run = run_install};
}

}  // namespace minictk::cli
