#include "minictk/script.hpp"
#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

script::Lookup read_lookup(const Call& call) {
    // These commands have no options for sources, but variables such as MINICTK_OFFLINE still apply.
    return {.host_platform = call.arguments.text("--host-platform"),
            .metadata_path = call.arguments.text("--metadata-path"),
            .metadata_url = call.arguments.text("--metadata-url"),
            .settings = read_inputs(call).settings};
}

/// Returns an observer that prints warnings with no label, as fetch_ctk_redistrib.py does.
Observer plain_observer(Console& console) {
    auto observer = console.observer();
    observer.on_event = [&console, usual = observer.on_event](const Event& event) {
        event.kind == Event::Kind::warning ? console.complain(event.text) : usual(event);
    };
    return observer;
}

int filter_components(const Call& call) {
    const auto keys = script::filter_components(read_lookup(call), call.arguments.text("--cuda-version"),
                                                split(call.arguments.text("--components"), ","),
                                                plain_observer(call.console));
    call.console.line(join(keys, ","));
    return 0;
}

int print_field(const Call& call, const std::string& field) {
    call.console.line(script::component_field(read_lookup(call), call.arguments.text("--component"), field,
                                              call.console.observer()));
    return 0;
}

int verify_metadata(const Call& call) {
    const auto& given = call.arguments;
    script::verify_metadata(given.text("--metadata-path"), given.text("--cuda-version"),
                            given.text("--metadata-source") != "custom", plain_observer(call.console));
    return 0;
}

/// Wraps a command so that it fails as fetch_ctk_redistrib.py does: with one line and exit code 1.
std::function<int(const Call&)> as_script(std::function<int(const Call&)> run) {
    return [run = std::move(run)](const Call& call) {
        try {
            return run(call);
        } catch (const Error& error) {
            if (error.cause() == ErrorCause::cancelled) throw;
            call.console.complain(fmt::format("ERROR: {}", error.what()));
            return 1;
        }
    };
}

}  // namespace

std::vector<Command> script_commands() {
    constexpr auto required = Option::Count::required;
    const Option version{"--cuda-version", "VERSION", "The CUDA release", required};
    const Options common{
        {"--host-platform", "PLATFORM", "linux-64, linux-aarch64, win-64 or win-arm64", required},
        {"--metadata-path", "FILE", "The manifest, as a file"},
        {"--metadata-url", "URL", "The manifest, as an https URL"}};
    const auto field_command = [&](const std::string& name, const std::string& field) {
        return Command{
            .name = name,
            .summary = fmt::format("Print a component's {}", field),
            .examples = {name +
                         " --host-platform linux-64 --component cuda_nvcc --metadata-path redistrib.json"},
            .options = common + Options{{"--component", "NAME", "The manifest's key", required}},
            .run = as_script([field](const Call& call) { return print_field(call, field); })};
    };
    return {{.name = "filter-components",
             .summary = "Print those of the components that the manifest has",
             .examples = {"filter-components --host-platform win-64 --cuda-version 13.0.2 --components "
                          "cuda_nvcc,libcufile --metadata-path redistrib.json"},
             .options = common +
                        Options{version,
                                {"--components", "LIST", "The manifest's keys, joined by commas", required}},
             .run = as_script(filter_components)},
            field_command("component-relative-path", "relative_path"),
            field_command("component-sha256", "sha256"),
            {.name = "verify-metadata",
             .summary = "Check a manifest against its built-in pin",
             .examples = {"verify-metadata --cuda-version 13.0.2 --metadata-path redistrib.json"},
             .options = {version,
                         {"--metadata-path", "FILE", "The manifest", required},
                         {"--metadata-source", "public|custom",
                          "With custom, a failed check is a warning (default: public)"}},
             .run = as_script(verify_metadata)}};
}

}  // namespace minictk::cli
