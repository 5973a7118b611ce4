#include <algorithm>
#include <cstdio>

#include "base/limits.hpp"
#include "base/sys/folder.hpp"
#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

std::string read_log() {
    std::string bytes;
    std::string buffer(64 << 10, '\0');
    while (const auto count = std::fread(buffer.data(), 1, buffer.size(), stdin)) {
        if (bytes.append(buffer, 0, count).size() > limits::log_bytes)
            throw bad_usage(fmt::format("the log is larger than the size limit of {} MiB",
                                        limits::log_bytes / limits::mib),
                            "pass only the end of the log");
    }
    // A log may contain any byte, so it is decoded only if it is UTF-16, as PowerShell writes it.
    return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") ? decode_text(bytes, "the log")
                                                                          : bytes;
}

/// Returns the names that the build log on standard input reports as missing. A name that minictk cannot
/// install, such as the driver's library, gives a warning, or an error if no other name is left.
std::vector<detect::Use> missed_in_log(Console& console) {
    std::vector<detect::Use> uses;
    std::vector<Error> refusals;
    for (const auto& [name, line] : spec::missed_in_build_log(read_log())) {
        try {
            spec::read_name(name, {});
            uses.push_back({name, fmt::format("line {}", line)});
        } catch (const Error& error) {
            refusals.push_back(error);
        }
    }
    if (uses.empty()) throw Error(refusals.front());
    for (const auto& error : refusals) console.warn(error.what());
    return uses;
}

/// Adds to `edit` the components and products that `uses` need and the project lacks, and prints them.
void add_uses(const Call& call, Job& job, const std::vector<detect::Use>& uses, project::Edit& edit,
              Json& json) {
    auto spec = job.project_to_lock().spec(job.session().all_pins());
    spec.products.merge(spec::parse({.with = edit.with}, job.session().all_pins()).products);
    auto named = spec::texts_of(spec.components);
    if (named.empty()) named = {"mini"};
    named.insert(named.end(), edit.add.begin(), edit.add.end());
    const auto wanted = toolkit::wanted_for(uses, job, spec, job.project->versions, named, job.reporter);
    print_wanted(call, wanted, json);
    const auto is_installed = [](const toolkit::Wanted& one) {
        return one.status == toolkit::Wanted::Status::present && one.size != 0U;
    };
    if (is_among("-", call.arguments.list("NAME")) && std::ranges::any_of(wanted, is_installed))
        call.console.note(
            "the log reports missing files of components that the project already has: start the build with "
            "`minictk run`, and if a file is still missing, give its name to `minictk add`");
    const auto more = toolkit::edit_for(wanted);
    std::ranges::copy(more.add, std::back_inserter(edit.add));
    std::ranges::copy(more.with, std::back_inserter(edit.with));
}

int run_add_components(const Call& call) {
    auto inputs = read_inputs(call);
    project::Edit edit{.add = call.arguments.list("NAME"), .with = inputs.request.with};
    const bool has_trees = call.arguments.has("--for");
    if (edit.add.empty() && edit.with.empty() && !has_trees)
        throw bad_usage("nothing to add", "name a component or a file, such as cublas" |
                                              hint::set("name another product with {}", "--with") |
                                              hint::set("name a source tree with {}", "--for"));
    auto uses = toolkit::take_source_trees(inputs, false);
    if (const auto& path = inputs.request.for_path; !path.empty())
        throw bad_usage(
            sys::text(path) + (sys::is_present(path) ? " is not a source tree" : " does not exist"),
            "name a folder that has sources or build files");
    for (const auto& name : edit.add) {
        if (name.ends_with(".log") && sys::is_present(sys::native(name)))
            throw bad_usage(name + " is a log, and not a component",
                            "give it on standard input, as in `minictk add - < build.log`");
    }
    // The log is read before the project is locked, since the build that writes it may still be running.
    const bool has_log = std::erase(edit.add, "-") > 0;
    if (has_log) std::ranges::copy(missed_in_log(call.console), std::back_inserter(uses));

    CommandJob job(call, &Job::to_edit, std::move(inputs));
    if (!job.location.is_projects()) {
        if (has_trees)
            throw bad_usage("`add --for` writes into minictk.toml, and no project is in use",
                            "make a project with `minictk init VERSION --for PATH`, and name no prefix");
        std::ranges::transform(uses, std::back_inserter(edit.add), &detect::Use::name);
        print_outcome(call, job, toolkit::add_components(job, edit.add));
        return 0;
    }
    const auto file = sys::text(job.project->file);
    auto json = Json::object().set("file", file);
    if (has_trees || has_log) add_uses(call, job, uses, edit, json);
    auto summary = "Nothing to add, so " + file + " is unchanged";
    if (!edit.add.empty() || !edit.with.empty()) {
        const auto synced = toolkit::edit_project(job, edit);
        auto items = job.project->request.components;
        std::ranges::copy(job.project->request.with, std::back_inserter(items));
        summary = fmt::format("{} names {}, and {} is up to date", file, join(items, ", "),
                              sys::text(synced.toolkit.folder));
    }
    call.report(
        json.set("components", job.project->request.components).set("with", job.project->request.with),
        summary);
    return 0;
}

}  // namespace

Command add_command() {
    const Options own{
        {"NAME", "",
         "A component, a group, the name of a missing file, or a build's error message; - reads a build log "
         "from standard input",
         Option::Count::repeated},
        {"--for", "PATH", "Add the components and products that this source tree needs",
         Option::Count::repeated},
        {"--with", "PRODUCT=VERSION", "Add another NVIDIA product, such as cudnn=9.x, or change its version",
         Option::Count::repeated},
        prefix_option(),
        cuda_option()};
    return {.name = "add",
            .summary = "Add components to the project or to an installed toolkit, from the same release",
            .examples = {"add cublas nvml.h", "add --with cudnn=9.x", "add --for .", "add - < build.log"},
            .options = own + fetch_options(),
            .run = run_add_components};
}

}  // namespace minictk::cli
